"""Catalogues: files of JSON Lines on this computer, one item a line, to recommend from without a network."""

import codecs
import io
import json
import math
import re
from collections.abc import Container, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from actors.contracts.platforms import web_url
from actors.contracts.source import Access, Browsed, Identifier, Source
from actors.sources.importers import times
from actors.sources.importers.contents import DAMAGED, opened, read_contents
from storage import subscriptions
from storage.decoding import decode
from storage.records import LARGEST_INTEGER, Candidate, Identity, Item, Subscription, clean_text
from storage.wording import Refusal, Text
from supervision.right_of_way import giving_way

NAME = "catalog"
MAX_INLINE_COVER = 20 * 1024
LINES_PER_PART = 1600
_PIECE_BYTES = 64 * 1024

_NOT_JSON = Text("不是有效的 JSON", "is not valid JSON")
_NOT_OBJECT = Text("不是 JSON 对象", "is not a JSON object")
_AN_ARRAY = Text("是 JSON 数组，而不是对象", "opens a JSON array, not an object")
_EMPTY = Text("文件是空的", "the file is empty")
_NO_TITLE = Text("没有 title", "has no title")
_NO_IDENTITY = Text("既没有 id，也没有 http(s) 的 url", "has neither an id nor an http(s) url")


@frozen
class _Line:
    identity: Identity
    fields: dict[str, Any]


class _Catalogue:
    """One reading of one file."""

    def __init__(self, subscription: Subscription, platforms: Identifier) -> None:
        self.subscription = subscription
        self._path = Path(subscription.address)
        self._platform = subscription.state.get("platform", "")
        self._platforms = platforms
        self._data, self._whole = b"", True
        self._unreadable: Text | None = None
        self._skipped = 0
        self._first_fault: tuple[int, Text] | None = None

    def load(self) -> int:
        """Returns about how many lines it has."""
        try:
            with opened(self._path, str(self._path)) as file:
                contents = read_contents(file, str(self._path))
            self._data, self._whole = _as_utf8(contents.data), contents.whole
        except Refusal as refusal:
            self._unreadable = refusal.text
        return self._data.count(b"\n")

    def lines(self, part: int = 0, parts: int = 1) -> Iterator[_Line]:
        # Split as bytes: `str.splitlines` also breaks at characters that JSON allows inside a string.
        lines = (line for some in io.BytesIO(self._data) for line in some.splitlines())
        for number, written in giving_way(islice(enumerate(lines, 1), part, None, parts)):
            if not written.strip():
                continue
            line = self._parse(written.decode(errors="ignore").lstrip("\ufeff"))
            if isinstance(line, _Line):
                yield line
                continue
            self._skipped += 1
            if not self._first_fault or number < self._first_fault[0]:
                self._first_fault = number, Text(f"第 {number} 行{line.zh}", f"line {number} {line.en}")

    def problem(self) -> Text | None:
        """What was wrong with the lines read so far."""
        if self._unreadable:
            return self._unreadable
        if not self._whole:
            return DAMAGED.fill(name=self._path.name)
        if self._first_fault is None:
            return None
        return Text(
            "{name} 中跳过了 {count} 行：{fault}。", "Skipped {count} {lines} of {name}: {fault}."
        ).fill(
            name=self._path.name,
            count=self._skipped,
            lines="line" if self._skipped == 1 else "lines",
            fault=self._first_fault[1],
        )

    def check(self) -> None:
        self.load()
        if self._unreadable:
            raise Refusal(self._unreadable)
        if next(self.lines(), None):
            return
        raise Refusal(
            Text(
                "{name} 里没有可用的条目：{fault}。每行应是一个 JSON 对象，含 title 以及 id 或 url。",
                "{name} has no usable item: {fault}. "
                "Each line of a catalogue is a JSON object with a title, and an id or a url.",
            ).fill(name=self._path.name, fault=self._first_fault[1] if self._first_fault else _EMPTY)
        )

    def _parse(self, written: str) -> _Line | Text:
        if written.lstrip().startswith("["):
            return _AN_ARRAY
        try:
            # Lines copied out of an array keep their commas.
            fields = json.loads(written.rstrip().removesuffix(","))
        except (ValueError, RecursionError):
            return _NOT_JSON
        if not isinstance(fields, dict):
            return _NOT_OBJECT
        identity = self._identify(fields)
        if identity is None:
            return _NO_IDENTITY
        return _Line(identity, fields) if clean_text(_text(fields.get("title")), 300) else _NO_TITLE

    def _identify(self, fields: dict[str, Any]) -> Identity | None:
        if (url := _text(fields.get("url"))) and (identity := self._platforms.identify(web_url(url))):
            return identity
        if not (content_id := clean_text(_text(fields.get("id")), 200)):
            return None
        platform = _text(fields.get("platform")) or self._platform
        return self._platforms.from_id(content_id, platform) or Identity(NAME, content_id, "")


def _as_utf8(data: bytes) -> bytes:
    """Checked in pieces: decoding a large file at once would stop every request meanwhile."""
    checker = codecs.getincrementaldecoder("utf-8")()
    try:
        for start in giving_way(range(0, len(data), _PIECE_BYTES)):
            checker.decode(data[start : start + _PIECE_BYTES])
    except UnicodeDecodeError:
        return decode(data).encode(errors="replace")
    return data.removeprefix(codecs.BOM_UTF8)


def _item(line: _Line) -> Item:
    fields, identity = line.fields, line.identity
    if content_type := clean_text(_text(fields.get("content_type")), 40):
        identity = evolve(identity, content_type=content_type.lower())
    published = _text(fields.get("published"))
    return Item(
        identity,
        title=_text(fields.get("title")),
        text=_text(fields.get("text")),
        tags=[_text(fields.get("category")), *_tags(fields.get("tags"))],
        author=_text(fields.get("author")),
        author_id=_text(fields.get("author_id")),
        cover_url=_cover(_text(fields.get("cover"))),
        published_s=times.from_unix(published)
        if re.match(r"\d{9}", published)
        else times.from_iso(published),
        duration_s=_count(fields.get("duration")),
        counters=_counters(fields.get("counters")),
        from_source=True,
    )


def _text(value: object) -> str:
    # An id, or a title such as 1984, is often written as a number.
    return str(value).strip() if type(value) in (str, int, float) else ""


def _tags(value: object) -> list[str]:
    return [_text(tag) for tag in value] if isinstance(value, list) else re.split("[,，]", _text(value))


def _count(value: object) -> int | None:
    if isinstance(value, str) and re.fullmatch(r"\s*\d{1,19}\s*", value, re.ASCII):
        value = int(value)
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= LARGEST_INTEGER:
        return int(value)
    return None


def _counters(value: object) -> dict[str, int]:
    written = value if isinstance(value, dict) else {}
    counts = {name: _count(count) for name, count in written.items() if name.isidentifier()}
    return {name: count for name, count in counts.items() if count is not None}


def _cover(address: str) -> str:
    if not address.startswith("data:image/"):
        return web_url(address) if address else ""
    fits = address.isprintable() and len(address.encode()) <= MAX_INLINE_COVER
    return address if fits else ""


def _locate(address: str) -> Path:
    try:
        return Path(address).expanduser().resolve()
    except (OSError, ValueError, RuntimeError) as error:
        raise Refusal(
            Text(f"{address!r} 不是有效的文件路径。", f"{address!r} is not a valid path to a file.")
        ) from error


class CatalogClient:
    """Reads the files afresh at every call, so an edit counts at once and nothing stays in memory."""

    def __init__(self, access: Access) -> None:
        self._access = access

    async def subscribe(self, address: str, platform: str) -> Subscription:
        known = self._access.platforms.canonical_name(platform) if platform else ""
        if known is None:
            raise Refusal(Text(f"没有名为 {platform} 的平台。", f"There is no platform called {platform}."))

        def check() -> Subscription:
            path = _locate(address)
            subscription = Subscription(NAME, str(path), title=path.name, state={"platform": known})
            _Catalogue(subscription, self._access.platforms).check()
            return subscription

        return await self._access.world.blocking(check, abandon_on_cancel=True)

    async def browse(self, fresh_since_s: float = 0.0) -> Browsed:
        catalogues, lines = await self._load()
        parts = max(1, math.ceil(lines / LINES_PER_PART))
        first, *later = (partial(self._read, catalogues, part, parts) for part in range(parts))
        return Browsed(await first(), later_parts=later)

    async def describe(self, identities: Sequence[Identity]) -> Sequence[Item]:
        keys = dict.fromkeys(identity.key for identity in identities)
        catalogues, _ = await self._load()
        found = {one.item.key: one.item for one in reversed(await self._read(catalogues, 0, 1, keys))}
        return [found[key] for key in keys if key in found]

    async def _load(self) -> tuple[list[_Catalogue], int]:
        added = await self._access.database.read(partial(subscriptions.load, source=NAME))
        catalogues = [_Catalogue(subscription, self._access.platforms) for subscription in added]
        lines = await self._access.world.blocking(
            lambda: sum(one.load() for one in catalogues), abandon_on_cancel=True
        )
        return catalogues, lines

    async def _read(
        self, catalogues: Sequence[_Catalogue], part: int, parts: int, only: Container[str] | None = None
    ) -> list[Candidate]:
        """A part takes lines from all over every file. Faults are noted on the subscription, and fail no call."""

        def read() -> list[Candidate]:
            return [
                Candidate(_item(line), NAME, None, catalogue.subscription.id)
                for catalogue in catalogues
                for line in catalogue.lines(part, parts)
                if only is None or line.identity.key in only
            ]

        candidates = await self._access.world.blocking(read, abandon_on_cancel=True)
        for catalogue in catalogues if part == parts - 1 else ():
            if (problem := catalogue.problem()) != catalogue.subscription.problem:
                noted = evolve(catalogue.subscription, problem=problem)
                await self._access.database.write(partial(subscriptions.update, subscription=noted))
        return candidates


SOURCE = Source(
    NAME,
    Text("本地目录", "Catalogue"),
    summary=Text(
        "从你电脑上的 JSON Lines 文件里挑选内容，无需联网。",
        "Picks from JSON Lines files on your computer, with no network needed.",
    ),
    aliases=("catalogue",),
    client=CatalogClient,
    subscribes_to_files=True,
)
