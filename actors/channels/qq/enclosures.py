"""Other people's words, out of a quoted message or a forwarded bundle. Media leave only a placeholder."""

from collections.abc import Iterator

from actors.channels.qq.segments import Segment, face_name, mention, name_of, segments_of, typed
from actors.sources.json_fields import Fields
from storage.records import clean_text
from storage.turns import Enclosed, Enclosure
from storage.wording import Language, Text

MOST_ENTRIES = 50
MOST_DEPTH = 3
MOST_CHARS = 8_000

A_FACE = Text("表情", "sticker")
_LEFT_OUT = Text("[其余内容已省略]", "[the rest is left out]")
_PLACEHOLDERS = {
    "face": A_FACE,
    "image": Text("图片", "picture"),
    "record": Text("语音", "voice message"),
    "video": Text("视频", "video"),
    "file": Text("文件", "file"),
    "card": Text("卡片", "card"),
    "forward": Text("聊天记录", "forwarded messages"),
}


def enclosures_of(kind: Enclosed, entries: list[Fields], language: Language) -> list[Enclosure]:
    found: list[Enclosure] = []
    room = MOST_CHARS
    for count, (author, segments) in enumerate(_flattened(entries, 1)):
        text = "".join(_words(segment, language) for segment in segments).strip()
        if text and room and count < MOST_ENTRIES:
            found.append(Enclosure(kind, text[:room], author))
        room -= len(text)
        if room < 0 or count == MOST_ENTRIES:
            return [*found, Enclosure(kind, _LEFT_OUT.say(language))]
    return found


def _flattened(entries: list[Fields], depth: int) -> Iterator[tuple[str, list[Segment]]]:
    for entry in entries:
        # The standard wraps each message in a node. NapCat gives it as it gives any other.
        body = entry.part("data") if entry.text("type") == "node" else entry
        segments = segments_of(body.raw("message") or body.raw("content"))
        yield name_of(body.part("sender")) or name_of(body), segments
        if depth < MOST_DEPTH:
            yield from _flattened(inline_entries(segments), depth + 1)


def inline_entries(segments: list[Segment]) -> list[Fields]:
    """The messages of the bundles among these that came with their content."""
    entries = []
    for kind, data in segments:
        if kind == "node":
            entries.append(data)
        elif kind == "forward":
            entries += data.parts("content")
    return entries


def _words(segment: Segment, language: Language) -> str:
    kind, data = segment
    if kind == "text":
        return typed(data, MOST_CHARS + 1)
    if kind == "at":
        return mention(data)
    if kind not in _PLACEHOLDERS:
        return ""
    detail = (
        face_name(data) if kind == "face" else clean_text(data.text("title"), 100) if kind == "card" else ""
    )
    return f"[{_PLACEHOLDERS[kind].say(language)}{detail and ': '}{detail}]"
