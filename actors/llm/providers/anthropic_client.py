"""Anthropic's SDK, made to send through an endpoint. Importing this takes seconds."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

import anthropic
import httpx
import httpx2

from actors.llm.calls import Fault, ModelFailure
from actors.llm.providers.complaints import Complaint, complaint_within
from actors.llm.providers.endpoint import Endpoint
from actors.llm.providers.options import Options

# A client would load these at its first call, on the event loop.
import_module("anthropic.resources")


@asynccontextmanager
async def open_client(
    endpoint: Endpoint, route: str, options: Options
) -> AsyncIterator[anthropic.AsyncAnthropic]:
    """A client for one request, whose failures come out as `ModelFailure`."""
    url = endpoint.url(route)
    # A provider's own path, such as /anthropic, comes before the version.
    if not url.path.endswith(f"/v1{route}"):
        url = endpoint.url(f"/v1{route}")
    client = anthropic.AsyncAnthropic(
        # Given no key, it would look for the user's own in the environment.
        api_key=endpoint.key or "none",
        base_url=f"{url.scheme}://{url.netloc.decode()}",
        max_retries=0,
        timeout=None,
        open_telemetry=False,
        http_client=httpx2.AsyncClient(transport=_Transport(endpoint, url, options), trust_env=False),
    )
    # Or it would start a thread of its own to find out.
    client._platform = "Unknown"
    try:
        async with client:
            yield client
    except anthropic.APIStatusError as error:
        # Only an error within a stream gets this far.
        raise endpoint.refusal(complaint_within(error.body) or Complaint(502), options, url) from None
    except (anthropic.APIError, ValueError, RecursionError) as error:
        # The SDK lets through whatever decoding an event raises.
        cause = error.__cause__
        raise (cause if isinstance(cause, ModelFailure) else endpoint.failure(Fault.UNUSABLE_REPLY)) from None


def fields_of(reply: object) -> dict[str, object]:
    """The SDK checks nothing, and passes on whatever a server sent."""
    return reply.to_dict(warnings=False) if isinstance(reply, anthropic.BaseModel) else {}


class _Transport(httpx2.AsyncBaseTransport):
    """The SDK is built on httpx2, and the world on httpx."""

    def __init__(self, endpoint: Endpoint, url: httpx.URL, options: Options) -> None:
        self._endpoint, self._url, self._options = endpoint, url, options

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = self._url.copy_merge_params(dict(request.url.params))
        sent = httpx.Request(request.method, url, headers=request.headers.raw, content=await request.aread())
        del sent.headers["accept-encoding"]
        # Compatible servers often read only this header.
        sent.headers["x-api-key"] = self._endpoint.key
        response = await self._endpoint.send(sent, self._options)
        kind = response.headers.get("content-type", "")
        if "event-stream" in kind:
            return httpx2.Response(
                200, headers={"content-type": kind}, stream=_Body(self._endpoint, response)
            )
        data = await self._endpoint.read_object(response, self._options, url)
        return httpx2.Response(200, headers={"content-type": "application/json"}, content=json.dumps(data))


class _Body(httpx2.AsyncByteStream):
    def __init__(self, endpoint: Endpoint, response: httpx.Response) -> None:
        self._response, self._chunks = response, endpoint.chunks(response)

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._chunks

    async def aclose(self) -> None:
        await self._chunks.aclose()
        await self._response.aclose()
