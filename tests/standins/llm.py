"""A model server that speaks OpenAI's chat completions and Anthropic's messages, and can be told to go wrong."""

import inspect
import json
import math
import os
import threading
from collections import deque

import trio
from attrs import define, field, frozen

from tests.standins.network import body_of

IMAGE_TOKENS = 85
# Caches match whole blocks of a prefix.
CACHE_BLOCK_TOKENS = 64
PIECE_CHARACTERS = 3


def estimate(text):
    """About one token for a Chinese character, and for three others."""
    return math.ceil(len(text.encode()) / 3)


@define
class Call:
    path: str
    headers: dict
    body: dict
    # Set once it has been paid for.
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0

    @property
    def is_anthropic(self):
        return self.path.endswith("/messages")

    @property
    def model(self):
        return self.body.get("model")

    @property
    def system(self):
        return _text(self.body.get("system")) or "".join(self._texts("system"))

    @property
    def prompt(self):
        """The last user text."""
        return next(reversed(self._texts("user")), "")

    @property
    def images(self):
        lists = [m["content"] for m in self.body["messages"] if isinstance(m.get("content"), list)]
        return [part for parts in lists for part in parts if part["type"] in ("image", "image_url")]

    @property
    def format(self):
        """json_schema, json_object or None."""
        asked = self.body.get("response_format") or self.body.get("output_config", {}).get("format")
        return asked and asked["type"]

    @property
    def text(self):
        """All that the model reads, in the order that a cache sees it."""
        schema = self.body.get("response_format", {}).get("json_schema") or self.body.get("output_config")
        declared = [_json(part) for part in (self.body.get("tools"), schema) if part]
        said = [_text(m.get("content")) for m in self.body["messages"] if m["role"] != "system"]
        return "\n".join([*declared, self.system, *said])

    def _texts(self, role):
        return [_text(m["content"]) for m in self.body["messages"] if m["role"] == role]


class Hold:
    """A place where the model waits until the test lets it go on. The test may be in another thread."""

    def __init__(self):
        self.reached, self._released = threading.Event(), threading.Event()

    def release(self):
        self._released.set()

    async def wait(self):
        self.reached.set()
        # Not in a thread of its own, which would outlive a test that failed.
        while not self._released.is_set():  # noqa: ASYNC110
            await trio.sleep(0.01)


@frozen
class Reply:
    """What `answer` may return in place of plain text."""

    text: str = ""
    # Pairs of a tool's name and its arguments as JSON text.
    tool_calls: tuple = ()
    reasoning: str = ""
    cut_off: bool = False
    # A stream sends `text`, waits at `hold`, and then sends `rest`.
    hold: Hold | None = None
    rest: str = ""

    @property
    def whole_text(self):
        return self.text + self.rest


@frozen
class Answer:
    """A raw response. A body that is not text is sent as JSON."""

    body: object = ""
    status: int = 200
    headers: dict = field(factory=dict)


def error(status, message, headers=None, **details):
    return Answer(
        {"error": {"message": message, "type": "invalid_request_error", **details}}, status, headers or {}
    )


FAULTS = {
    "page": Answer(
        "<!doctype html><html><title>Welcome</title></html>", headers={"content-type": "text/html"}
    ),
    "error in 200": Answer({"error": {"code": 502, "message": "The upstream provider failed"}}),
    "no balance": error(429, "You exceeded your current quota", code="insufficient_quota"),
}


class StandInModel:
    """An ASGI app. `answer` takes a `Call` and gives text or a `Reply`; it may be async."""

    def __init__(self, answer=lambda call: "OK", *, count=estimate, key=None, window=None, prefix="/v1"):
        self.answer, self.count, self.prefix = answer, count, prefix
        # Every request for a completion, the refused ones too.
        self.calls = []
        self.models = ["small", "large"]
        self.delay_s = 0
        self.in_flight = self.most_in_flight = 0
        # These faults last until they are unset.
        self.key = key
        self.window = window
        # Names of body fields, such as "response_format" or "temperature", and "json_schema" or "json_object".
        self.refuses = set()
        self.empty_under_format = False
        self.risky_text = None
        self.sends_usage = True
        self._faults = deque()
        self._cached = deque(maxlen=64)

    def misbehave(self, fault, times=1):
        """Spoil the next requests, or with `times=None` all of them.

        A fault is "hang", "blank lines", a name in FAULTS, a status, or an Answer.
        """
        if isinstance(fault, int):
            fault = error(fault, "Something went wrong.")
        elif fault not in ("hang", "blank lines") and not isinstance(fault, Answer):
            fault = FAULTS[fault]
        self._faults.append([fault, math.inf if times is None else times])

    def behave(self):
        """End what `misbehave` began."""
        self._faults.clear()

    async def __call__(self, scope, receive, send):
        body = await body_of(receive)
        headers = {name.decode(): value.decode() for name, value in scope["headers"]}
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await self._serve(Call(scope["path"], headers, json.loads(body or "{}")), send)
        finally:
            self.in_flight -= 1

    async def _serve(self, call, send):
        route = call.path.removeprefix(self.prefix) if call.path.startswith(self.prefix) else None
        if route not in ("/chat/completions", "/messages", "/models"):
            return await _send(send, Answer("404 page not found", 404))
        if route != "/models":
            self.calls.append(call)
        await trio.sleep(self.delay_s)
        fault = self._next_fault()
        if fault == "hang":
            await trio.sleep_forever()
        if fault == "blank lines":
            await _start(send, 200, {"content-type": "application/json"})
            while True:
                await send({"type": "http.response.body", "body": b"\n", "more_body": True})
                await trio.sleep(5)
        if refusal := fault or self._wrong_key(call):
            return await _send(send, refusal)
        if route == "/models":
            return await _send(
                send, Answer({"data": [{"id": name} for name in self.models], "has_more": False})
            )
        if refusal := self._refusal(call):
            return await _send(send, refusal)
        reply = await self._reply(call)
        whole, events = (_message, _message_events) if call.is_anthropic else (_completion, _chunks)
        usage = self._charge(call, reply)
        if not call.body.get("stream"):
            if reply.hold:
                await reply.hold.wait()
            return await _send(send, Answer(whole(reply, usage)))
        await _start(send, 200, {"content-type": "text/event-stream"})
        for event in events(call, reply, usage):
            if isinstance(event, Hold):
                await event.wait()
            else:
                await send({"type": "http.response.body", "body": f"{event}\n\n".encode(), "more_body": True})
        return await send({"type": "http.response.body"})

    def _next_fault(self):
        if not self._faults:
            return None
        self._faults[0][1] -= 1
        return (self._faults[0] if self._faults[0][1] > 0 else self._faults.popleft())[0]

    def _wrong_key(self, call):
        given = call.headers.get("x-api-key") or call.headers.get("authorization", "").removeprefix("Bearer ")
        if self.key and given != self.key:
            # Some servers do repeat the key.
            return error(401, f"Incorrect API key provided: {given}", code="invalid_api_key")
        return None

    def _refusal(self, call):
        if call.format in self.refuses:
            return error(422, f"response_format type {call.format} is unavailable now")
        if name := min(self.refuses & call.body.keys(), default=None):
            return error(400, f"Unsupported parameter: '{name}'", param=name, code="unsupported_parameter")
        if call.format == "json_object" and "json" not in call.text.lower():
            return error(
                400, "Prompt must contain the word 'json' to use 'response_format' of type 'json_object'."
            )
        if self.risky_text and self.risky_text in call.text:
            return error(400, "Content Exists Risk")
        cap = call.body.get("max_tokens") or call.body.get("max_completion_tokens") or 0
        if self.window and (asked := self.count(call.text) + cap) > self.window:
            return error(
                400,
                f"This model's maximum context length is {self.window} tokens. However, you requested {asked} tokens.",
            )
        return None

    async def _reply(self, call):
        if self.empty_under_format and call.format:
            return Reply()
        reply = self.answer(call)
        reply = await reply if inspect.isawaitable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply)

    def _charge(self, call, reply):
        text = call.text
        call.input_tokens = self.count(text) + IMAGE_TOKENS * len(call.images)
        call.output_tokens = self.count(
            reply.reasoning + reply.whole_text + "".join(a for _, a in reply.tool_calls)
        )
        # Anthropic caches only what is marked.
        marked = "cache_control" in _json(call.body.get("system"))
        kept = text if not call.is_anthropic else text[: text.index(call.system) + len(call.system)] * marked
        prefixes = (os.path.commonprefix([kept, earlier]) for earlier in self._cached)  # noqa: RUF071
        shared = max(prefixes, key=len, default="")
        self._cached.append(kept)
        call.cached_tokens = self.count(shared) // CACHE_BLOCK_TOKENS * CACHE_BLOCK_TOKENS if shared else 0
        if not self.sends_usage:
            return None
        if call.is_anthropic:
            return {
                "input_tokens": call.input_tokens - call.cached_tokens,
                "cache_read_input_tokens": call.cached_tokens,
                "output_tokens": call.output_tokens,
            }
        return {
            "prompt_tokens": call.input_tokens,
            "completion_tokens": call.output_tokens,
            "prompt_tokens_details": {"cached_tokens": call.cached_tokens},
        }


def _json(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _text(content):
    if isinstance(content, list):
        return "".join(part.get("text") or _text(part.get("content")) for part in content)
    return content or ""


def _pieces(text):
    return [text[at : at + PIECE_CHARACTERS] for at in range(0, len(text), PIECE_CHARACTERS)]


async def _start(send, status, headers):
    encoded = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": status, "headers": encoded})


async def _send(send, answer):
    is_text = isinstance(answer.body, str)
    await _start(
        send,
        answer.status,
        {"content-type": "text/plain" if is_text else "application/json"} | answer.headers,
    )
    await send(
        {"type": "http.response.body", "body": (answer.body if is_text else _json(answer.body)).encode()}
    )


def _text_events(reply, event_of):
    yield from map(event_of, _pieces(reply.text))
    if reply.hold:
        yield reply.hold
    yield from map(event_of, _pieces(reply.rest))


def _finish_reason(reply):
    return "length" if reply.cut_off else "tool_calls" if reply.tool_calls else "stop"


def _completion(reply, usage):
    message = {"role": "assistant", "content": reply.whole_text, "reasoning_content": reply.reasoning or None}
    if reply.tool_calls:
        message["tool_calls"] = [
            {"id": f"call_{at}", "type": "function", "function": {"name": name, "arguments": arguments}}
            for at, (name, arguments) in enumerate(reply.tool_calls)
        ]
    return {
        "choices": [{"index": 0, "message": message, "finish_reason": _finish_reason(reply)}],
        "usage": usage,
    }


def _chunks(call, reply, usage):
    def chunk(finish_reason=None, **delta):
        return "data: " + _json({"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})

    yield ": keep-alive"
    yield chunk(role="assistant", content=None)
    yield from (chunk(reasoning_content=piece) for piece in _pieces(reply.reasoning))
    yield from _text_events(reply, lambda piece: chunk(content=piece))
    for at, (name, arguments) in enumerate(reply.tool_calls):
        yield chunk(
            tool_calls=[{"index": at, "id": f"call_{at}", "function": {"name": name, "arguments": ""}}]
        )
        yield from (
            chunk(tool_calls=[{"index": at, "function": {"arguments": p}}]) for p in _pieces(arguments)
        )
    yield chunk(_finish_reason(reply))
    if call.body.get("stream_options", {}).get("include_usage"):
        yield "data: " + _json({"choices": [], "usage": usage})
    yield "data: [DONE]"


def _message(reply, usage):
    blocks = [{"type": "thinking", "thinking": reply.reasoning, "signature": ""}] if reply.reasoning else []
    blocks += [{"type": "text", "text": reply.whole_text}] if reply.whole_text else []
    blocks += [
        {"type": "tool_use", "id": f"call_{at}", "name": name, "input": json.loads(arguments)}
        for at, (name, arguments) in enumerate(reply.tool_calls)
    ]
    stop = "max_tokens" if reply.cut_off else "tool_use" if reply.tool_calls else "end_turn"
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "content": blocks,
        "stop_reason": stop,
        "usage": usage,
    }


def _message_events(call, reply, usage):
    def event(kind, **fields):
        return f"event: {kind}\ndata: " + _json({"type": kind, **fields})

    message = _message(reply, usage)
    opening = {"content": [], "stop_reason": None, "usage": usage and usage | {"output_tokens": 1}}
    yield event("message_start", message=message | opening)
    yield event("ping")
    for at, block in enumerate(message["content"]):
        if block["type"] == "tool_use":
            empty = block | {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": p} for p in _pieces(_json(block["input"]))]
        elif block["type"] == "thinking":
            empty = block | {"thinking": ""}
            deltas = [{"type": "thinking_delta", "thinking": p} for p in _pieces(block["thinking"])]
        else:
            empty, deltas = (
                block | {"text": ""},
                _text_events(reply, lambda p: {"type": "text_delta", "text": p}),
            )
        yield event("content_block_start", index=at, content_block=empty)
        for delta in deltas:
            yield delta if isinstance(delta, Hold) else event("content_block_delta", index=at, delta=delta)
        yield event("content_block_stop", index=at)
    closing = usage and {"output_tokens": usage["output_tokens"]}
    yield event("message_delta", delta={"stop_reason": message["stop_reason"]}, usage=closing)
    yield event("message_stop")
