"""Looks in the user's account for a write whose answer never came."""

from collections.abc import AsyncIterator, Sequence

from attrs import field, frozen

from actors.sources.json_fields import Fields, leniently
from actors.sources.native_save import OUR_FOLDER
from actors.sources.platforms.bilibili import comments
from actors.sources.platforms.bilibili.api import API, MESSAGES, Api
from actors.sources.platforms.bilibili.identity import aid_of
from actors.sources.platforms.bilibili.wbi import Parameters
from actors.sources.platforms.bilibili.write_codes import check_accepted
from storage.forgetting.words import fold
from storage.secrets import Secret
from storage.writes import Intent

# The target of the write that makes that folder.
NEW_FOLDER = "new folder"
MOST_PAGES = 5


@frozen
class Session:
    api: Api
    cookie: Secret = field(repr=False)
    mid: str

    async def read(
        self, path: str, parameters: Parameters, *, signed: bool = False, site: str = API
    ) -> Fields:
        answer = await self.api.call(path, parameters, signed=signed, login=self.cookie, site=site)
        check_accepted(answer)
        return answer.fields()


async def our_folder(session: Session) -> str:
    folders = (await session.read("/x/v3/fav/folder/created/list-all", {"up_mid": session.mid})).parts("list")
    return next((folder.id("id") for folder in folders if folder.text("title") == OUR_FOLDER), "")


async def receipts(session: Session, intent: Intent, since_s: float) -> Sequence[str]:
    match intent.action:
        case "favorite":
            folder = await our_folder(session)
            is_there = folder and (
                intent.target == NEW_FOLDER or await _holds(session, folder, intent.target)
            )
            return [f"folder {folder}"] if is_there else []
        case "watch_later":
            waiting = (await session.read("/x/v2/history/toview", {})).parts("list")
            return ["watch-later" for video in waiting if video.text("bvid") == intent.target]
        case "comment" | "reply":
            return [
                f"rpid {row.id('rpid_str')}"
                async for row in _comments_under(session, intent.target)
                if row.part("member").id("mid") == session.mid
                and (row.time("ctime") or 0) >= since_s
                and _says(row.part("content").text("message"), intent)
            ]
        case _:
            parameters: Parameters = {"talker_id": intent.target, "session_type": 1, "size": 20}
            talk = await session.read("/svr_sync/v1/svr_sync/fetch_session_msgs", parameters, site=MESSAGES)
            return [
                f"msg_key {row.id('msg_key')}"
                for row in talk.parts("messages")
                if row.id("sender_uid") == session.mid
                and (row.time("timestamp") or 0) >= since_s
                and _says(_words_of(row), intent)
            ]


async def _holds(session: Session, folder: str, video_id: str) -> bool:
    for page in range(1, MOST_PAGES + 1):
        parameters: Parameters = {"media_id": folder, "pn": page, "ps": 20, "order": "mtime"}
        held = await session.read("/x/v3/fav/resource/list", parameters)
        if any(video.text("bvid") == video_id for video in held.parts("medias")):
            return True
        if not held.raw("has_more"):
            break
    return False


async def _comments_under(session: Session, target: str) -> AsyncIterator[Fields]:
    video, *thread = target.split("/")
    about: Parameters = {"type": 1, "oid": aid_of(video) or 0}
    if not thread:
        for row in (await session.read(comments.PATH, {**about, "mode": 2}, signed=True)).parts("replies"):
            yield row
        return
    # Replies come oldest first, so the end of the thread is read.
    parameters: Parameters = {**about, "root": thread[0], "ps": 20}
    first = await session.read("/x/v2/reply/reply", {**parameters, "pn": 1})
    last = -(-(first.part("page").count("count") or 0) // 20)
    pages = range(max(2, last - MOST_PAGES + 2), last + 1)
    for page in [first, *[await session.read("/x/v2/reply/reply", {**parameters, "pn": n}) for n in pages]]:
        for row in page.parts("replies"):
            yield row


def _says(shown: str, intent: Intent) -> bool:
    """The site puts “回复 @name :” before a reply to a reply."""
    before, found, after = fold(shown).rpartition(fold(intent.text))
    return (
        bool(found)
        and not after
        and (not before or (intent.action == "reply" and before.startswith("回复 @")))
    )


def _words_of(message: Fields) -> str:
    # Not every kind of message is JSON.
    return leniently(message.text("content")).text("content")
