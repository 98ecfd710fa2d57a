"""Changes to the user's account: a private folder, watch-later, comments and messages."""

import json
import uuid
from collections.abc import Mapping, Sequence

from attrs import frozen

from actors.contracts.source import Access, LoggedOut
from actors.contracts.writing import Declined, Leaving, Needs
from actors.sources.json_fields import Fields, required
from actors.sources.native_save import OUR_FOLDER
from actors.sources.platforms.bilibili import cookies, finding_writes
from actors.sources.platforms.bilibili.answers import LOG_IN_AGAIN, Answer
from actors.sources.platforms.bilibili.api import API, MESSAGES, Api
from actors.sources.platforms.bilibili.finding_writes import NEW_FOLDER, Session
from actors.sources.platforms.bilibili.identity import aid_of
from actors.sources.platforms.bilibili.login import owner_of
from actors.sources.platforms.bilibili.write_codes import check_accepted
from storage.wording import Text
from storage.writes import Account, Hindrance, Intent

ACTIONS = {
    "favorite": Text("加入私密收藏夹", "Add to a private folder"),
    "watch_later": Text("加入稍后再看", "Add to watch-later"),
    "comment": Text("发表评论", "Post comments"),
    "reply": Text("回复评论", "Reply to comments"),
    "message": Text("发私信", "Send messages"),
    "share": Text("私信分享视频", "Send video links"),
}
LONGEST_COMMENT = 1000
LONGEST_MESSAGE_BYTES = 2000
# A new folder may take a moment to be listed.
LISTED_WITHIN_S = 600.0

_ALREADY_THERE = 11201
_NO_CSRF = Text(
    "这段 Cookie 缺少 bili_jct，只能读不能写。请扫码登录，或粘贴完整的 Cookie。",
    "This cookie lacks bili_jct, so it can only read. Log in by QR code, or paste the whole cookie.",
)
_OTHER_ACCOUNT = Text(
    "保存的 Cookie 现在属于另一个账号，请重新登录。",
    "The stored cookie is now another account's. Log in again.",
)
_NO_FOLDER = Text(f"需要先建好收藏夹“{OUR_FOLDER}”。", f"The folder “{OUR_FOLDER}” has to be made first.")
_NOT_A_VIDEO = Text("哔哩哔哩上只有视频可以这样操作。", "On Bilibili, that works for videos only.")
_LONG_COMMENT = Text(
    f"评论最多 {LONGEST_COMMENT} 个字。", f"A comment has at most {LONGEST_COMMENT} characters."
)
_LONG_MESSAGE = Text("私信太长了，最多约 650 个汉字。", "That message is too long: about 1,980 letters fit.")
_NO_ONE = Text(
    "收信人需要是哔哩哔哩的 UID（一串数字）。", "The recipient must be a Bilibili UID, which is a number."
)


@frozen
class _Made:
    mid: str
    folder: str
    at_s: float


class BilibiliWriter:
    def __init__(self, access: Access, api: Api) -> None:
        self._access, self._api = access, api
        self._made: _Made | None = None

    async def send(self, account: Account, intent: Intent, leaving: Leaving) -> str:
        session = await self._session(account)
        if not (csrf := cookies.value_in(session.cookie, "bili_jct")):
            raise Declined(_NO_CSRF, Hindrance.LOGIN_REQUIRED)

        async def submit(path: str, form: Mapping[str, str], site: str = API) -> Answer:
            answer = await self._api.submit(path, {**form, "csrf": csrf}, session.cookie, leaving, site)
            if answer.code != _ALREADY_THERE:
                check_accepted(answer)
            return answer

        match intent.action:
            case "favorite" if intent.target == NEW_FOLDER:
                made = await submit("/x/v3/fav/folder/add", {"title": OUR_FOLDER, "privacy": "1"})
                self._made = _Made(account.id, required(made.fields().id("id")), self._access.world.now())
                return f"folder {self._made.folder}"
            case "favorite":
                form = {"rid": _aid(intent.target), "type": "2", "add_media_ids": await self._folder(session)}
                answer = await submit("/x/v3/fav/resource/deal", {**form, "del_media_ids": ""})
                return f"{'already in ' * bool(answer.code)}folder {form['add_media_ids']}"
            case "watch_later":
                await submit("/x/v2/history/toview/add", {"aid": _aid(intent.target)})
                return "watch-later"
            case "comment" | "reply":
                posted = await submit("/x/v2/reply/add", _comment_form(intent))
                return f"rpid {_number(posted.fields(), 'rpid_str')}"
            case _:
                form = {**self._message_form(account, intent), "csrf_token": csrf}
                sent = await submit("/web_im/v1/web_im/send_msg", form, MESSAGES)
                return f"msg_key {_number(sent.fields(), 'msg_key')}"

    async def look_for(self, account: Account, intent: Intent, since_s: float) -> Sequence[str]:
        return await finding_writes.receipts(await self._session(account), intent, since_s)

    async def _session(self, account: Account) -> Session:
        """Asked every time. With the network down, a write then fails here, and is not left unknown."""
        cookie = self._api.login
        if not cookie or (owner := await owner_of(self._api, cookie)) is None:
            raise LoggedOut(LOG_IN_AGAIN)
        if str(owner.mid) != account.id:
            raise Declined(_OTHER_ACCOUNT, Hindrance.LOGIN_REQUIRED)
        return Session(self._api, cookie, account.id)

    async def _folder(self, session: Session) -> str:
        if listed := await finding_writes.our_folder(session):
            return listed
        made, now_s = self._made, self._access.world.now()
        if made and made.mid == session.mid and 0 <= now_s - made.at_s < LISTED_WITHIN_S:
            return made.folder
        raise Needs(_NO_FOLDER, Intent("favorite", NEW_FOLDER, title=OUR_FOLDER))

    def _message_form(self, account: Account, intent: Intent) -> dict[str, str]:
        content, world = json.dumps({"content": intent.text}, ensure_ascii=False), self._access.world
        if not (intent.target.isascii() and intent.target.isdecimal()):
            raise Declined(_NO_ONE)
        if len(content.encode()) > LONGEST_MESSAGE_BYTES:
            raise Declined(_LONG_MESSAGE)
        message = {
            "sender_uid": account.id,
            "receiver_id": intent.target,
            "receiver_type": "1",
            "msg_type": "1",
            "msg_status": "0",
            "dev_id": str(uuid.UUID(world.new_id(), version=4)).upper(),
            "timestamp": str(int(world.now())),
            "new_face_version": "1",
            "content": content,
        }
        return {**{f"msg[{name}]": value for name, value in message.items()}, "mobi_app": "web", "build": "0"}


def _comment_form(intent: Intent) -> dict[str, str]:
    if len(intent.text) > LONGEST_COMMENT:
        raise Declined(_LONG_COMMENT)
    video, *thread = intent.target.split("/")
    form = {"type": "1", "oid": _aid(video), "message": intent.text, "plat": "1"}
    return form | dict(zip(("root", "parent"), thread, strict=False))


def _aid(video_id: str) -> str:
    if (aid := aid_of(video_id)) is None:
        raise Declined(_NOT_A_VIDEO, Hindrance.UNSUPPORTED)
    return str(aid)


def _number(data: Fields, name: str) -> str:
    """Zero is what a write that was silently dropped gets."""
    return required(data.id(name).lstrip("0"))
