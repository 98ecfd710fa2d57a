"""What a model writes, and the replies and streams that carry it."""

import json
import random
import time
from functools import partial
from typing import Literal

import httpx
import trio
from attrs import field, frozen

from actors.contracts.world import World
from actors.llm import replies
from actors.llm.calls import Message, ModelFailure, Request
from actors.llm.providers import provider_for
from storage.settings import InstanceSettings
from tests.bench.fuzz.capped import Target
from tests.bench.fuzz.links import on_text

# About 16,000 tokens.
LONGEST = 64_000
# The SDK takes about a quarter of a millisecond over each event, and the loop runs between them.
WHOLE_CALL_S = 1.0
PIECE_BYTES = 1000


@frozen
class _Reason:
    weight: float
    quoted: bool


@frozen
class _Verdict:
    score: int = field(metadata={"minimum": 0, "maximum": 10})
    mood: Literal["calm", "keen"]
    tags: list[str] = field(metadata={"maxItems": 3})
    reason: _Reason


_ROW = '{"id": 1, "score": 7, "mood": "calm", "tags": ["茶"], "reason": {"weight": 0.5, "quoted": true}}'
_WRITTEN = (_ROW, f'<think>a {{"id": 2}}</think>Here:\n```json\n{{"items": [{_ROW}, {_ROW}]}}\n```')
_CALL = {"index": 0, "id": "c1", "function": {"name": "find", "arguments": '{"query": "茶"}'}}
_USAGE = {"prompt_tokens": 9, "completion_tokens": 4, "prompt_tokens_details": {"cached_tokens": 2}}
_SAID = {"content": "<think>hm</think>你好", "tool_calls": [_CALL]}
_OPENAI = (
    json.dumps({"choices": [{"message": _SAID, "finish_reason": "stop"}], "usage": _USAGE}),
    "".join(f"data: {json.dumps({'choices': [{'delta': {name: _SAID[name]}}]})}\n\n" for name in _SAID)
    + f"data: {json.dumps({'choices': [{'finish_reason': 'stop'}], 'usage': _USAGE})}\n\ndata: [DONE]\n\n",
)
_TEXT, _TOOL = (
    {"type": "text", "text": "你好"},
    {"type": "tool_use", "id": "c1", "name": "find", "input": {"a": 1}},
)
_MESSAGE = {"type": "message", "role": "assistant", "usage": {"input_tokens": 9, "output_tokens": 4}}
_EVENTS = (
    {"type": "message_start", "message": _MESSAGE | {"content": []}},
    {"type": "content_block_start", "index": 0, "content_block": _TEXT},
    {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "!"}},
    {"type": "content_block_start", "index": 1, "content_block": _TOOL | {"input": {}}},
    {"type": "content_block_delta", "index": 1, "delta": {"type": "input_json_delta", "partial_json": "{}"}},
    {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 4}},
    {"type": "message_stop"},
)
_ANTHROPIC = (
    json.dumps(_MESSAGE | {"content": [_TEXT, _TOOL], "stop_reason": "tool_use"}),
    "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in _EVENTS),
)
_COMPLAINTS = (
    '{"error": {"message": "Rate limit reached. Try again in 1.5s.", "type": "tokens", "code": "rate_limit"}}',
    '[{"error": {"code": 400, "message": "maximum context length is 4096 tokens", "details": [{"retryDelay": "7s"}]}}]',
    "<html><head><title>502 Bad Gateway</title></head></html>",
)


def _find(reply):
    found = replies.find_one(reply, _Verdict), replies.find_items(reply, _Verdict, range(5))
    return any(found) and found


def _complete(provider, body, status=200):
    """The real provider, on a transport that answers with this body and opens no socket."""
    is_stream = not body.startswith(b"{")

    async def pieces():
        for at in range(0, len(body), PIECE_BYTES):
            yield body[at : at + PIECE_BYTES]

    async def inline(work, abandon_on_cancel=False):
        return work()

    async def listen(piece):
        piece.encode()

    headers = {"content-type": "text/event-stream" if is_stream else "application/json"}
    transport = httpx.MockTransport(lambda _: httpx.Response(status, headers=headers, content=pieces()))
    world = World(time.time, random.Random(0), transport, None, inline, None)
    model = provider_for(
        InstanceSettings(provider=provider, base_url="http://127.0.0.1/v1", model="m"), "k", world
    )
    request = Request("", (Message("user", "hello"),), 100)
    return trio.run(model.complete, request, frozenset(), listen if is_stream else None)


def _complain(body):
    try:
        _complete("openai", body, status=400)
    except ModelFailure as failure:
        return failure.text
    raise AssertionError("an error was taken for an answer")


TARGETS = {
    "model.json": on_text(_find, _WRITTEN, LONGEST),
    "model.openai": Target(partial(_complete, "openai"), _OPENAI, LONGEST, WHOLE_CALL_S, (ModelFailure,)),
    "model.anthropic": Target(
        partial(_complete, "anthropic"), _ANTHROPIC, LONGEST, WHOLE_CALL_S, (ModelFailure,)
    ),
    "model.complaint": Target(_complain, _COMPLAINTS, LONGEST, WHOLE_CALL_S),
}
