"""Logging in by QR code. Whoever shows the code drives the polling."""

from enum import StrEnum
from urllib.parse import urlencode

import trio
from attrs import Factory, define, evolve, field, frozen

from actors.channels.wechat.credentials import Bot, Credentials
from actors.channels.wechat.wire import WECHAT, Outage, Wire, id_in
from actors.contracts.source import Changed, Trouble
from actors.contracts.world import World
from actors.sources.fetching import Unreachable
from actors.sources.json_fields import Fields
from storage.packing import encodable
from storage.wording import Cause, Refusal, Text

POLL_S = 9.0
PAUSE_S = 1.0
SAVE_S = 2.0
CODE_LIFE_S = 8 * 60.0
MOST_ATTEMPTS = 4

_UNKNOWN_TICKET = Text(
    "找不到这次微信登录，请重新获取二维码。", "That WeChat login is not under way. Ask for a new QR code."
)
_FOREIGN_ADDRESS = Text(
    "登录已中止：微信给出的地址不是 qq.com 下的 https 地址。",
    "The login was stopped: WeChat named an address that is not https under qq.com.",
)
_BOUND_ELSEWHERE = Text(
    "微信说这个账号已经绑定过，但这里没有它的登录信息。请先在微信里解除绑定，再重新扫码。",
    "WeChat says that this account is already bound, but its login is not kept here. "
    "Disconnect the bot in WeChat, then scan again.",
)


class LoginState(StrEnum):
    WAITING = "waiting"
    SCANNED = "scanned"
    NEEDS_CODE = "needs_code"
    WRONG_CODE = "wrong_code"
    EXPIRED = "expired"
    DONE = "done"


@frozen
class QrCode:
    ticket: str
    # To be drawn as a QR code.
    url: str = field(repr=False)


@define(repr=False)
class _Attempt:
    qrcode: str
    issuer: str
    address: str
    ends_s: float
    state: LoginState = LoginState.WAITING
    # Sent with every call until WeChat has judged it.
    verify_code: str = ""
    next_call_s: float = 0.0
    # WeChat may say this only once, so it is held until it has been saved.
    confirmed: Bot | None = None
    turn: trio.Lock = Factory(trio.Lock)

    @property
    def is_open(self) -> bool:
        return not self.confirmed and self.state is not LoginState.EXPIRED


class Login:
    def __init__(self, world: World, wire: Wire, credentials: Credentials) -> None:
        self._world = world
        self._wire = wire
        self._credentials = credentials
        self._attempts: dict[str, _Attempt] = {}

    @property
    def is_logged_in(self) -> bool:
        """False too once WeChat has said that the login expired."""
        return self._credentials.usable is not None

    async def start(self) -> QrCode:
        address, bot = self._wire.login_address, self._credentials.usable
        held = {"local_token_list": [bot.token] if bot else []}
        answer = await self._wire.call(address, "get_bot_qrcode?bot_type=3", held)
        qrcode, url = id_in(answer, "qrcode"), encodable(answer.text("qrcode_img_content"))
        if not (qrcode and url):
            raise Changed(WECHAT)
        ticket = self._world.new_id()
        self._attempts[ticket] = _Attempt(qrcode, address, address, self._world.now() + CODE_LIFE_S)
        if len(self._attempts) > MOST_ATTEMPTS:
            del self._attempts[next(iter(self._attempts))]
        return QrCode(ticket, url)

    async def poll(self, ticket: str, verify_code: str = "") -> LoginState:
        """With no news, the state stays as it was. `EXPIRED` and `DONE` are final."""
        if not (attempt := self._attempts.get(ticket)):
            raise Refusal(_UNKNOWN_TICKET, Cause.MISSING)
        with trio.move_on_after(POLL_S):
            async with attempt.turn:
                if attempt.is_open:
                    await self._ask(attempt, encodable(verify_code).strip())
        if ticket not in self._attempts:
            # The user logged out meanwhile.
            return LoginState.EXPIRED
        if attempt.confirmed and attempt.state is not LoginState.DONE:
            # New settings can be held back for minutes, and a later poll will find them in force.
            with trio.move_on_after(SAVE_S):
                if self._credentials.stored != attempt.confirmed:
                    await self._credentials.keep(attempt.confirmed)
                attempt.state = LoginState.DONE
        return attempt.state

    async def log_out(self) -> None:
        """iLink has no call that revokes a token, so this only forgets it."""
        self._attempts.clear()
        await self._credentials.keep(None)

    async def _ask(self, attempt: _Attempt, verify_code: str) -> None:
        if self._world.now() >= attempt.ends_s or attempt.issuer != self._wire.login_address:
            attempt.state = LoginState.EXPIRED
            return
        if verify_code:
            attempt.verify_code, attempt.state = verify_code, LoginState.SCANNED
        query = {"qrcode": attempt.qrcode}
        if attempt.verify_code:
            query["verify_code"] = attempt.verify_code
        await trio.sleep_until(attempt.next_call_s)
        try:
            answer = await self._wire.call(attempt.address, f"get_qrcode_status?{urlencode(query)}")
        except (Unreachable, Outage):
            return
        finally:
            attempt.next_call_s = trio.current_time() + PAUSE_S
        self._follow(attempt, answer)

    def _follow(self, attempt: _Attempt, answer: Fields) -> None:
        match answer.text("status"):
            case "scaned" | "scanned":
                attempt.state, attempt.verify_code = LoginState.SCANNED, ""
            case "scaned_but_redirect":
                if host := answer.text("redirect_host"):
                    attempt.address = self._allowed(f"https://{host}")
                attempt.state = LoginState.SCANNED
            case "need_verifycode":
                attempt.state = LoginState.WRONG_CODE if attempt.verify_code else LoginState.NEEDS_CODE
                attempt.verify_code = ""
            case "expired" | "verify_code_blocked":
                attempt.state = LoginState.EXPIRED
            case "binded_redirect":
                if not (bot := self._credentials.stored):
                    raise Refusal(_BOUND_ELSEWHERE, Cause.CONFLICT)
                attempt.state = LoginState.SCANNED
                attempt.confirmed = self._credentials.usable or evolve(bot, scanned_s=self._world.now())
            case "confirmed":
                base_url = self._allowed(answer.text("baseurl") or attempt.address)
                bot_id, token = id_in(answer, "ilink_bot_id"), answer.text("bot_token")
                bot = Bot(bot_id, token, base_url, attempt.issuer, self._world.now())
                if not bot.is_whole:
                    raise Changed(WECHAT)
                attempt.state, attempt.confirmed = LoginState.SCANNED, bot

    def _allowed(self, address: str) -> str:
        if allowed := self._wire.allowed(address):
            return allowed
        raise Trouble(_FOREIGN_ADDRESS)
