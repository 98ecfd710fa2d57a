"""Chat completions, as OpenAI and the servers that imitate it speak them."""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing

import httpx

from actors.llm.calls import Completion, Fault, Listener, Request, Usage
from actors.llm.providers import sentences
from actors.llm.providers.endpoint import LISTING_DEADLINE_S, Endpoint
from actors.llm.providers.openai_requests import chat_body
from actors.llm.providers.options import Options
from actors.llm.providers.transcript import Ending, Transcript
from actors.llm.providers.wire import pick, tokens
from storage.packing import encodable

_ENDINGS: dict[str, Ending] = {"length": "cut_off", "content_filter": "filtered", "sensitive": "filtered"}
_DONE = b"[DONE]"
_OLLAMA_WINDOWS = [2**power for power in range(11, 19)]
# Well above the average of any tokenizer, in any language.
_MOST_BYTES_A_TOKEN = 8


class OpenAiChat:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        # Once the model has left out the opening think tag, its streams are held until the closing one.
        self._untagged = False

    @property
    def context_tokens(self) -> int:
        return self._endpoint.context_tokens

    async def complete(
        self, request: Request, avoided: frozenset[str], listener: Listener | None = None
    ) -> Completion:
        endpoint, url = self._endpoint, self._endpoint.url("/chat/completions")
        body, options = chat_body(
            request, endpoint.model, endpoint.preset, avoided, stream=listener is not None
        )
        content = encodable(json.dumps(body, ensure_ascii=False)).encode()
        transcript = Transcript(listener, untagged=self._untagged)
        with endpoint.calling():
            sent = httpx.Request("POST", url, headers=self._headers, content=content)
            response = await endpoint.send(sent, options)
            # A server may stream when it was not asked to, or the reverse.
            if "event-stream" in response.headers.get("content-type", ""):
                await self._read_stream(response, transcript, options, url)
            else:
                await self._read_whole(response, transcript, options, url)
        self._untagged |= transcript.opens_untagged
        if endpoint.preset.cuts_silently and transcript.usage and _was_cut(request, transcript.usage):
            raise endpoint.failure(Fault.TOO_LONG, sentences.CUT_PROMPT, usage=transcript.usage)
        return await transcript.finish(endpoint, options, avoided)

    async def list_models(self) -> list[str]:
        endpoint, url = self._endpoint, self._endpoint.url("/models")
        with endpoint.calling(LISTING_DEADLINE_S):
            response = await endpoint.send(httpx.Request("GET", url, headers=self._headers), {})
            data = await endpoint.read_object(response, {}, url)
        if "data" not in data:
            raise endpoint.failure(Fault.ADDRESS, url=url)
        return sorted(
            {pick(str, model, "id").removeprefix("models/") for model in pick(list, data, "data")} - {""}
        )

    @property
    def _headers(self) -> dict[str, str]:
        headers = {"Content-Type": "application/json", "User-Agent": "OpenBiliClaw"}
        return headers | ({"Authorization": f"Bearer {self._endpoint.key}"} if self._endpoint.key else {})

    async def _read_whole(
        self, response: httpx.Response, transcript: Transcript, options: Options, url: httpx.URL
    ) -> None:
        data = await self._endpoint.read_object(response, options, url)
        if "choices" not in data:
            raise self._endpoint.failure(Fault.ADDRESS, url=url)
        transcript.ending = "done"
        await _take(data, "message", transcript)

    async def _read_stream(
        self, response: httpx.Response, transcript: Transcript, options: Options, url: httpx.URL
    ) -> None:
        async with aclosing(_lines(self._endpoint.chunks(response))) as lines:
            async for line in lines:
                field, _, value = line.partition(b":")
                if field == b"data" and value.strip() == _DONE:
                    transcript.ending = transcript.ending or "done"
                    return
                if field == b"data":
                    await _take(self._endpoint.checked(value, options, url), "delta", transcript)


async def _lines(chunks: AsyncGenerator[bytes]) -> AsyncGenerator[bytes]:
    """httpx would also break a line at U+2028, which JSON may hold."""
    rest = b""
    async with aclosing(chunks):
        async for chunk in chunks:
            *lines, rest = (rest + chunk).split(b"\n")
            for line in lines:
                yield line
    yield rest


async def _take(data: object, part: str, transcript: Transcript) -> None:
    choice = next(iter(pick(list, data, "choices")), None)
    said = pick(dict, choice, part)
    # Moonshot puts a stream's usage in the choice.
    transcript.usage = _usage(pick(dict, data, "usage") or pick(dict, choice, "usage")) or transcript.usage
    if reason := pick(str, choice, "finish_reason"):
        transcript.ending = _ENDINGS.get(reason, "done")
    for at, call in enumerate(pick(list, said, "tool_calls")):
        function = pick(dict, call, "function")
        arguments = function.get("arguments") or ""
        # Gemini numbers none of its calls, but sends each whole.
        place = tokens(call, "index") if "index" in pick(dict, call) else (pick(str, call, "id"), at)
        written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        transcript.add_call(place, pick(str, call, "id"), pick(str, function, "name"), written)
    parts = "".join(pick(str, piece, "text") for piece in pick(list, said, "content"))
    await transcript.add_text(pick(str, said, "content") or parts)


def _usage(usage: object) -> Usage | None:
    read = tokens(usage, "prompt_tokens") or tokens(usage, "input_tokens")
    written = tokens(usage, "completion_tokens") or tokens(usage, "output_tokens")
    cached = (
        tokens(usage, "prompt_tokens_details", "cached_tokens")
        or tokens(usage, "prompt_cache_hit_tokens")
        or tokens(usage, "cached_tokens")
    )
    # Some count reasoning only in the total. Others send zeros for "unknown".
    return (
        Usage(read, min(cached, read), max(written, tokens(usage, "total_tokens") - read)) if read else None
    )


def _was_cut(request: Request, usage: Usage) -> bool:
    """Ollama cuts one long message to exactly its window, and drops whole messages from a long chat."""
    texts = (request.system, *(message.text for message in request.messages))
    size = len(encodable("".join(texts)).encode())
    return usage.input_tokens in _OLLAMA_WINDOWS or usage.input_tokens * _MOST_BYTES_A_TOKEN < size
