"""Reading the feed, and what each kind of answer makes of a write."""

import json

import pytest
import trio

from gateway.operations import table
from storage.wording import Refusal
from tests.actors.library.social.serviced import serviced, set_up
from tests.standins.social import KEY, PROTOCOL


async def test_a_page_is_handed_on_as_it_came_unless_it_breaks_a_rule(tmp_path, autojump_clock):
    async with serviced(tmp_path, allowed=False) as (app, service):
        assert (await app(table.SOCIAL_FEED, cursor="c1", limit=3))["result"] == service.result
        assert service.heard[0].body["payload"] == {"cursor": "c1", "limit": 3}
        for mishap, named in (
            ({"result": "x" * 2**16}, "over 64 KiB"),
            ({"result": json.loads("[" * 100 + "]" * 100)}, "64 levels"),
            ({"result": [float("nan")]}, "result is missing or wrong"),
            ({"result": None}, "result is missing"),
            ({"result": {"debug": {f"Bearer {KEY}": 1}}}, "held your key"),
            ({"accountId": "you"}, "accountId"),
            (b" " * (24 * 2**20 + 1), "more than 24 MB"),
        ):
            service.mishaps = [mishap]
            with pytest.raises(Refusal, match=named) as refused:
                await app(table.SOCIAL_FEED)
            assert KEY not in str(refused.value)


async def test_each_action_needs_permission_and_is_sent_once_for_its_id(tmp_path, autojump_clock):
    async with serviced(tmp_path, allowed=False) as (app, service):
        for action, text in (("publish", "你好"), ("like", ""), ("unlike", ""), ("comment", "真好")):
            operation = table.PUBLISH if action == "publish" else table.REACT
            request = {"request_id": action, "post_id": "p1", "action": action, "text": text}
            with pytest.raises(Refusal, match="is not allowed"):
                await app(operation, **request)
            await app(table.PERMIT, outlet="social-feed", action=action, allowed=True)
            write = await app(operation, **request)
            assert write["state"] == "sent" and await app(operation, **request) == write
        with pytest.raises(Refusal, match="used for other content"):
            await app(table.PUBLISH, request_id="publish", text="再见")
        assert service.heard[0].body == {
            "protocol": PROTOCOL,
            "requestId": "publish",
            "accountId": "me",
            "payload": {"text": "你好"},
        }
        assert service.done[1:] == [
            {"postId": "p1", "action": "like"},
            {"postId": "p1", "action": "unlike"},
            {"postId": "p1", "action": "comment", "text": "真好"},
        ]
        assert [one["receipt"] for one in (await app(table.WRITES))["items"]] == ["r4", "r3", "r2", "r1"]


async def test_bad_input_is_named_before_anything_leaves(tmp_path, autojump_clock):
    async with serviced(tmp_path) as (app, service):
        for operation, request, named in (
            (table.PUBLISH, {"text": " \x07"}, "no text"),
            (table.PUBLISH, {"text": "x" * 16_001}, "16000"),
            (table.PUBLISH, {"text": "x", "request_id": "x" * 161}, "160"),
            (table.REACT, {"post_id": "p1", "action": "like", "text": "x"}, "Only a comment"),
            (table.REACT, {"post_id": "p1", "action": "comment"}, "no text"),
            (table.REACT, {"post_id": "p\n1", "action": "like"}, "one line"),
            (table.SOCIAL_FEED, {"limit": 21}, "limit"),
        ):
            with pytest.raises(Refusal, match=named):
                await app(operation, **{"request_id": "a"} | request)
        assert service.heard == []


async def test_only_a_plain_no_is_failure_and_what_is_unknown_is_never_sent_again(tmp_path, autojump_clock):
    refused = (404, 429, {"status": "failed", "accountId": None})
    unknown = (
        *(500, 307, "lost", b"<html>", b"[]"),
        *({"receiptId": wrong} for wrong in (None, "x" * 257, "\ud800", f"by {KEY}")),
        *(
            {"status": "queued"},
            {"accountId": "you"},
            {"status": "failed", "accountId": "you"},
            {"result": KEY},
        ),
    )
    async with serviced(tmp_path) as (app, service):
        began_s = trio.current_time()
        for number, mishap in enumerate((*refused, *unknown), 1):
            service.mishaps, request = [mishap], {"request_id": f"n{number}", "text": f"post {number}"}
            write = await app(table.PUBLISH, **request)
            assert write["state"] == ("refused" if mishap in refused else "unknown"), mishap
            assert await app(table.PUBLISH, **request) == write and len(service.heard) == number
        assert trio.current_time() - began_s == pytest.approx(60, abs=1)
        with pytest.raises(Refusal, match="may have arrived"):
            await app(table.PUBLISH, **request | {"request_id": "new"})
        with pytest.raises(Refusal, match="Look on the service yourself"):
            await app(table.CHECK_WRITE, id=write["id"])
        assert KEY not in json.dumps(await app(table.WRITES))


async def test_a_service_that_is_down_leaves_no_doubt(tmp_path, autojump_clock):
    async with serviced(tmp_path) as (app, _):
        await set_up(app, "feed", base_url="http://down.lan")
        await app(table.PERMIT, outlet="social-feed", action="publish", allowed=True)
        write = await app(table.PUBLISH, request_id="a", text="hi")
        assert write["state"] == "refused" and "Could not reach" in write["sentence"]
