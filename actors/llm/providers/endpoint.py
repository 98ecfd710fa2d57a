"""One instance's address and key: sends a request, bounds the answer, and words every failure."""

import re
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager

import httpx
import trio

from actors.contracts.connecting import failed_verification, why_unreachable
from actors.contracts.routes import is_local
from actors.contracts.world import World
from actors.llm.calls import Fault, ModelFailure, Usage
from actors.llm.providers import sentences
from actors.llm.providers.complaints import Complaint, complaint_within, diagnose, read_complaint
from actors.llm.providers.options import Options
from actors.llm.providers.presets import preset_for
from actors.llm.providers.wire import parsed
from storage.packing import encodable
from storage.settings import InstanceSettings
from storage.wording import Text

DEADLINE_S = 180.0
# A model on the user's own processor is slow, but costs nothing to wait for.
LOCAL_DEADLINE_S = 600.0
LISTING_DEADLINE_S = 20.0
CONNECT_S = 15.0
MAX_BYTES = 16 * 2**20
_QUOTED_CHARACTERS = 200


class Endpoint:
    def __init__(self, settings: InstanceSettings, key: str, world: World) -> None:
        self.preset = preset_for(settings)
        self.model = settings.model.strip()
        self.context_tokens = settings.context_tokens or self.preset.context_tokens
        self.key = key.strip()
        self.world = world
        self._base = _base(settings.base_url or self.preset.base_url, self.preset.base_url)

    def url(self, route: str) -> httpx.URL:
        if self._base is None:
            raise ModelFailure(Fault.ADDRESS, sentences.BAD_ADDRESS)
        return self._base.copy_with(path=self._base.path.rstrip("/") + route)

    @contextmanager
    def calling(self, deadline_s: float | None = None) -> Iterator[None]:
        """Bounds a whole call, since a busy server may keep a connection alive for ever."""
        if not (self.key.isascii() and self.key.isprintable()) or (self.preset.needs_key and not self.key):
            raise self.failure(Fault.KEY, sentences.NO_KEY)
        deadline_s = deadline_s or (LOCAL_DEADLINE_S if self._is_local else DEADLINE_S)
        with trio.move_on_after(deadline_s):
            yield
            return
        raise self.failure(Fault.BUSY, sentences.TOO_SLOW, seconds=round(deadline_s))

    async def send(self, request: httpx.Request, options: Options) -> httpx.Response:
        """A response with status 200, still to be read. A redirect is not followed, as the key would go too."""
        request.extensions = {"timeout": {"connect": CONNECT_S}}
        if request.url.userinfo and not self.key:
            request = next(httpx.BasicAuth(request.url.username, request.url.password).auth_flow(request))
        with self._connected():
            response = await self.world.transport.handle_async_request(request)
        if response.status_code == 200:
            return response
        body = await self._read(response)
        complaint = read_complaint(response.status_code, response.headers, body, self.world.now())
        raise self.refusal(complaint, options, request.url)

    async def chunks(self, response: httpx.Response) -> AsyncGenerator[bytes]:
        size = 0
        with self._connected():
            async with aclosing(response):
                async for chunk in response.aiter_bytes():
                    size += len(chunk)
                    if size > MAX_BYTES:
                        raise self.failure(Fault.UNUSABLE_REPLY)
                    yield chunk

    async def read_object(
        self, response: httpx.Response, options: Options, url: httpx.URL
    ) -> dict[str, object]:
        body = await self._read(response)
        data = self.checked(body, options, url)
        if isinstance(data, dict):
            return data
        # Blank lines alone, or half of the JSON.
        if body.lstrip()[:1] in (b"", b"{"):
            raise self.failure(Fault.UNREACHABLE, sentences.BROKE_OFF)
        raise self.failure(Fault.ADDRESS, url=url)

    def checked(self, body: bytes, options: Options, url: httpx.URL) -> object:
        """The JSON of a reply with status 200, or of one event in it, unless it holds an error after all."""
        data = parsed(body)
        if complaint := complaint_within(data):
            raise self.refusal(complaint, options, url)
        return data

    def failure(
        self,
        fault: Fault,
        sentence: Text | None = None,
        *,
        avoid: str = "",
        usage: Usage | None = None,
        url: httpx.URL | None = None,
        **values: object,
    ) -> ModelFailure:
        url = url or self.url("")
        site = url.netloc.decode()
        # Without its password and query, which may be secrets.
        shown = f"{url.scheme}://{site}{url.path}"
        text = (sentence or sentences.BY_FAULT[fault]).fill(site=site, url=shown, model=self.model, **values)
        return ModelFailure(
            fault, Text(self._masked(text.zh), self._masked(text.en)), avoid=avoid, usage=usage
        )

    def refusal(self, complaint: Complaint, options: Options, url: httpx.URL) -> ModelFailure:
        fault, avoid = diagnose(complaint, options)
        if fault is Fault.UNREACHABLE:
            return self.failure(
                fault, sentences.UNREACHABLE, why=why_unreachable(httpx.ProxyError("refused"))
            )
        sentence = self.failure(fault, sentences.REGION if complaint.is_about_region else None, url=url).text
        # A complaint about a key often repeats part of it.
        message = "" if fault is Fault.KEY else self._masked(encodable(complaint.message))
        said = " ".join([str(complaint.status), *message.split()])[:_QUOTED_CHARACTERS]
        text = sentences.QUOTING.fill(sentence=sentence, said=said)
        return ModelFailure(fault, text, avoid=avoid, retry_after_s=complaint.retry_after_s)

    @property
    def _is_local(self) -> bool:
        return is_local(self.url("").host)

    async def _read(self, response: httpx.Response) -> bytes:
        return b"".join([chunk async for chunk in self.chunks(response)])

    def _masked(self, text: str) -> str:
        # A shorter key is a placeholder such as "ollama", which is also a word.
        return text.replace(self.key, "****") if len(self.key) > len("ollama") else text

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except (httpx.HTTPError, OSError) as error:
            if failed_verification(error):
                raise self.failure(Fault.CERTIFICATE) from None
            why = sentences.NOT_RUNNING if self._is_local else why_unreachable(error)
            raise self.failure(Fault.UNREACHABLE, sentences.UNREACHABLE, why=why) from None


def _base(written: str, usual: str) -> httpx.URL | None:
    """What comes before a route, however much of the address was pasted. None if it is not valid."""
    try:
        url, preset = httpx.URL(written.strip()), httpx.URL(usual)
        if not url.host or not 0 < (80 if url.port is None else url.port) < 2**16:
            return None
    except (httpx.InvalidURL, UnicodeError):
        return None
    path = url.path.rstrip("/")
    if url.host == preset.host and preset.path.startswith(path):
        return url.copy_with(path=preset.path)
    return url.copy_with(path=re.sub("/(chat/completions|messages|models)$", "", path) if path else "/v1")
