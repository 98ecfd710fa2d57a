"""A video's comments: the hottest for discovery, and all of them a page at a time for the user."""

import base64
import json
import re
from collections.abc import Sequence

from attrs import evolve

from actors.contracts.source import Comment
from actors.contracts.videos import Coverage, Remark, RemarkPage
from actors.sources.json_fields import Fields, as_rows, read_rows, required
from actors.sources.platforms.bilibili.answers import UNAVAILABLE, Answer
from actors.sources.platforms.bilibili.api import Api
from actors.sources.platforms.bilibili.identity import aid_of, from_id
from actors.sources.platforms.bilibili.player import GONE
from actors.sources.platforms.bilibili.wbi import Parameters
from storage.records import Identity, clean_text
from storage.secrets import Secret
from storage.wording import Cause, Refusal, Text

PATH = "/x/v2/reply/wbi/main"
REPLY_PAGE = 20

_BAD_SIGNATURE = -403
_CLOSED = (12002, 12061)
_NO_SUCH_COMMENT = 12006
_NEWEST, _HOT = 2, 3
_NO_THREAD = Text("这个视频下没有这条评论。", "That video has no such comment.")
_BAD_CURSOR = Text("cursor 要原样使用上一页给出的值。", "The cursor must be one that an earlier page gave.")
_BARE_ID = re.compile(r"(?<![\w/=])(?:BV|av)\w+", re.ASCII | re.IGNORECASE)


async def hottest(api: Api, video: Identity) -> list[Comment]:
    if (aid := aid_of(video.content_id)) is None:
        return []
    answer = await _ask(api, {"type": 1, "oid": aid, "mode": _HOT}, None)
    if answer.code != _BAD_SIGNATURE and answer.code in (*_CLOSED, *UNAVAILABLE):
        return []
    data = answer.fields()
    rows = [*as_rows(data.raw("top_replies")), *data.rows("replies")]
    # A pinned comment may be among the others too.
    return list(dict.fromkeys(read_rows(rows, _comment)))


async def page(api: Api, video: Identity, cursor: str, *, newest: bool) -> RemarkPage:
    parameters: Parameters = {"type": 1, "oid": _aid(video), "mode": _NEWEST if newest else _HOT}
    if cursor:
        parameters = {**parameters, "pagination_str": json.dumps({"offset": _offset_in(cursor)})}
    if (data := _unless_closed(await _ask(api, parameters, api.login))) is None:
        return RemarkPage(Coverage.CLOSED)
    pinned = [evolve(one, is_pinned=True) for one in read_rows(as_rows(data.raw("top_replies")), _remark)]
    others = [one for one in read_rows(data.rows("replies"), _remark) if one.id not in {p.id for p in pinned}]
    remarks, end = (*(() if cursor else pinned), *others), data.part("cursor")
    offset = end.part("pagination_reply").text("next_offset") if others and not end.raw("is_end") else ""
    # The site's own is JSON, which no shell or model would pass back unharmed.
    following = base64.urlsafe_b64encode(offset.encode(errors="replace")).decode().rstrip("=")
    total = end.count("all_count") or 0
    return RemarkPage(_coverage(remarks, cursor, total), remarks, total, following)


async def replies(api: Api, video: Identity, thread: str, cursor: str) -> RemarkPage:
    if not re.fullmatch("[0-9]{1,20}", thread):
        raise Refusal(_NO_THREAD, Cause.MISSING)
    if not re.fullmatch("([1-9][0-9]{0,4})?", cursor):
        raise Refusal(_BAD_CURSOR)
    number = int(cursor or 1)
    parameters: Parameters = {"type": 1, "oid": _aid(video), "root": thread, "pn": number, "ps": REPLY_PAGE}
    answer = await api.call("/x/v2/reply/reply", parameters, login=api.login)
    if answer.code == _NO_SUCH_COMMENT:
        raise Refusal(_NO_THREAD, Cause.MISSING)
    if (data := _unless_closed(answer)) is None:
        return RemarkPage(Coverage.CLOSED)
    remarks, total = tuple(read_rows(data.rows("replies"), _remark)), data.part("page").count("count") or 0
    following = str(number + 1) if remarks and number * REPLY_PAGE < total else ""
    head = _remark(data.part("root")) if data.raw("root") else None
    return RemarkPage(_coverage(remarks, cursor, total), remarks, total, following, head)


async def _ask(api: Api, parameters: Parameters, login: Secret | None) -> Answer:
    answer = await api.call(PATH, parameters, signed=True, login=login)
    if answer.code != _BAD_SIGNATURE:
        return answer
    api.forget_key()
    return await api.call(PATH, parameters, signed=True, login=login)


def _unless_closed(answer: Answer) -> Fields | None:
    if answer.code != _BAD_SIGNATURE and answer.code in UNAVAILABLE:
        raise Refusal(GONE, Cause.MISSING)
    return None if answer.code in _CLOSED else answer.fields()


def _coverage(remarks: Sequence[Remark], cursor: str, total: int) -> Coverage:
    if remarks or cursor:
        return Coverage.FOUND
    return Coverage.NOT_READY if total else Coverage.NONE


def _aid(video: Identity) -> int:
    if (aid := aid_of(video.content_id)) is None:
        raise Refusal(GONE, Cause.MISSING)
    return aid


def _offset_in(cursor: str) -> str:
    try:
        return base64.b64decode(cursor + "=" * (-len(cursor) % 4), b"-_", validate=True).decode()
    except ValueError:
        raise Refusal(_BAD_CURSOR) from None


def _remark(row: Fields) -> Remark:
    own, member = required(row.id("rpid_str")), row.part("member")
    return Remark(
        own,
        row.id("root_str").lstrip("0") or own,
        clean_text(member.text("uname"), 100),
        member.id("mid"),
        clean_text(required(row.part("content").text("message")), 2000),
        row.count("like") or 0,
        row.count("rcount") or 0,
        row.time("ctime"),
    )


def _comment(row: Fields) -> Comment:
    content = row.part("content")

    def spelled_out(bare: re.Match[str]) -> str:
        # "av1" is more often a codec, so such an id counts only where the site made a link of it.
        is_link = bare[0][0] in "Bb" or bare[0] in content.part("jump_url")
        video = from_id(bare[0]) if is_link else None
        return f" {video.url} " if video else bare[0]

    text = clean_text(_BARE_ID.sub(spelled_out, required(content.text("message"))), 2000)
    return Comment(text, clean_text(row.part("member").text("uname"), 100), row.count("like") or 0)
