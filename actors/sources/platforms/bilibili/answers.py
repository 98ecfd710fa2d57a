"""The envelope around every answer, and what its statuses and codes mean."""

from attrs import field, frozen

from actors.contracts.source import Changed, Fetched, Trouble
from actors.sources.guarded import RiskControl
from actors.sources.json_fields import Fields, parsed
from actors.sources.platforms.bilibili.identity import LABEL
from actors.sources.retry_after import retry_after_s
from actors.sources.visits import failed, too_fast
from storage.wording import Text

NOT_LOGGED_IN = -101
# Forbidden, deleted, hidden, in review, or visible to its uploader alone.
UNAVAILABLE = (-403, -404, 62002, 62004, 62012)
CHALLENGE_COOL_DOWN_S = 600
LOG_IN_AGAIN = Text(
    "哔哩哔哩的登录已失效，请重新登录。", "Your Bilibili login has expired. Please log in again."
)

SUSPENDED = Text("这个哔哩哔哩账号已被封停。", "This Bilibili account is suspended.")

_RISK_CHECK_FAILED = -352
_BANNED = -102
_ADDRESS_BLOCKED = Text(
    "哔哩哔哩暂时拦截了来自这个网络的请求。", "Bilibili is blocking requests from this network for now."
)
_CHALLENGED = Text("哔哩哔哩的风控要求人机验证。", "Bilibili's risk control is asking for a captcha.")


@frozen
class Answer:
    code: int
    body: Fields = field(repr=False)
    # The `name=value` of each cookie that it set.
    cookies: list[str] = field(repr=False)

    @property
    def challenged(self) -> bool:
        """Risk control wants a captcha. It may say so with code 0, which must not pass for no results."""
        data = self.body.raw("data")
        only_voucher = isinstance(data, dict) and data.keys() == {"v_voucher"}
        return self.code == _RISK_CHECK_FAILED or only_voucher

    def data(self) -> object:
        """What a successful answer holds."""
        if self.code == _BANNED:
            raise Trouble(SUSPENDED)
        if self.code != 0:
            raise Trouble(
                Text(
                    f"哔哩哔哩没有完成请求（错误码 {self.code}）。",
                    f"Bilibili did not carry out the request (code {self.code}).",
                )
            )
        if "data" not in self.body:
            raise Changed
        return self.body.raw("data")

    def fields(self) -> Fields:
        return Fields(self.data())


def read_answer(fetched: Fetched, now_s: float) -> Answer:
    check_not_blocked(fetched.status, fetched, now_s)
    if fetched.status != 200:
        raise failed(LABEL, f"HTTP {fetched.status}")
    body = Fields(parsed(fetched.body))
    code = body.raw("code")
    if type(code) is not int:
        raise Changed
    check_not_blocked(code, fetched, now_s)
    return Answer(code, body, cookies_set(fetched))


def check_not_blocked(status_or_code: int, fetched: Fetched, now_s: float) -> None:
    if status_or_code in (412, -412):
        raise RiskControl(_ADDRESS_BLOCKED, cool_down_s=1800)
    if status_or_code in (429, -509, -799):
        raise too_fast(LABEL, retry_after_s(fetched, now_s, least_s=600))


def challenge() -> RiskControl:
    return RiskControl(_CHALLENGED, CHALLENGE_COOL_DOWN_S)


def cookies_set(fetched: Fetched) -> list[str]:
    return [header.partition(";")[0] for header in fetched.headers.get_list("set-cookie")]
