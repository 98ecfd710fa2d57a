"""Catalogues: files of JSON Lines on this computer, one item a line, to recommend from without a network."""

import codecs
import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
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
_PIECE_BYTES = 64 * 1024

_NOT_JSON = Text("不是有效的 JSON", "is not valid JSON")
_NOT_OBJECT = Text("不是 JSON 对象", "is not a JSON object")
_AN_ARRAY = Text("是 JSON 数组，而不是对象", "opens a JSON array, not an object")
_NO_TITLE = Text("没有 title", "has no title")
_NO_IDENTITY = Text("既没有 id，也没有 http(s) 的 url", "has neither an id nor an http(s) url")


@frozen
class _Line:
    identity: Identity
    fields: dict[str, Any]


class _Catalogue:
    """One pass over one file."""

    def __init__(self, subscription: Subscription, platforms: Identifier) -> None:
        self._path = Path(subscription.address)
        self._platform = subscription.state.get("platform", "")
        self._platforms = platforms
        self._whole = True
        self._skipped = 0
        self._first_fault: Text | None = None

    def lines(self) -> Iterator[_Line]:
        with opened(self._path, str(self._path)) as file:
            contents = read_contents(file, str(self._path))
        self._whole = contents.whole
        # Split as bytes: `str.splitlines` also breaks at characters that JSON allows inside a string.
        lines = (line for some in io.BytesIO(_as_utf8(contents.data)) for line in some.splitlines())
        for number, written in enumerate(giving_way(lines), 1):
            if not written.strip():
                continue
            line = self._parse(written.decode(errors="ignore").lstrip("\ufeff"))
            if isinstance(line, _Line):
                yield line
            else:
                self._skipped += 1
                self._first_fault = self._first_fault or Text(
                    f"第 {number} 行{line.zh}", f"line {number} {line.en}"
                )

    def problem(self) -> Text | None:
        """What was wrong with the lines read so far."""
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
            fault=self._first_fault,
        )

    def check(self) -> None:
        if next(self.lines(), None):
            return
        raise Refusal(
            Text(
                "{name} 里没有可用的条目：{fault}。每行应是一个 JSON 对象，含 title 以及 id 或 url。",
                "{name} has no usable item: {fault}. "
                "Each line of a catalogue is a JSON object with a title, and an id or a url.",
            ).fill(name=self._path.name, fault=self._first_fault or Text("文件是空的", "the file is empty"))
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
        candidates: list[Candidate] = []
        for subscription in await self._subscriptions():
            items = await self._items(subscription, lambda _identity: True)
            candidates += (Candidate(item, NAME, None, subscription.id) for item in items)
        return Browsed(candidates)

    async def describe(self, identities: Sequence[Identity]) -> Sequence[Item]:
        keys = dict.fromkeys(identity.key for identity in identities)
        found: dict[str, Item] = {}
        for subscription in await self._subscriptions():
            if len(found) < len(keys):
                for item in await self._items(subscription, lambda identity: identity.key in keys):
                    found.setdefault(item.key, item)
        return [found[key] for key in keys if key in found]

    async def _subscriptions(self) -> list[Subscription]:
        return await self._access.database.read(partial(subscriptions.load, source=NAME))

    async def _items(self, subscription: Subscription, wanted: Callable[[Identity], bool]) -> list[Item]:
        """A catalogue's faults are noted on its subscription, and never fail the call."""

        def read() -> tuple[list[Item], Text | None]:
            catalogue = _Catalogue(subscription, self._access.platforms)
            try:
                return [
                    _item(line) for line in catalogue.lines() if wanted(line.identity)
                ], catalogue.problem()
            except Refusal as refusal:
                return [], refusal.text

        items, problem = await self._access.world.blocking(read, abandon_on_cancel=True)
        if problem != subscription.problem:
            noted = evolve(subscription, problem=problem)
            await self._access.database.write(lambda db: subscriptions.update(db, noted))
        return items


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
