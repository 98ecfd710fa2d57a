"""The part of OpenViking's HTTP API that we use. Every failure is a `Refusal` that names its cause."""

from contextlib import suppress
from urllib.parse import urlencode

from attrs import field, frozen

from actors.contracts.source import Changed
from actors.contracts.world import World
from actors.sources.fetching import fetch, origin, redacted
from actors.sources.json_fields import Fields, parsed
from storage.wording import Cause, Refusal, Text

LARGEST_REPLY = 2**20
# Not the summaries of folders.
_FILES_ONLY = 2

_BAD_KEY = Text(
    "OpenViking 不接受这个密钥，请在“经验”页重新填写。",
    "OpenViking refused the key. Enter it again on the Lessons page.",
)
_NOT_ALLOWED = Text(
    "OpenViking 不允许用这个密钥读写数据。请使用用户密钥，而不是根密钥。",
    "OpenViking does not let this key touch data. Use a user's key, not the root key.",
)
_FAILED = Text("OpenViking 返回了 HTTP {status}。", "OpenViking answered with HTTP {status}.")
_NOT_IT = Text(
    "{address} 不像是 OpenViking，请检查地址。", "{address} does not look like OpenViking. Check the address."
)


@frozen
class Address:
    base_url: str = field(repr=False)
    api_key: str = field(repr=False)


@frozen
class Found:
    uri: str
    score: float
    content: str


class OpenViking:
    def __init__(self, world: World, address: Address) -> None:
        self._world, self._key = world, address.api_key
        self._base = address.base_url.partition("?")[0].rstrip("/").removesuffix("/api/v1")

    async def who(self) -> tuple[str, str, str]:
        """The server, and the account and the user that the key stands for there."""
        health = await self._ask("/health")
        if health.text("role") == "root" and health.text("auth_mode") == "api_key":
            raise Refusal(_NOT_ALLOWED, Cause.UPSTREAM)
        if not self._key and health.text("auth_mode") == "api_key":
            raise Refusal(_BAD_KEY, Cause.UPSTREAM)
        return self._base, health.text("account_id"), health.text("user_id")

    async def write(self, uri: str, content: str) -> None:
        await self._ask("/api/v1/content/write", {"uri": uri, "content": content, "mode": "replace"})

    async def add_skill(self, name: str, description: str, content: str) -> None:
        await self._ask(
            "/api/v1/skills", {"data": {"name": name, "description": description, "content": content}}
        )

    async def delete(self, uri: str) -> None:
        """What is not there counts as deleted."""
        await self._ask(f"/api/v1/fs?{urlencode({'uri': uri, 'recursive': 'true'})}", method="DELETE")

    async def find(self, query: str, folders: list[str], limit: int) -> list[Found]:
        asked = {
            "query": query,
            "target_uri": folders,
            "limit": limit,
            "level": _FILES_ONLY,
            "read_content": True,
        }
        result = (await self._ask("/api/v1/search/find", asked)).part("result")
        return [
            Found(hit.text("uri"), float(score), hit.text("content"))
            for kind in ("memories", "resources", "skills")
            for hit in result.parts(kind)[:limit]
            if isinstance(score := hit.raw("score"), int | float) and 0 <= score < 2
        ]

    async def _ask(self, path: str, body: object = None, method: str = "") -> Fields:
        """A refusal of this one request, not of every request, has the cause `INVALID`."""
        fetched = await fetch(
            self._world,
            self._base + path,
            {"X-API-Key": self._key} if self._key else {},
            trusted=[origin(self._base)].__contains__,
            redirects=False,
            max_bytes=LARGEST_REPLY,
            body=body,
            method=method,
        )
        reply = Fields(None)
        with suppress(Changed):
            reply = Fields(parsed(fetched.body))
        if fetched.status == 200 and reply.text("status") == "ok":
            return reply
        if "status" not in reply and fetched.status < 500:
            raise Refusal(_NOT_IT.fill(address=redacted(self._base)), Cause.UPSTREAM)
        why = {401: _BAD_KEY, 403: _NOT_ALLOWED}.get(fetched.status, _FAILED).fill(status=fetched.status)
        raise Refusal(why, Cause.INVALID if fetched.status == 400 else Cause.UPSTREAM)
