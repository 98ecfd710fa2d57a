"""Each thing that a skill can add, with the skill in its real process."""

import shutil

from actors.contracts.source import Pacing
from gateway.operations import table
from tests.actors.dialogue.talking import Talker
from tests.actors.skills.skilled import blocks, enable, entry, skilled, write_skill
from tests.in_process import event
from tests.samples import videos
from tests.standins.books import StandInBooks
from tests.standins.critic import IN_PROCESS
from tests.standins.friend import Friend, calls, declared, in_turn, results
from tests.standins.platform import StandInPlatform, source_for


async def with_books(app, code=None):
    write_skill(app.tree.home.root, "books", code or blocks("python")[0])
    await enable(app, "books")
    await app(table.ADD_INTERESTS, interests=["astronomy"])


async def sources(app):
    return {one["name"]: one for one in (await app(table.SOURCES))["items"]}


async def test_a_source_comes_and_goes_with_no_restart_and_its_cards_outlast_it(tmp_path, mock_clock):
    async with skilled(tmp_path, {"books.example": StandInBooks()}) as app:
        await with_books(app)
        await app(table.DISCOVER)
        [card] = await app.cards(1)
        assert (card["source_platform"], card["platform_label"]) == ("books", "Book Shelf")
        await app.answer(card, "like")
    async with skilled(tmp_path) as app:
        await app.tree.maintainer.sweep()
        assert await app.cards(1) and app.spawned == []
        shutil.rmtree(tmp_path / "skills" / "books")
        assert "no longer there" in (await entry(app, "books"))["problem"]
        await enable(app, "books", False)
        assert "books" not in await sources(app)
        assert await app.cards() == [] == await app.rows("SELECT * FROM pool")
    async with skilled(tmp_path) as app:
        [kept] = (await app(table.CURRENT_PAGE, include_answered=True))["items"]
        assert kept["platform_label"] == "books" and kept["content_url"].startswith("https://books.example/")
        assert app.tree.learner.taste.value.anchors


async def test_a_sources_results_are_checked_and_what_was_seen_before_it_came_stays_seen(
    tmp_path, mock_clock
):
    code = """
        @skill.source("Books", "https://books.example").search
        def search(web, text, page):
            return [] if page > 1 else [
                Item("javascript:alert(1)", "astronomy of scripts"),
                Item("https://books.example/untitled", None),
                Item("https://books.example/read", "astronomy that was read"),
                Item("https://books.example/odd", "astronomy\\x1b \\ud800odd", tags="sky", cover_url="file:///a",
                     duration_s=10**30, published_s=1e300, counters={"views": -1, "likes": 3, "x": 1}),
            ]
    """
    async with skilled(tmp_path) as app:
        await app.report([event("view", {"id": 1, "title": "Read"}) | {"url": "https://books.example/read"}])
        assert await app.rows("SELECT count(*) FROM seen") == [(1,)]
        await with_books(app, code)
        await app(table.DISCOVER)
        [card] = await app.cards()
    odd = {"title": "astronomy odd", "topic_label": "sky", "cover_url": "", "published_at": "", "duration": 0}
    assert card == card | odd | {"view_count": 0, "like_count": 3}


async def test_a_site_that_limits_requests_cools_the_source_though_the_skill_tries_again(
    tmp_path, mock_clock
):
    code = """
        @skill.source("Books", "https://books.example").search
        def search(web, text, page):
            for _ in range(3):
                try:
                    web.post("/api/search", {"q": text})
                except Problem:
                    pass
            return []
    """
    (site := StandInBooks()).misbehave("429")
    async with skilled(tmp_path, {"books.example": site}) as app:
        await with_books(app, code)
        await app(table.DISCOVER)
        assert (await sources(app))["books"]["health"]["state"] == "limited" and len(site.requests) == 1
        assert (await entry(app, "books"))["state"] == "on"


async def test_a_link_in_a_sites_answer_cannot_lead_to_the_users_own_network(tmp_path, mock_clock):
    code = """
        @skill.source("Books", "https://books.example").search
        def search(web, text, page):
            return web.get("http://printer.lan/next").json()
    """
    async with skilled(tmp_path, {"printer.lan": (printer := StandInBooks())}) as app:
        await with_books(app, code)
        assert "private address" in (await app(table.DISCOVER))["problems"][0] and printer.requests == []


async def test_a_source_can_relate_items_and_list_a_creators(tmp_path, mock_clock):
    code = """
        site = skill.source("Books", "https://books.example")
        def book(n, title):
            return Item(f"https://books.example/{n}", f"astronomy {title}", author="Writer", author_id="w1")
        site.search(lambda web, text, page: [book(1, "found")])
        site.related(lambda web, url: [book(2, f"beside {url}")])
        site.uploads(lambda web, author_id: [book(3, f"new from {author_id}")])
    """
    using = calls(
        ("search", {"query": "sky"}), ("related_cards", {"card": 1}), ("creator_cards", {"card": 1})
    )
    async with skilled(tmp_path, {"model.example": Friend(in_turn(using, "Three."))}, IN_PROCESS) as app:
        await with_books(app, code)
        person = Talker(app)
        turn = await person.answered(await app(table.SEND_TURN, message="What else is there?"))
    titles = [card["title"].removeprefix("astronomy ") for card in turn["payload"]["items"]]
    assert titles == ["found", "beside https://books.example/1", "new from w1"]


async def test_the_references_strategy_gets_its_turn_and_its_finds_cite_the_interest(tmp_path, mock_clock):
    site, source = StandInPlatform(), source_for("site", "search", pacing=Pacing())
    settings = "sources.site.enabled = true\n"
    async with skilled(tmp_path, {"site.example": site}, settings, extra_sources=[source]) as app:
        write_skill(tmp_path, "extras", blocks("python")[1])
        assert (await enable(app, "extras"))["adds"] == ["strategy", "evaluator", "tool"]
        await app(table.ADD_INTERESTS, interests=["天文"])
        for _ in range(5):
            await app(table.DISCOVER)
            await app.cards(20)
    assert site.asked("search").count("history of 天文") == 1
    async with skilled(tmp_path, extra_sources=[source]) as app:
        assert await app.rows("SELECT interest FROM queries WHERE strategy = 'skill:extras'") == [("天文",)]


async def admitted(home, code=None):
    home.mkdir()
    async with skilled(home) as app:
        if code:
            write_skill(home, "picky", code)
            await enable(app, "picky")
        await app(table.ADD_INTERESTS, interests=["天文"])
        await app.stock(videos(80))
        return [card["title"] for card in await app.cards(20)]


async def test_an_evaluator_vetoes_and_lifts(tmp_path, mock_clock):
    code = """
        @skill.evaluator
        def judge(item):
            return VETO if "黑洞" in item.title else 1 if "彗星" in item.title else 0
    """
    plain, judged = await admitted(tmp_path / "plain"), await admitted(tmp_path / "judged", code)

    def count(word, titles):
        return sum(word in title for title in titles)

    assert count("黑洞", plain) > 0 == count("黑洞", judged) and len(judged) == len(plain)
    assert count("彗星", judged) > count("彗星", plain)


async def test_a_presentation_reaches_cards_old_and_new_and_leaves_with_the_skill(tmp_path, mock_clock):
    code = """
        @skill.presentation
        def note(item):
            return f"<b>by\\n{item.author}"
    """
    async with skilled(tmp_path) as app:
        await app(table.ADD_INTERESTS, interests=["天文"])
        await app.stock(videos(60))
        await app.cards(3)
        write_skill(tmp_path, "by-line", code)
        await enable(app, "by-line")
        cards = (await app(table.CURRENT_PAGE))["items"] + await app.cards(20)
        assert (await app(table.DISCOVER))["admitted"]
        cards += await app.cards(5)
        assert len(cards) > 20 and all(card["remarks"] == [f"<b>by {card['up_name']}"] for card in cards)
        await enable(app, "by-line", False)
        assert not any(
            card["remarks"] for card in (await app(table.CURRENT_PAGE))["items"] + await app.cards()
        )


async def test_the_agent_chooses_the_templates_skill_and_uses_its_tool(tmp_path, mock_clock):
    using = calls(
        ("pace__at_speed", {"minutes": 60}),
        ("pace__at_speed", {"minutes": 60, "speed": 0}),
        ("pace__at_speed", {"minutes": 60, "speed": 2}),
    )
    model = Friend(in_turn(calls(("use_skill", {"name": "pace"})), using, "Forty minutes."))
    async with skilled(tmp_path, {"model.example": model}, IN_PROCESS) as app:
        await app(table.NEW_SKILL, name="pace")
        await enable(app, "pace")
        await Talker(app).answered(await app(table.SEND_TURN, message="How long is an hour, sped up?"))
        assert (await entry(app, "pace"))["problem"] is None
    first, second, last = model.asked("agent")
    assert "pace: Marks cards" in declared(first)["use_skill"] and "pace__at_speed" not in declared(first)
    assert declared(second)["pace__at_speed"] == "How long something lasts when it is played faster."
    told, usual, refused, doubled = results(last)
    assert told.startswith("Use `at_speed` when") and (usual, doubled) == ("40 minutes", "30 minutes")
    assert refused.startswith("Failed: The speed must be above 0.")
