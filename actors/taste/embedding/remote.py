"""Any server that speaks OpenAI's /embeddings, Ollama and llama.cpp included."""

import hashlib
import json
from collections.abc import Callable, Sequence

import httpx
import numpy as np
import trio

from actors.contracts.connecting import failed_verification
from actors.contracts.routes import UnusableProxy
from actors.contracts.world import World
from actors.taste.embedding.meanings import Floats
from actors.taste.embedding.model import BATCH, LONGEST_TEXT, WIDEST_VECTOR
from storage.records import clean_text
from storage.settings import EmbeddingSettings
from storage.wording import Cause, Refusal, Text

# A local server may have to load its model first.
TIMEOUT_S = 120.0
LARGEST_ANSWER_BYTES = 8 * 2**20
_HARMLESS_TEXT = "hello"

_NOT_SET = Text(
    "还没有设置向量服务，请填写 embedding.base_url 和 embedding.model。",
    "No embedding server is set. Fill in embedding.base_url and embedding.model.",
)
_UNREACHABLE = Text(
    "连不上向量服务，请确认它正在运行，并检查 embedding.base_url。",
    "The embedding server could not be reached. See that it is running, and check embedding.base_url.",
)
_CERTIFICATE = Text(
    "向量服务的证书验证失败，请检查系统时间和代理，或用 SSL_CERT_FILE 指定证书。",
    "The embedding server's certificate failed verification. Check the clock and any proxy, or set SSL_CERT_FILE.",
)
_MALFORMED = Text(
    "向量服务没有为每段文字返回一个有效的向量，请检查 embedding.base_url 和 embedding.model。",
    "The embedding server did not give one valid vector for each text. Check embedding.base_url and embedding.model.",
)
_BAD_KEY = Text(
    "向量服务不接受这个密钥（HTTP {status}），请检查 embedding.api_key。",
    "The embedding server refused the key (HTTP {status}). Check embedding.api_key.",
)
_BUSY = Text(
    "向量服务繁忙或额度已用完（HTTP {status}），稍后会自动重试。",
    "The embedding server is busy or out of quota (HTTP {status}), and will be tried again later.",
)
_BAD_REQUEST = Text(
    "向量服务拒绝了请求（HTTP {status}），请检查 embedding.model 和 embedding.base_url（通常以 /v1 结尾）。",
    "The embedding server refused the request (HTTP {status}). "
    "Check embedding.model, and embedding.base_url, which usually ends in /v1.",
)


class _Rejected(Refusal):
    """The fault may lie with the size of the batch, or with one of its texts."""


def server_of(settings: EmbeddingSettings) -> str:
    """Its host and port, without any password that the address holds."""
    return settings.base_url.split("://")[-1].rpartition("@")[2].split("/")[0].split("?")[0] or "?"


class RemoteModel:
    def __init__(self, world: World, settings: EmbeddingSettings, scrub: Callable[[str], str] | None) -> None:
        self._address = settings.base_url.rstrip("/").removesuffix("/embeddings")
        # Two servers may give one name to different models. An address may hold a password.
        self.name = f"{settings.model}@{hashlib.sha256(self._address.encode()).hexdigest()[:8]}"
        self._world = world
        self._settings = settings
        self._scrub = scrub or str
        self._batch = BATCH

    async def embed(self, texts: Sequence[str], downloading: Callable[[float], None]) -> Floats:
        if not (self._address and self._settings.model):
            raise Refusal(_NOT_SET)
        # Servers refuse an empty text.
        inputs = [clean_text(self._scrub(text), LONGEST_TEXT) or "-" for text in texts[: self._batch]]
        while True:
            try:
                return await self._request(inputs)
            except _Rejected:
                if len(inputs) == 1:
                    break
                self._batch = len(inputs) // 2
                del inputs[self._batch :]
        # If the server takes another text, this one is at fault. It is given no meaning, and not sent again.
        self._batch = BATCH
        return np.zeros_like(await self._request([_HARMLESS_TEXT]))

    async def rest(self) -> None:
        """Connections belong to the world's transport."""

    async def _request(self, inputs: Sequence[str]) -> Floats:
        try:
            with trio.fail_after(TIMEOUT_S):
                return _parse(await self._post(inputs), len(inputs))
        except UnusableProxy as error:
            raise Refusal(Text("{why}。", "Embedding failed: {why}.").fill(why=error.text)) from error
        except (
            httpx.HTTPError,
            httpx.InvalidURL,
            OSError,
            OverflowError,
            UnicodeError,
            trio.TooSlowError,
        ) as error:
            why = _CERTIFICATE if failed_verification(error) else _UNREACHABLE
            raise Refusal(why, Cause.UPSTREAM) from error

    async def _post(self, inputs: Sequence[str]) -> bytes:
        key = self._settings.api_key
        request = httpx.Request(
            "POST",
            f"{self._address}/embeddings",
            headers={"Authorization": f"Bearer {key}"} if key else {},
            json={"model": self._settings.model, "input": inputs, "encoding_format": "float"},
        )
        response = await self._world.transport.handle_async_request(request)
        body = bytearray()
        try:
            _check_status(response.status_code)
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > LARGEST_ANSWER_BYTES:
                    raise Refusal(_MALFORMED, Cause.UPSTREAM)
        finally:
            await response.aclose()
        return bytes(body)


def _check_status(status: int) -> None:
    """The server's own words are left out, since they may repeat the key or the texts."""
    if status in (400, 413, 422):
        raise _Rejected(_BAD_REQUEST.fill(status=status), Cause.UPSTREAM)
    if status in (401, 403):
        raise Refusal(_BAD_KEY.fill(status=status), Cause.UPSTREAM)
    if status in (402, 408, 429) or status >= 500:
        raise Refusal(_BUSY.fill(status=status), Cause.UPSTREAM)
    if status != 200:
        raise Refusal(_BAD_REQUEST.fill(status=status), Cause.UPSTREAM)


def _parse(body: bytes, count: int) -> Floats:
    try:
        data = json.loads(body)["data"]
        # Gemini leaves out an index of 0, and some servers give none. The sort is stable.
        ordered = sorted(data, key=lambda entry: entry.get("index") or 0)
        made = np.array([entry["embedding"] for entry in ordered], np.float32)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise Refusal(_MALFORMED, Cause.UPSTREAM) from error
    if (
        made.ndim != 2
        or len(made) != count
        or not 0 < made.shape[1] <= WIDEST_VECTOR
        or not np.isfinite(made).all()
    ):
        raise Refusal(_MALFORMED, Cause.UPSTREAM)
    return made
