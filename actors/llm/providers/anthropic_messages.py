"""Anthropic's messages, through its SDK."""

import json
from functools import partial
from importlib import import_module

from attrs import evolve

from actors.llm.calls import Completion, Fault, Listener, Request, Usage
from actors.llm.providers.endpoint import LISTING_DEADLINE_S, Endpoint
from actors.llm.providers.transcript import Ending, Transcript
from actors.llm.providers.wire import pick, tokens

_ENDINGS: dict[str, Ending] = {
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "refusal": "filtered",
}


class AnthropicMessages:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    @property
    def context_tokens(self) -> int:
        return self._endpoint.context_tokens

    async def complete(
        self, request: Request, avoided: frozenset[str], listener: Listener | None = None
    ) -> Completion:
        await self._load_sdk()
        from actors.llm.providers.anthropic_client import fields_of, open_client
        from actors.llm.providers.anthropic_requests import message_arguments

        endpoint, transcript = self._endpoint, Transcript(listener)
        arguments, options = message_arguments(request, endpoint.model, avoided)
        with endpoint.calling():
            async with open_client(endpoint, "/messages", options) as client:
                if listener is None:
                    message = await client.messages.create(**arguments)
                    await self._take_message(fields_of(message), transcript)
                else:
                    async with await client.messages.create(**arguments, stream=True) as events:
                        async for event in events:
                            await _take_event(fields_of(event), transcript)
        return await transcript.finish(endpoint, options, avoided)

    async def list_models(self) -> list[str]:
        await self._load_sdk()
        from actors.llm.providers.anthropic_client import fields_of, open_client

        with self._endpoint.calling(LISTING_DEADLINE_S):
            async with open_client(self._endpoint, "/models", {}) as client:
                page = await client.models.list(limit=1000)
        return sorted({pick(str, m, "id") for m in pick(list, fields_of(page), "data")} - {""})

    async def _load_sdk(self) -> None:
        load = partial(import_module, "actors.llm.providers.anthropic_client")
        await self._endpoint.world.blocking(load, abandon_on_cancel=True)

    async def _take_message(self, message: dict[str, object], transcript: Transcript) -> None:
        if "content" not in message:
            raise self._endpoint.failure(Fault.ADDRESS, url=self._endpoint.url("/messages"))
        transcript.usage = _usage(message.get("usage"))
        transcript.ending = _ENDINGS.get(pick(str, message, "stop_reason"), "done")
        for at, block in enumerate(pick(list, message, "content")):
            await _take_block(at, block, transcript)


async def _take_block(at: int, block: object, transcript: Transcript) -> None:
    match block:
        case {"type": "text" | "text_delta", "text": str(text)}:
            await transcript.add_text(text)
        case {"type": "tool_use", "id": str(call_id), "name": str(name)}:
            # In a stream, the input is empty here and follows in pieces.
            given = pick(dict, block, "input")
            transcript.add_call(at, call_id, name, json.dumps(given, ensure_ascii=False) if given else "")
        case {"type": "input_json_delta", "partial_json": str(piece)}:
            transcript.add_call(at, "", "", piece)


async def _take_event(event: object, transcript: Transcript) -> None:
    match event:
        case {"type": "message_start", "message": {"usage": usage}}:
            transcript.usage = _usage(usage)
        case {"index": int(at), "content_block": block} | {"index": int(at), "delta": block}:
            await _take_block(at, block, transcript)
        case {"type": "message_delta"}:
            transcript.ending = _ENDINGS.get(pick(str, event, "delta", "stop_reason"), "done")
            # Its counts are totals, and may leave out the input.
            if known := _usage(pick(dict, event, "usage")) or transcript.usage:
                transcript.usage = evolve(known, output_tokens=tokens(event, "usage", "output_tokens"))


def _usage(usage: object) -> Usage | None:
    """Anthropic counts the cache apart from the rest of the input."""
    cached = tokens(usage, "cache_read_input_tokens")
    read = tokens(usage, "input_tokens") + tokens(usage, "cache_creation_input_tokens") + cached
    return Usage(read, cached, tokens(usage, "output_tokens")) if read else None
