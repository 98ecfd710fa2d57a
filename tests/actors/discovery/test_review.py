"""Hit rates, tracked creators and their new uploads, as the Discovery page and `keywords` get them."""

import trio

from actors.contracts.world import DAY_S, HOUR_S
from gateway.cli import keyword_commands
from gateway.cli.session import Session
from gateway.cli.terminal import Terminal
from gateway.operations import table
from storage.records import Event, EventKind
from tests.actors.discovery.test_strategies import on
from tests.running import run, run_json
from tests.samples import videos
from tests.standins.critic import Critic
from tests.standins.network import on_socket
from tests.standins.platform import StandInPlatform, source_for


def response(tally):
    return tally["served"], tally["hits"], tally["misses"], tally["hit_rate"]


async def printed(app, command, *arguments):
    terminal = Terminal(app.tree.home)
    terminal.language = "en"
    outcome = await command(
        Session(terminal, lambda operation, request: app(operation, **request)), *arguments
    )
    return [" ".join(terminal.said(line).split()) for line in outcome.lines]


async def test_rates_need_ten_cards_count_subscriptions_and_last_a_month(tmp_path, autojump_clock):
    async with on(tmp_path, StandInPlatform(), source_for("site", "search")) as app:
        await app(table.SET_ADVENTURE, level=0)
        await app.stock(videos(40))
        cards = await app.cards(10, source_platform="site")
        subscribed = await app.cards(2, source_platform="bilibili")
        for card in (*cards[:3], subscribed[0]):
            await app.answer(card, "like")
        await app.answer(cards[3], "dislike")
        review = await app(table.REVIEW)
        assert {one["name"]: response(one) for one in review["sources"]} == {
            "site": (10, 3, 1, 0.3),
            "catalog": (2, 1, 0, None),
        }
        [strategy], [query] = review["strategies"], review["queries"]
        assert (strategy["label"], query["tally"]["label"]) == ("Interest search", "天文")
        assert response(strategy) == response(query["tally"]) == (10, 3, 1, 0.3)
        assert review["recent"][-1]["state_label"].startswith("Found 12, kept")
        lines = await printed(app, keyword_commands.report)
        assert lines[3].startswith("Made by rule") and lines[3].endswith("10 3 1 30%")
        await trio.sleep(31 * DAY_S)
        assert (await app(table.REVIEW))["sources"] == []


async def test_a_tracked_creator_is_listed_and_an_upload_is_unread_until_marked(tmp_path, autojump_clock):
    site = StandInPlatform()
    site.uploads = {"7": [site.made("天文", "7")]}
    async with on(tmp_path, site, source_for("site", "uploads"), scheduled=True) as app:
        follow = Event("f", EventKind.FOLLOW, "site", None, text="Seven", details={"author_id": "7"})
        await app.tree.journal.record([follow])
        await app.stay(HOUR_S)
        [creator] = (await app(table.REVIEW))["creators"]
        assert (creator["tally"]["label"], creator["every_hours"]) == ("Seven", 24) and creator["checked_at"]
        site.uploads["7"].insert(0, new := site.made("天文", "7", app.tree.around.world.now()))
        await app.stay(DAY_S + 2 * HOUR_S)
        news = await app(table.UPLOADS)
        assert (news["unread"], news["items"][0]["title"]) == (1, new["title"])
        assert await app(table.UPLOADS_READ) == {"unread": 0, "items": [news["items"][0] | {"is_read": True}]}
        await app(table.ADD_RULE, kind="creator", value="7")
        assert (await app(table.UPLOADS))["items"] == []


async def test_a_dry_run_prints_each_stage_and_why_a_query_was_dropped(tmp_path, autojump_clock):
    model = Critic()
    model.plan = model.mend = lambda platform, interests: [(1, "how black holes form")]
    async with on(
        tmp_path, StandInPlatform(), source_for("site", "search", language="zh"), model=model
    ) as app:
        lines = await printed(app, keyword_commands.dry_run, True)
    dropped = "x site how black holes form (dropped: wrong language)"
    assert lines[:2] == ["Brainstormed, and tried:", "+ 天文 争议 [天文]"] and lines[2].startswith("site: ")
    assert lines[-6:] == [
        *("Inspired by real results:", dropped, "Your model's second try:", dropped),
        *("Filled in by rule:", "+ site 天文 深度解析 [天文]"),
    ]


def test_with_no_model_the_command_shows_what_the_rules_would_search_for(tmp_path):
    with on_socket(site := StandInPlatform()) as url:
        settings = f'embedding.provider = "off"\n[sources.bilibili]\nenabled = true\nbase_url = "{url}"\n'
        (tmp_path / "config.toml").write_text(settings, encoding="utf-8")
        assert run(tmp_path, "keywords", "dry-run").returncode == 1
        run_json(tmp_path, "init", "--interest", "园艺")
        planned = run_json(tmp_path, "keywords", "dry-run", "--inspiration")
        assert (planned["mode"], planned["queries"][0]["text"], site.requests) == ("rules", "园艺", [])
        assert run_json(tmp_path, "keywords", "report") == {"days": 30, "origins": [], "queries": []}
