"""Deliveries as other programs get them: the Atom feed, the stream and the command line."""

import json
import logging

import feedparser
import trio

from actors.contracts.world import DAY_S, HOUR_S
from gateway.daemon import create_app
from gateway.operations import table
from tests.in_process import product
from tests.running import exported, run, run_json, write_catalogue
from tests.samples import videos

HOSTILE = '天文 <script>alert("x")</script> & ]]> \x08\uffff\ud83d'
HERE = {"headers": {"Host": "127.0.0.1:8420"}, "scope_base": {"client": ("127.0.0.1", 1)}}


async def stocked(app, some):
    await app(table.ADD_INTERESTS, interests=["天文"])
    path = app.tree.home.root / "catalogue.jsonl"
    path.write_text("\n".join(map(json.dumps, some)), encoding="utf-8")
    await app(table.SUBSCRIBE_FILE, address=str(path))
    await app(table.DISCOVER)
    return create_app(app.tree, "token", trio.Event()).test_client()


async def test_the_feed_is_valid_atom_and_only_its_key_opens_it(tmp_path, autojump_clock, caplog):
    caplog.set_level(logging.DEBUG)
    some = [
        {**one, "title": f"{HOSTILE}{one['title']}", "text": HOSTILE, "author": HOSTILE} for one in videos(9)
    ]
    async with product(tmp_path) as app:
        http = await stocked(app, some)

        async def status(path):
            return (await http.get(path, **HERE)).status_code

        assert await app(table.PICKS_FEED) == {"path": ""}
        assert [await status(f"/picks.atom{query}") for query in ("", "?key=")] == [404, 404]
        path = (await app(table.SWITCH_PICKS_FEED, enabled=True))["path"]
        empty = feedparser.parse(await (await http.get(path, **HERE)).get_data())
        assert (empty.bozo, empty.version, empty.entries) == (False, "atom10", [])

        first, *picks = (await app(table.PICK_NOW))["items"]
        await app.answer(first, "dislike")
        reply = await http.get(path, **HERE)
        feed = feedparser.parse(body := await reply.get_data())
        assert (feed.bozo, reply.mimetype) == (False, "application/atom+xml")
        assert [(one.title, one.link, one.summary) for one in feed.entries] == [
            (card["title"].replace("\uffff", ""), card["content_url"], card["expression"]) for card in picks
        ]
        assert {one.title_detail.type for one in feed.entries} == {"text/plain"}
        assert b"<script>" not in body and len({one.id for one in feed.entries}) == 5
        assert [await status(wrong) for wrong in (path[:-1], f"{path}x", "/picks.atom?key=%E5%A4%A9%FF")] == [
            404
        ] * 3

        renewed = (await app(table.SWITCH_PICKS_FEED, enabled=True))["path"]
        assert (await status(path), await (await http.get(renewed, **HERE)).get_data()) == (404, body)
        key = renewed.partition("=")[2]
        holding = [
            file.name for file in tmp_path.iterdir() if file.is_file() and key.encode() in file.read_bytes()
        ]
        assert holding == [app.tree.home.secrets.name]
        assert key not in caplog.text + str(await app(table.CONFIG))
        await app(table.SWITCH_PICKS_FEED, enabled=False)
        assert await status(renewed) == 404


async def test_a_feed_reader_keeps_picks_coming_for_someone_who_never_opens_a_page(tmp_path, autojump_clock):
    async with product(tmp_path, settings="pool.target = 60", scheduled=True) as app:
        http = await stocked(app, videos(100))
        path = (await app(table.SWITCH_PICKS_FEED, enabled=True))["path"]
        for _ in range(5):
            await trio.sleep(DAY_S)
            feed = feedparser.parse(await (await http.get(path, **HERE)).get_data())
        assert len(feed.entries) >= 5 * 6


async def test_the_stream_tells_of_a_delight_and_of_what_became_of_it(tmp_path, autojump_clock):
    async with product(
        tmp_path, settings='delivery.quiet_from = ""\ndelivery.picks_at = ""', scheduled=True
    ) as app:
        http = await stocked(app, videos(60))
        await trio.sleep(2 * HOUR_S - 60)
        async with http.websocket("/api/runtime-stream", **HERE) as stream:

            async def next_of(kind):
                with trio.fail_after(600):
                    while (frame := json.loads(await stream.receive()))["type"] != kind:
                        pass
                return frame["data"]

            found = await next_of("delight.candidate")
            [listed] = (await app(table.DELIGHTS))["items"]
            assert found | {"state": "pending"} == listed | {"type": "delight.candidate"}
            await app.answer(listed, "like")
            assert (await next_of("delight.liked"))["domain"] == listed["bvid"]
            assert (await next_of("delight.refreshed"))["total_pending"] == 0
            await app(table.PICK_NOW)
            assert (await next_of("picks.ready"))["count"] == 6


def test_the_command_makes_the_days_picks_once_with_no_daemon(tmp_path):
    settings = 'embedding.provider = "off"\ndelivery.picks_at = "00:00"'
    (tmp_path / "config.toml").write_text(settings, encoding="utf-8")
    run_json(tmp_path, "init", "--interest", "天文", "--interest", "美食")
    run_json(tmp_path, "sources", "add", write_catalogue(tmp_path / "catalogue.jsonl", videos(30)))
    short = run_json(tmp_path, "recommend", "--minutes", "6", "--light", "--limit", "3")["items"]
    assert [(card["duration"] <= 360, card["topic_label"]) for card in short] == [(True, "美食")] * 3
    today = run_json(tmp_path, "today")
    [collection] = today["collections"]
    assert (len(today["picks"]), today["delights"]) == (6, [])
    shown = run(tmp_path, "today").stdout
    assert collection["introduction"] in shown and all(card["title"] in shown for card in today["picks"])
    assert exported(tmp_path, "delivery")[0]["recommendations"] == [card["id"] for card in today["picks"]]
