"""Logging in, by QR code or with a pasted cookie. Either counts only once Bilibili names the account."""

from attrs import frozen

from actors.contracts.source import Changed, Login, QrCode, QrState, Trouble
from actors.sources.json_fields import required
from actors.sources.platforms.bilibili import cookies
from actors.sources.platforms.bilibili.answers import NOT_LOGGED_IN
from actors.sources.platforms.bilibili.api import NAV, Api
from storage.records import clean_text
from storage.secrets import Secret
from storage.wording import Refusal, Text

_QR_CONFIRMED = 0
_QR_STATES = {86101: QrState.WAITING, 86090: QrState.SCANNED, 86038: QrState.EXPIRED}


@frozen
class Owner:
    mid: int
    name: str


async def owner_of(api: Api, cookie: Secret) -> Owner | None:
    """None if the cookie logs nobody in."""
    answer = await api.call(NAV, {}, login=cookie)
    if answer.code == NOT_LOGGED_IN or answer.fields().raw("isLogin") is False:
        return None
    account = answer.fields()
    return Owner(required(account.count("mid")), required(clean_text(account.text("uname"), 100)))


async def verify_cookie(api: Api, pasted: Secret) -> Login:
    cookie = cookies.from_pasted(pasted)
    if cookie is None:
        raise Refusal(
            Text(
                "这段 Cookie 格式不对，请粘贴完整的 Cookie 或其中 SESSDATA 的值。",
                "That cookie is malformed. Paste the whole Cookie header, or the value of SESSDATA.",
            )
        )
    owner = await owner_of(api, cookie)
    if owner is None:
        raise Refusal(
            Text(
                "这段 Cookie 已过期，请在浏览器里重新登录哔哩哔哩后再复制一次。",
                "That cookie has expired. Log in to Bilibili in your browser, then copy it again.",
            )
        )
    return Login(cookie, owner.name, str(owner.mid))


async def start_qr(api: Api) -> QrCode:
    code = (await api.call_passport("/x/passport-login/web/qrcode/generate", {})).fields()
    return QrCode(required(code.text("qrcode_key")), required(code.text("url")))


async def poll_qr(api: Api, key: str) -> QrState | Login:
    parameters = {"qrcode_key": clean_text(key, 200)}
    answer = await api.call_passport("/x/passport-login/web/qrcode/poll", parameters)
    state = answer.fields().count("code")
    if state in _QR_STATES:
        return _QR_STATES[state]
    if state != _QR_CONFIRMED:
        raise Changed
    # Bilibili has handed the cookies over in each of these three ways.
    address = answer.fields().text("url")
    cookie = (
        cookies.from_pairs(answer.cookies)
        or cookies.from_pairs(address.partition("?")[2].split("&"))
        or cookies.from_pairs(await api.redeem_ticket(address))
    )
    if cookie and (owner := await owner_of(api, cookie)):
        return Login(cookie, owner.name, str(owner.mid))
    raise Trouble(
        Text(
            "扫码已确认，但哔哩哔哩没有给出可用的登录信息，请重新扫码或改为粘贴 Cookie。",
            "The scan was confirmed, but Bilibili gave no working login. Scan again, or paste a cookie.",
        )
    )
