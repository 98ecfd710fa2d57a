"""A user's collection. Their name is enough for what is public, and a token adds what is private."""

import logging
import re

from attrs import evolve

from actors.contracts.platforms import split_web_url, under
from actors.contracts.source import Access, AccountPage, Login, Trouble
from actors.sources.json_fields import Fields, read_rows, required
from actors.sources.platforms.bangumi import subjects
from actors.sources.platforms.bangumi.api import Api, BadRequest, BadToken, Missing, Parameters
from actors.sources.platforms.bangumi.identity import HOSTS, NAME
from storage.records import Event, EventKind, Verdict, clean_text
from storage.secrets import Secret
from storage.wording import Refusal, Text

log = logging.getLogger(__name__)

COLLECTION = "collection"
PAGE_SIZE = 50

_WISHED, _DROPPED = 1, 5
_LOVED_FROM, _DISLIKED_UP_TO = 8, 4
_USER_NAME = r"[A-Za-z0-9_]{1,32}"
_TOKEN = r"[A-Za-z0-9_.~+/=-]{33,500}"
_MALFORMED = Text(
    "请粘贴 Bangumi 用户名（主页链接的最后一段，不是昵称）、主页链接或访问令牌。",
    "Paste a Bangumi user name (the end of your profile's link, not your nickname), that link, or an access token.",
)
_NO_SUCH_USER = Text(
    "Bangumi 上没有这个用户。用户名是主页链接的最后一段，不是昵称。",
    "Bangumi has no such user. The user name is the end of your profile's link, not your nickname.",
)
_TOKEN_REFUSED = Text(
    "Bangumi 不接受这个访问令牌，它可能已过期。请重新生成一个，或改填用户名。",
    "Bangumi does not accept that access token; it may have expired. Make a new one, or give your user name.",
)


class Account:
    """The login that is kept is the user's name, and after a space their token if they gave one."""

    def __init__(self, access: Access, api: Api) -> None:
        self._access = access
        self._api = api
        self._refused_token: Secret | None = None

    async def verify(self, pasted: Secret) -> Login:
        text = _unwrapped(pasted.value)
        token = Secret(text) if re.fullmatch(_TOKEN, text) else None
        if not (token or re.fullmatch(_USER_NAME, text)):
            raise Refusal(_MALFORMED)
        try:
            user = Fields(await self._api.get("/v0/me" if token else f"/v0/users/{text}", {}, token))
        except BadToken:
            raise Refusal(_TOKEN_REFUSED) from None
        except Missing:
            raise Refusal(_NO_SUCH_USER) from None
        name = required(re.fullmatch(_USER_NAME, user.text("username")))[0]
        return Login(
            Secret(f"{name} {text}" if token else name), clean_text(user.text("nickname"), 100) or name
        )

    async def read(self, cursor: str) -> AccountPage:
        name, token = self._login()
        offset = int(cursor) if re.fullmatch(r"[0-9]{1,7}", cursor) else 0
        if token and token != self._refused_token:
            try:
                return await self._page(name, offset, token)
            except BadToken:
                log.warning("Bangumi no longer accepts the token, so only public entries are read")
                self._refused_token = token
        page = await self._page(name, offset, None)
        return evolve(page, is_cut_short=token is not None and page.next_cursor is None)

    async def _page(self, name: str, offset: int, token: Secret | None) -> AccountPage:
        parameters: Parameters = {"limit": PAGE_SIZE, "offset": offset}
        try:
            page = Fields(await self._api.get(f"/v0/users/{name}/collections", parameters, token))
        except Missing:
            raise Trouble(_NO_SUCH_USER) from None
        except BadRequest:
            if not offset:
                raise
            # The list has shrunk since the cursor was given out.
            return await self._page(name, 0, token)
        rows = page.rows("data")
        more = bool(rows) and offset + len(rows) < required(page.count("total"))
        return AccountPage(read_rows(rows, _event), str(offset + len(rows)) if more else None)

    def _login(self) -> tuple[str, Secret | None]:
        # Checked again, because the file that it is kept in can be edited.
        kept = re.fullmatch(
            f"({_USER_NAME})(?: ({_TOKEN}))?", self._access.login.value if self._access.login else ""
        )
        if kept is None:
            raise Refusal(Text("请先连接你的 Bangumi 账号。", "Connect your Bangumi account first."))
        return kept[1], Secret(kept[2]) if kept[2] else None


def _unwrapped(pasted: str) -> str:
    text = re.sub(r"(?i)^(?:bearer\s+|@)", "", pasted.strip().strip("\"'"))
    link = split_web_url(text if "://" in text else f"https://{text}")
    if link and under(link.hostname, HOSTS):
        profile = re.match(rf"/(?:user|\w+/list)/({_USER_NAME})(?:/|$)", link.path)
        return profile[1] if profile else ""
    return text


def _event(row: Fields) -> Event:
    """It has no time: the site says that `updated_at` is not when it was collected, and not to rely on it."""
    item = evolve(subjects.item(row.part("subject")), from_source=False)
    kind, verdict = _meaning(required(row.count("type")), row.count("rate") or 0)
    return Event(
        f"{NAME}:{verdict or kind}:{item.identity.content_id}", kind, NAME, None, item, verdict=verdict
    )


def _meaning(state: int, score: int) -> tuple[EventKind, Verdict | None]:
    """A score, from 1 to 10, says more than the shelf that it is on."""
    if score >= _LOVED_FROM:
        return EventKind.LIKE, None
    if 0 < score <= _DISLIKED_UP_TO:
        return EventKind.FEEDBACK, Verdict.DISLIKE
    if state == _DROPPED:
        return EventKind.FEEDBACK, Verdict.DISMISS
    return EventKind.FAVORITE if state == _WISHED else EventKind.VIEW, None
