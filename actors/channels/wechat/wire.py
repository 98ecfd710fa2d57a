"""One call to iLink: where it may go, what it carries, and how a refusal is told from an answer."""

import re
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version

import httpx

from actors.contracts.source import Changed, Trouble
from actors.contracts.surroundings import Surroundings
from actors.sources.fetching import fetch, origin
from actors.sources.json_fields import Fields, parsed
from storage.packing import encodable
from storage.wording import Text

WECHAT = Text("微信", "WeChat")
USUAL_ADDRESS = "https://ilinkai.weixin.qq.com"
TIMEOUT_S = 15.0
STALE_TOKEN, NOT_DELIVERED = -14, -2
FROM_BOT = 2

# The release of Tencent's own client whose wire format this follows.
_MAJOR, _MINOR, _PATCH = 2, 4, 9
_APP = {"iLink-App-Id": "bot", "iLink-App-ClientVersion": str(_MAJOR << 16 | _MINOR << 8 | _PATCH)}
_TENCENT = re.compile(r"([a-z0-9-]+\.)+qq\.com")


class Rejected(Trouble):
    """A plain no: an error number of iLink's, or a 4xx status. Its message is left out, as it may echo a token."""

    def __init__(self, number: int) -> None:
        super().__init__(
            Text(f"微信拒绝了请求（错误 {number}）。", f"WeChat refused the request (error {number}).")
        )
        self.number = number


class Outage(Trouble):
    """A status that says nothing of whether the call was carried out."""

    def __init__(self, status: int) -> None:
        super().__init__(
            Text(f"微信的服务器出错了（HTTP {status}）。", f"WeChat's server failed (HTTP {status}).")
        )


class Wire:
    def __init__(self, around: Surroundings) -> None:
        self._around = around

    @property
    def login_address(self) -> str:
        return self._configured or USUAL_ADDRESS

    def allowed(self, address: str) -> str:
        """The address in its plain form if it may be given our token, or else nothing."""
        try:
            url = httpx.URL(address)
            is_tencent = url.scheme == "https" and _TENCENT.fullmatch(url.host)
            is_configured = self._configured.startswith(f"{url.scheme}://") and (
                origin(address) == origin(self._configured)
            )
        except (httpx.InvalidURL, UnicodeError):
            return ""
        is_plain = not (url.userinfo or "?" in address or "#" in address)
        return str(url).rstrip("/") if is_plain and (is_tencent or is_configured) else ""

    async def call(
        self,
        address: str,
        path: str,
        body: Mapping[str, object] | None = None,
        *,
        token: str = "",
        timeout_s: float = TIMEOUT_S,
    ) -> Fields:
        """A GET, unless there is a body."""
        world, headers = self._around.world, dict(_APP)
        if body is not None:
            uin = b64encode(str(world.random.getrandbits(32)).encode()).decode()
            headers |= {"AuthorizationType": "ilink_bot_token", "X-WECHAT-UIN": uin}
            if token:
                headers["Authorization"] = f"Bearer {token}"
                body = {**body, "base_info": _base_info()}
        fetched = await fetch(
            world,
            f"{address}/ilink/bot/{path}",
            headers,
            trusted=lambda place: bool(self._configured) and place == origin(self._configured),
            redirects=False,
            body=body,
            timeout_s=timeout_s,
        )
        if fetched.status != 200:
            is_refusal = 400 <= fetched.status < 500 and fetched.status != 408
            raise Rejected(fetched.status) if is_refusal else Outage(fetched.status)
        return _answer(fetched.body)

    @property
    def _configured(self) -> str:
        return self._around.settings.value.channels.wechat.base_url.rstrip("/")


def id_in(fields: Fields, name: str) -> str:
    """Zero is how iLink spells a number that was never set."""
    return "" if fields.id(name) == "0" else encodable(fields.id(name))


def _answer(body: bytes) -> Fields:
    try:
        # A bad byte in one message must not cost the others.
        value = parsed(body.decode(errors="replace"))
    except Changed:
        value = None
    answer = Fields(value)
    codes = [answer.id(name) for name in ("ret", "errcode") if answer.raw(name) is not None]
    if not isinstance(value, dict) or not all(re.fullmatch("-?[0-9]{1,10}", code) for code in codes):
        raise Changed(WECHAT)
    if numbers := [number for number in map(int, codes) if number]:
        raise Rejected(STALE_TOKEN if STALE_TOKEN in numbers else numbers[0])
    return answer


@cache
def _base_info() -> dict[str, str]:
    return {
        "channel_version": f"{_MAJOR}.{_MINOR}.{_PATCH}",
        "bot_agent": f"OpenBiliClaw/{version('openbiliclaw')}",
    }
