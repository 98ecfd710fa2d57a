"""One exchange with the service. `Declined` means that it failed, and any other `Refusal` that nobody knows.

No sentence here repeats the service's own words, which could hold the key or orders for the agent.
"""

import json
from collections.abc import Mapping
from functools import partial
from typing import TypeGuard

from attrs import frozen

from actors.contracts.source import Changed, Fetched, Trouble
from actors.contracts.world import World
from actors.contracts.writing import Declined
from actors.library.social import addresses
from actors.sources.fetching import NoConnection, fetch
from actors.sources.json_fields import Fields, parsed
from storage.settings import ServiceSettings
from storage.wording import Cause, Refusal, Text
from storage.writes import Hindrance

PROTOCOL = "xiangxu-social-provider/1"
TIMEOUT_S = 60.0
LARGEST_REPLY = 24 * 2**20
LARGEST_RESULT = 64 * 2**10
# Whoever is handed a result walks it by recursion.
DEEPEST_RESULT = 64
LONGEST_ID = 256

FAILED = Text("社交服务报告操作失败。", "The social service reported a failure.")
_STATUS = Text("社交服务返回了 HTTP {status}。", "The social service answered with HTTP {status}.")
_BAD_KEY = Text(
    "社交服务不接受这个密钥（HTTP {status}）。", "The social service refused the key (HTTP {status})."
)
_REDIRECT = Text(
    "社交服务要求跳转，而我们不跟随跳转。",
    "The social service answered with a redirect, which is never followed.",
)
_NOT_JSON = Text("社交服务的回复不是一个 JSON 对象。", "The social service's reply is not one JSON object.")
_UNEXPECTED = Text(
    "社交服务的回复里 {name} 缺失或不对。", "In the social service's reply, {name} is missing or wrong."
)
_HOLDS_KEY = Text(
    "社交服务的回复里含有你的密钥，已丢弃。",
    "The social service's reply held your key, so it was thrown away.",
)
_LARGE_RESULT = Text(
    f"社交服务的结果超过 {LARGEST_RESULT // 2**10} KiB 或 {DEEPEST_RESULT} 层。",
    f"The social service's result is over {LARGEST_RESULT // 2**10} KiB or {DEEPEST_RESULT} levels.",
)
_FOREIGN_AUDIO = Text(
    "音频的网址既不在 base_url 下，也不在 download_origins 里，所以没有下载。",
    "The audio's address is neither under base_url nor in download_origins, so it was not fetched.",
)
_NO_DOWNLOAD = Text("音频没能下载下来。", "The audio could not be downloaded.")
_LARGE_DOWNLOAD = Text("音频超过 {size} MiB。", "The audio is over {size} MiB.")


@frozen
class Provider:
    world: World
    settings: ServiceSettings

    async def check_reach(self) -> None:
        """Comes before `ask`, and before a write is marked as leaving."""
        await addresses.check_reach(
            self.world, self.settings.base_url, allow_remote=self.settings.allow_remote
        )

    async def ask(self, path: str, body: Mapping[str, object] | None = None) -> Fields:
        key = self.settings.api_key
        headers = {"Accept": "application/json", **({"Authorization": f"Bearer {key}"} if key else {})}
        posted = None if body is None else {"protocol": PROTOCOL, **body}
        try:
            fetched = await self._fetch(self.settings.base_url + path, headers, LARGEST_REPLY, posted)
        except NoConnection as failure:
            raise Declined(failure.text) from None
        _check_status(fetched.status)
        try:
            reply = await self.world.blocking(partial(parsed, fetched.body))
        except Changed:
            reply = None
        if not isinstance(reply, dict):
            raise Trouble(_NOT_JSON)
        return Fields(reply)

    async def download(self, url: str, origins: tuple[str, ...], max_bytes: int) -> bytes:
        """Without the key, even from the service itself."""
        self._check_for_key(url)
        if not any(addresses.is_under(url, one) for one in (self.settings.base_url, *origins)):
            raise Trouble(_FOREIGN_AUDIO)
        await addresses.check_reach(self.world, url, allow_remote=self.settings.allow_remote)
        try:
            fetched = await self._fetch(url, {}, max_bytes)
        except Refusal as refusal:
            why = _LARGE_DOWNLOAD if refusal.cause is Cause.TOO_LARGE else _NO_DOWNLOAD
            raise Trouble(why.fill(size=max_bytes // 2**20)) from None
        _check_status(fetched.status)
        return fetched.body

    def id_in(self, reply: Fields, name: str) -> str:
        if not is_id(found := reply.raw(name)):
            raise unexpected(name)
        self._check_for_key(found)
        return found

    def result_in(self, reply: Fields) -> object:
        result = reply.raw("result")
        if _is_too_deep(result):
            raise Trouble(_LARGE_RESULT)
        try:
            written = json.dumps(result, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
        except ValueError:
            raise unexpected("result") from None
        if len(written.encode(errors="replace")) > LARGEST_RESULT:
            raise Trouble(_LARGE_RESULT)
        self._check_for_key(written)
        return result

    def _check_for_key(self, text: str) -> None:
        # JSON spells a quote or a backslash in the key differently.
        if (key := self.settings.api_key) and (key in text or json.dumps(key)[1:-1] in text):
            raise Trouble(_HOLDS_KEY)

    async def _fetch(self, url: str, headers: Mapping[str, str], most: int, body: object = None) -> Fetched:
        # `addresses` has ruled on it, and private is what it prefers.
        return await fetch(
            self.world,
            url,
            headers,
            trusted=lambda _: True,
            redirects=False,
            max_bytes=most,
            body=body,
            timeout_s=TIMEOUT_S,
        )


def is_id(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and bool(value.strip()) and len(value) <= LONGEST_ID and value.isprintable()


def expect(reply: Fields, name: str, *values: str) -> str:
    if (found := reply.text(name)) not in values:
        raise unexpected(name)
    return found


def unexpected(name: str) -> Trouble:
    return Trouble(_UNEXPECTED.fill(name=name))


def _check_status(status: int) -> None:
    if status in (401, 403):
        raise Declined(_BAD_KEY.fill(status=status), Hindrance.LOGIN_REQUIRED)
    if 400 <= status < 500:
        hindrance = Hindrance.RATE_LIMITED if status == 429 else Hindrance.FAILED
        raise Declined(_STATUS.fill(status=status), hindrance)
    if not 200 <= status < 300:
        raise Trouble(_REDIRECT if 300 <= status < 400 else _STATUS.fill(status=status))


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(DEEPEST_RESULT + 1):
        holders = (one for one in level if isinstance(one, dict | list))
        level = [part for one in holders for part in (one.values() if isinstance(one, dict) else one)]
    return bool(level)
