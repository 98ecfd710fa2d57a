import json

import trio

from gateway.operations import table
from tests.in_process import bilibili_hosts
from tests.samples import videos
from tests.standins.bilibili import StandInBilibili
from tests.visiting import door


async def test_a_round_is_told_from_its_start_through_its_strategies(tmp_path, autojump_clock):
    frames = []

    async def hear(message):
        if message["type"] == "websocket.send":
            frames.append(json.loads(message["text"]))

    scope = {
        "type": "websocket",
        "path": "/api/runtime-stream",
        "scheme": "ws",
        "query_string": b"",
        "asgi": {},
    }
    scope |= {"client": ("127.0.0.1", 1), "headers": [(b"host", b"127.0.0.1")], "http_version": "1.1"}
    hosts = bilibili_hosts(StandInBilibili(videos(20)))
    async with door(tmp_path, password="", hosts=hosts) as entry, trio.open_nursery() as nursery:
        nursery.start_soon(entry.server, scope, trio.sleep_forever, hear)
        await entry.app(table.ADD_INTERESTS, interests=["天文"])
        await entry.app(table.SWITCH_SOURCE, name="bilibili", enabled=True)
        await entry.app(table.DISCOVER)
        await trio.sleep(1)
        nursery.cancel_scope.cancel()
    told = [frame for frame in frames if frame["type"].startswith("refresh.")]
    assert [*dict.fromkeys(frame["type"] for frame in told)] == [
        "refresh.started",
        "refresh.strategy",
        "refresh.pool_updated",
    ]
    assert "search" in {frame.get("strategy") for frame in told}
    assert told[-1]["data"]["pool_available_count"] > 0
