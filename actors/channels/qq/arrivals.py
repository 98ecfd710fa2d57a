"""A bridge's event as an arrival, with what the sender typed kept apart from all that came with it."""

import re

from actors.channels.protocol import LONGEST_TEXT, MOST_MEDIA_BYTES, Arrival
from actors.channels.qq.enclosures import A_FACE, enclosures_of, inline_entries
from actors.channels.qq.segments import Segment, face_name, mention, name_of, segments_of, typed
from actors.contracts.platforms import web_url
from actors.sources.json_fields import Fields
from storage.inbox import Attachment
from storage.turns import Enclosed
from storage.wording import Language, Text

# One more than is taken, so that the owner is told of a text that is too long.
MOST_TEXT_CHARS = LONGEST_TEXT + 1
_ID = re.compile(r"[\w-]{1,64}", re.ASCII)
_PLAIN = re.compile(r"[\w{-][\w{}.+=|-]{0,511}", re.ASCII)
# QQ's own id for a bundle is base64, so it may hold slashes.
_BUNDLE = re.compile(r"[A-Za-z0-9+][A-Za-z0-9+/=]{63,127}")
_FETCHED = {
    "reply": (Enclosed.QUOTE, "id"),
    "forward": (Enclosed.FORWARD, "id"),
    "image": (Enclosed.IMAGE, "file"),
    "record": (Enclosed.VOICE, "file"),
}

NO_HANDLE = Text(
    "QQ 桥接程序没有给出这项内容的编号，所以无法读取；它给的网址和路径不会被打开。",
    "The QQ bridge gave no id for this, so it cannot be read; its addresses and paths are never opened.",
)
TOO_LARGE = Text("图片或语音超过了 {most} MB。", "The picture or recording is over {most} MB.").fill(
    most=MOST_MEDIA_BYTES // 2**20
)
_NOT_UNDERSTOOD = {
    "video": Text("我还看不懂视频。", "Videos are not understood."),
    "file": Text("我还看不懂文件。", "Files are not understood."),
    "card": Text("这张卡片里没有网页链接，我看不懂。", "A card with no link to a page is not understood."),
}


def id_in(fields: Fields, name: str) -> str:
    return fields.id(name) if _ID.fullmatch(fields.id(name)) else ""


def is_handle(kind: Enclosed, handle: str) -> bool:
    return bool(_PLAIN.fullmatch(handle) or (kind is Enclosed.FORWARD and _BUNDLE.fullmatch(handle)))


def arrival_of(event: Fields, language: Language) -> Arrival | None:
    """None for whatever is not a person's message to us."""
    us, number = id_in(event, "self_id"), id_in(event, "message_id")
    sender = id_in(event, "user_id") or id_in(event.part("sender"), "user_id")
    place = event.text("message_type")
    if event.text("post_type") != "message" or place not in ("private", "group"):
        return None
    if not number or sender in ("", us) or event.text("sub_type") == "anonymous" or event.raw("anonymous"):
        return None
    words, links, attachments, mentions_us = [], [], [], False
    for segment in segments_of(event.raw("message")):
        kind, data = segment
        if kind == "text":
            words.append(typed(data, MOST_TEXT_CHARS))
        elif kind == "at" and us and data.id("qq") == us:
            mentions_us = True
        elif kind == "at":
            words.append(mention(data))
        elif kind == "card" and (link := web_url(data.text("url"))):
            links.append(link)
        else:
            attachments += _attached(segment, language)
    text = "".join(words).strip()[:MOST_TEXT_CHARS]
    if not (mentions_us if place == "group" else text or links or attachments):
        return None
    return Arrival(
        # A bridge's ids are only 32 bits, and come round again.
        f"{sender}:{event.count('time') or 0}:{number}",
        sender,
        text,
        tuple(attachments),
        tuple(dict.fromkeys(links)),
        name_of(event.part("sender")),
        is_in_group=place == "group",
    )


def _attached(segment: Segment, language: Language) -> list[Attachment]:
    kind, data = segment
    if kind == "face":
        return [Attachment(Enclosed.FACE, text=face_name(data) or A_FACE.say(language))]
    if kind in _NOT_UNDERSTOOD:
        return [Attachment(Enclosed.FILE, problem=_NOT_UNDERSTOOD[kind])]
    if inline := enclosures_of(Enclosed.FORWARD, inline_entries([segment]), language):
        # One bundle stays one attachment, however many messages it holds.
        lines = (f"{one.author}: {one.text}" if one.author else one.text for one in inline)
        return [Attachment(Enclosed.FORWARD, text="\n".join(lines))]
    if kind not in _FETCHED:
        return []
    enclosed, key = _FETCHED[kind]
    if (data.count("file_size") or 0) > MOST_MEDIA_BYTES:
        return [Attachment(enclosed, problem=TOO_LARGE)]
    if not is_handle(enclosed, data.id(key)):
        return [Attachment(enclosed, problem=NO_HANDLE)]
    return [Attachment(enclosed, data.id(key))]
