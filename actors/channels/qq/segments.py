"""The parts of a OneBot message, which come as an array or as a string of CQ codes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from actors.contracts.platforms import web_url
from actors.contracts.source import Changed
from actors.sources.json_fields import Fields, parsed
from storage.packing import encodable
from storage.records import clean_text

MOST_SEGMENTS = 200
_MOST_NAME_CHARS = 40
_MOST_CARD_CHARS = 50_000
# A bracket that someone typed is escaped, so even a code that was cut short is no text of theirs.
_PIECE = re.compile(r"\[CQ:(?P<code>[^\[\]]*)\]?|\[?[^\[]+|\[")
_ESCAPES = {"&#91;": "[", "&#93;": "]", "&#44;": ",", "&amp;": "&"}
# Most bridges give only the number of these.
_FACES = {
    "0": "惊讶", "1": "撇嘴", "2": "色", "3": "发呆", "4": "得意", "5": "流泪", "6": "害羞", "7": "闭嘴",
    "8": "睡", "9": "大哭", "10": "尴尬", "11": "发怒", "12": "调皮", "13": "呲牙", "14": "微笑", "15": "难过",
    "20": "偷笑", "21": "可爱", "32": "疑问", "66": "爱心", "67": "心碎", "76": "赞", "77": "踩", "78": "握手",
    "178": "斜眼笑", "179": "doge", "182": "笑哭",
}  # fmt: skip


class Segment(NamedTuple):
    kind: str
    data: Fields


def segments_of(message: object) -> list[Segment]:
    """Every sort of sticker comes out as a `face`, and both sorts of shared page as a `card`."""
    if isinstance(message, str):
        found = _decoded(message)
    else:
        parts = map(Fields, message if isinstance(message, list) else [message])
        found = (Segment(part.text("type"), part.part("data")) for part in parts)
    return [_unified(*segment) for segment in islice(found, MOST_SEGMENTS)]


def typed(data: Fields, most_chars: int) -> str:
    return encodable(data.text("text")[:most_chars])


def name_of(person: Fields) -> str:
    names = (person.id(key) for key in ("card", "nickname", "name", "user_id", "qq", "uin"))
    return next(filter(None, (clean_text(name, _MOST_NAME_CHARS) for name in names)), "")


def mention(data: Fields) -> str:
    return "@" + name_of(data).removeprefix("@")


def face_name(data: Fields) -> str:
    given = data.part("raw").text("faceText") or data.text("summary")
    return clean_text(given, _MOST_NAME_CHARS).strip("/[]") or _FACES.get(data.id("id"), "")


def _unified(kind: str, data: Fields) -> Segment:
    is_sticker = data.id("emoji_id") or "1" in (data.id("sub_type"), data.id("subType"))
    if kind in ("mface", "dice", "rps") or (kind == "image" and is_sticker):
        return Segment("face", data)
    if kind == "json":
        return _card(data.raw("data"))
    return Segment("card" if kind == "share" else kind, data)


def _card(card: object) -> Segment:
    if isinstance(card, str) and len(card) <= _MOST_CARD_CHARS:
        with suppress(Changed):
            card = parsed(card)
    meta = Fields(card).raw("meta")
    # The one entry is named after the card's layout.
    views = [Fields(view) for view in meta.values()] if isinstance(meta, dict) else []
    if views and Fields(card).text("app") == "com.tencent.multimsg":
        return Segment("forward", Fields({"id": views[0].text("resid")}))
    # Its other addresses are of previews, icons and audio.
    links = (web_url(view.text(key)) for view in views for key in ("qqdocurl", "jumpUrl"))
    return Segment(
        "card", Fields({"url": next(filter(None, links), ""), "title": Fields(card).text("prompt")})
    )


def _decoded(message: str) -> Iterator[Segment]:
    for piece in _PIECE.finditer(message):
        if piece["code"] is None:
            yield Segment("text", Fields({"text": _unescaped(piece[0])}))
        else:
            kind, *pairs = piece["code"].split(",")
            values = (pair.partition("=") for pair in pairs)
            yield Segment(kind, Fields({key: _unescaped(value) for key, _, value in values}))


def _unescaped(text: str) -> str:
    for escape, character in _ESCAPES.items():
        text = text.replace(escape, character)
    return text
