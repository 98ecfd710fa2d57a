"""Each strategy with no model, the planner with one, and the ledger that every query ends in."""

from contextlib import asynccontextmanager

import pytest
import trio

from actors.contracts.source import Searches
from actors.contracts.strategy import Query, Strategy
from actors.contracts.world import DAY_S, HOUR_S
from actors.discovery.wording import Flaw, flaw_of
from gateway.operations import table
from storage import uploads
from storage.records import Event, EventKind, How, Item
from storage.wording import Text
from tests.in_process import NO_DELIVERY, product
from tests.standins.critic import IN_PROCESS, Critic
from tests.standins.platform import StandInPlatform, source_for


@asynccontextmanager
async def on(folder, site, *sources, model=None, **options):
    switches = "".join(f"sources.{source.name}.enabled = true\n" for source in sources)
    settings = (
        f'embedding.provider = "off"\npool.target = 200\n{NO_DELIVERY}{switches}{IN_PROCESS if model else ""}'
    )
    hosts = {f"{source.name}.example": site for source in sources} | {"model.example": model}
    async with product(folder, hosts, settings=settings, extra_sources=sources, **options) as app:
        await app(table.ADD_INTERESTS, interests=["天文"])
        yield app


async def liked(app, row, kind=EventKind.LIKE):
    identity = app.tree.around.platforms.from_id(str(row["id"]), "site")
    item = Item(identity, row["title"], "", (row["topic"],), row["by"], row["by"], from_source=True)
    await app.tree.journal.record([Event(f"{kind} {row['id']}", kind, "client", None, item)])


async def ledger(app, columns="strategy, subject, state"):
    return await app.rows(f"SELECT {columns} FROM queries ORDER BY id")


async def test_related_chains_go_on_from_the_best_finds_for_three_links(tmp_path, autojump_clock):
    async with on(tmp_path, site := StandInPlatform(), source_for("site", "related")) as app:
        await liked(app, seed := site.made("天文"))
        await app(table.DISCOVER)
        depths = await app.rows("SELECT DISTINCT json_extract(route, '$.depth') FROM pool ORDER BY 1")
        assert site.asked("related")[0] == str(seed["id"]) and depths == [(1,), (2,), (3,)]


async def test_rankings_come_round_section_by_section(tmp_path, autojump_clock):
    async with on(tmp_path, site := StandInPlatform(), source_for("site", "ranking")) as app:
        for _ in range(2):
            await app(table.DISCOVER)
            await trio.sleep(DAY_S)
        assert site.asked("ranking") == ["all", "a", "b"] * 2


async def test_a_tracked_creators_new_upload_is_news_once_even_with_a_full_pool(tmp_path, autojump_clock):
    site = StandInPlatform()
    site.uploads = {name: [site.made("天文", name)] for name in ("7", "regular", "once")}
    async with on(tmp_path, site, source_for("site", "search", "uploads"), scheduled=True) as app:
        follow = Event("f", EventKind.FOLLOW, "site", None, text="Seven", details={"author_id": "7"})
        await app.tree.journal.record([follow])
        for author in ("regular", "regular", "once"):
            await liked(app, site.made("天文", author))
        await app.stay(HOUR_S)
        assert set(site.asked("uploads")) == {"7", "regular"}
        assert await app.tree.around.database.read(uploads.latest) == []
        site.uploads["7"].insert(0, new := site.made("天文", "7", app.tree.around.world.now()))
        await app.stay(3 * DAY_S)
        assert [one.item.title for one in await app.tree.around.database.read(uploads.latest)] == [
            new["title"]
        ]
        await trio.sleep(2 * DAY_S)
        asked = len(site.requests)
        await trio.sleep(5 * DAY_S)
        assert len(site.requests) == asked


async def test_a_creator_whose_cards_are_disliked_is_looked_in_on_less(tmp_path, autojump_clock):
    site = StandInPlatform()
    site.uploads = {name: [site.made("天文", name) for _ in range(4)] for name in ("good", "poor")}
    async with on(tmp_path, site, source_for("site", "uploads"), scheduled=True) as app:
        follows = [
            Event(n, EventKind.FOLLOW, "site", None, text=n, details={"author_id": n}) for n in site.uploads
        ]
        await app.tree.journal.record(follows)
        await app.stay(HOUR_S)
        for card in await app.cards(8):
            await app.answer(card, "like" if card["up_name"] == "good" else "dislike")
        await app.stay(4 * DAY_S)
        assert site.asked("uploads").count("good") > 5 and site.asked("uploads").count("poor") == 1


async def test_comments_yield_what_people_recommend_and_no_adverts(tmp_path, autojump_clock):
    site = StandInPlatform()
    site.comments = [
        "《随便一提》哈哈",
        "推荐《暴富秘籍》加微信",
        "不推荐《烂片》",
        "强烈推荐《天文之美》",
        "You should check out https://site.example/v/77, and recommend https://elsewhere.example/v/1",
    ]
    async with on(tmp_path, site, source_for("site", "search", "comments", "describe")) as app:
        await liked(app, site.made("天文"))
        await app(table.DISCOVER)
        assert await app.rows("SELECT key, state FROM queries WHERE origin = 'comment'") == [
            ("searched 天文之美", "fruitful"),
            ("mentioned site:77", "fruitful"),
        ]
        assert len(site.asked("comments")) == 1


@pytest.mark.parametrize(
    ("trends", "followed"), [(["明星离婚", "天文台开放日"], ["天文台开放日"]), (["明星离婚"], [])]
)
async def test_only_trends_that_touch_a_deep_interest_are_followed(
    tmp_path, autojump_clock, trends, followed
):
    (site := StandInPlatform()).trends = trends
    async with on(tmp_path, site, source_for("site", "search", "trends")) as app:
        await app(table.DISCOVER)
        assert site.asked("trends") and [text for text in site.asked("search") if text in trends] == followed


@pytest.mark.parametrize("adventure", [0, 3])
async def test_untried_fields_are_searched_only_for_someone_who_wants_to_explore(
    tmp_path, autojump_clock, adventure
):
    async with on(tmp_path, StandInPlatform(), source_for("site", "search")) as app:
        await app(table.SET_ADVENTURE, level=adventure)
        await app(table.DISCOVER)
        assert any(strategy == "explore" for strategy, *_ in await ledger(app)) == bool(adventure)


async def test_one_changed_operation_leaves_the_others_working_and_every_query_ends(tmp_path, autojump_clock):
    (site := StandInPlatform()).changed = {"feed"}
    async with on(tmp_path, site, source_for("site", "search", "feed")) as app:
        assert (await app(table.DISCOVER))["admitted"] >= 48
        rows = await ledger(app)
        assert [row for row in rows if row[0] == "feed"] == [("feed", "", "failed")]
        assert {state for *_, state in rows} <= {"fruitful", "barren", "failed"}
        assert sum(n for (n,) in await ledger(app, "admitted")) == len(await app.rows("SELECT * FROM pool"))


async def test_a_third_partys_strategy_gets_its_turns_and_forgetting_takes_the_words(
    tmp_path, autojump_clock
):
    async def propose(outlook, scout):
        queries = (Query(How.SEARCHED, f"{one.name} 纪录片", lead=one.evidence) for one in outlook.interests)
        return [query for query in queries if query.key not in outlook.runs]

    extra = [Strategy("films", Text("纪录片", "Films"), (Searches,), propose)]
    async with on(tmp_path, StandInPlatform(), source_for("site", "search"), extra_strategies=extra) as app:
        await app(table.DISCOVER)
        assert ("films", "天文 纪录片", "fruitful") in await ledger(app)
        await app(table.FORGET, matching="纪录片")
        assert ("films", "", "fruitful") in await ledger(app)


async def test_one_call_plans_for_every_due_platform_in_its_own_language(tmp_path, autojump_clock):
    sources = (
        source_for("site", "search", language="zh", query_style="短词"),
        source_for("west", "search", language="en"),
    )
    (model := Critic(lambda title: 8)).plan = lambda platform, interests: [
        (1, "韦伯望远镜 深场"),
        (1, "how JWST sees the deep field"),
        (0, "古法 造纸" if platform == "site" else "paper making"),
        (9, "no such interest"),
    ]
    async with on(tmp_path, StandInPlatform(), *sources, model=model) as app:
        await app(table.DISCOVER)
        await app(table.DISCOVER)
        [call] = model.calls_for("discovery")
        assert "in Chinese. 短词" in call.prompt and "1|天文|science|thin" in call.prompt
        planned = await app.rows(
            "SELECT DISTINCT source, strategy, subject, interest FROM queries WHERE origin = 'model'"
        )
        assert sorted(planned) == [
            ("site", "explore", "古法 造纸", ""),
            ("site", "search", "韦伯望远镜 深场", "天文"),
            ("west", "explore", "paper making", ""),
            ("west", "search", "how JWST sees the deep field", "天文"),
        ]
        assert not await app.rows("SELECT * FROM queries WHERE source = 'west' AND subject GLOB '*[一-龥]*'")


async def test_a_model_that_plans_nothing_useful_rests_and_searching_goes_on(tmp_path, autojump_clock):
    (model := Critic(lambda title: 8)).plan = lambda platform, interests: [(1, "https://evil.example")]
    async with on(tmp_path, StandInPlatform(), source_for("site", "search"), model=model) as app:
        found = await app(table.DISCOVER)
        assert found["admitted"] and not await app.rows("SELECT * FROM queries WHERE origin = 'model'")
        assert "no search that could be used" in app.tree.planner.shift.problem.en


@pytest.mark.parametrize(
    ("text", "language", "flaw"),
    [
        ("RTX 5090 评测", "zh", None),
        ("Minecraft", "zh", None),
        ("how black holes form", "zh", Flaw.WRONG_LANGUAGE),
        ("黑洞", "en", Flaw.WRONG_LANGUAGE),
        ("黑洞 是什么？", None, Flaw.COPY),
        ("长" * 31, "zh", Flaw.OVERLONG),
        ("site:example.org holes", "en", Flaw.NOT_WORDS),
        ("write to me@example.org", "en", Flaw.NOT_WORDS),
    ],
)
def test_what_makes_a_query_unusable(text, language, flaw):
    assert flaw_of(text, language, ["黑洞是什么"]) is flaw
