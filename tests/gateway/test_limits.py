"""Whatever is too large, too long or too deep is refused, and the refusal says by how much."""

import json
import socket
from typing import Any, get_origin
from urllib.parse import urlsplit

import attrs
import pytest

from gateway.operations import limits, table, wire
from tests.gateway.test_api import VIDEOS, api
from tests.in_process import event
from tests.running import daemon


def nested(levels):
    return json.loads("[" * levels + "]" * levels)


def too_much_for(field):
    longest = limits.stated_length(field)
    text = "x" * (limits.LONGEST_TEXT + 1)
    if field.type in (str, str | None):
        return ["x" * (longest + 1) if longest else text]
    if get_origin(field.type) is list:
        return [["x"] * ((longest or limits.LONGEST_LIST) + 1), [text], nested(limits.DEEPEST + 1)]
    if get_origin(field.type) is dict or field.type is Any:
        many = dict.fromkeys(map(str, range(limits.LONGEST_LIST + 1)), 1)
        return [many, {"a": {"b": text}}, {text: 1}, {"a": nested(limits.DEEPEST)}]
    return []


def test_every_text_and_list_of_every_request_has_a_limit():
    bounded_later, refused = [], 0
    for operation in table.OPERATIONS.values():
        for field in attrs.fields(operation.request):
            if limits.is_bounded_later(field):
                bounded_later.append(field.name)
                continue
            for value in too_much_for(field):
                with pytest.raises(wire.BadFields, match=f"{field.name}: expected at most"):
                    wire.read({field.name: value}, operation.request)
                refused += 1
    assert (bounded_later, refused > 100) == (["events", "visit"], True)


def test_a_request_at_the_limits_is_read():
    at_most = {"excluded_bvids": ["x"] * 5000, "source_platform": "x" * limits.LONGEST_TEXT}
    assert len(wire.read(at_most, table.APPEND.request).excluded_bvids) == 5000
    edit = {"target": "a", "op": "set", "value": nested(limits.DEEPEST)}
    assert wire.read(edit, table.EDIT_PROFILE.request).value == edit["value"]


async def test_a_batch_has_a_limit_but_an_event_over_one_is_rejected_alone(tmp_path, autojump_clock):
    good = event("view", VIDEOS[0])
    sent = [
        good | {"title": "x" * 100_000},
        good | {"event_id": "long", "url": "x" * 100_000},
        good | {"event_id": "deep", "metadata": {"a": nested(100)}},
    ]
    async with api(tmp_path) as (app, http):
        await app.tree.set_up.begin()
        answer = (await http.post("/events", json={"events": sent})).json()
        too_many = await http.post("/events", json={"events": [good] * 1001})
        too_deep = await http.post("/events", content="[" * 1_000_000)
        too_high = await http.post("/discover", json={"unless_ready": 2**64})
    assert (answer["accepted"], [one["index"] for one in answer["rejected"]]) == (1, [1, 2])
    assert too_many.json()["detail"] == [
        {"loc": ["body", "events"], "msg": "expected at most 1000 items, not 1001"}
    ]
    assert (too_deep.status_code, "20 levels" in too_deep.json()["detail"]) == (422, True)
    assert (too_many.status_code, too_high.status_code) == (422, 422)


async def test_a_body_that_states_no_length_is_bounded_too(tmp_path, autojump_clock):
    async def chunks():
        for _ in range(9):
            yield b" " * 2**20

    async with api(tmp_path) as (_, http):
        assert (await http.post("/events", content=chunks())).status_code == 413


def test_a_stated_length_is_refused_before_any_of_the_body_is_sent(tmp_path):
    with daemon(tmp_path) as running:
        address = urlsplit(running.url)
        for request, megabytes in [
            ("POST /api/events", 9),
            ("GET /api/ping", 9),
            ("POST /api/import/upload", 513),
        ]:
            with socket.create_connection((address.hostname, address.port), timeout=20) as connection:
                head = f"{request} HTTP/1.1\r\nHost: {address.netloc}\r\nContent-Length: {megabytes * 2**20}\r\n\r\n"
                connection.sendall(head.encode())
                assert connection.recv(100).startswith(b"HTTP/1.1 413")
