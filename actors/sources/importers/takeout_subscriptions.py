"""Takeout's table of subscribed channels."""

import re
from collections.abc import Iterable

from actors.contracts.platforms import Platforms
from actors.sources.importers import tables
from actors.sources.importers.document import Document
from actors.sources.importers.reading import UNREADABLE, Reading, Record, Skipped
from actors.sources.importers.tables import Row, Table
from actors.sources.importers.takeout_activity import CHANNEL_ID, Activity, interpret
from storage.records import EventKind, clean_text
from storage.wording import Text

NAMELESS = Skipped(Text("没有名称的频道", "channel with no name"))

_CHANNEL = re.compile(rf"(?P<site>(?:https?://)?(?:\w+\.)?youtube\.com/channel/)?(?P<id>{CHANNEL_ID})/?")
_URL_HEADING = re.compile(r"channelurl|频道网址|頻道網址")
_TITLE_HEADING = re.compile(r"title|titel|titre|t[ií]tulo|标题|標題|タイトル", re.IGNORECASE)


def recognises(opening: str) -> bool:
    return _table(opening) is not None


def read(document: Document, platforms: Platforms) -> Reading:
    def follow(cells: dict[str, str], _at_s: float | None) -> Record:
        if not (channels := _channels(cells.values())):
            return UNREADABLE
        if not (title := clean_text(cells.get("title", ""), 500)):
            return NAMELESS
        url = f"https://www.youtube.com/channel/{channels[-1]['id']}"
        return interpret(Activity(EventKind.FOLLOW, title, url), platforms)

    table = _table(document.opening)
    assert table is not None
    return table.read(document, follow)


def _channels(cells: Iterable[str]) -> list[re.Match[str]]:
    return list(filter(None, map(_CHANNEL.fullmatch, cells)))


def _table(opening: str) -> Table | None:
    for delimiter, rows in tables.samples(opening):
        if layout := _by_headings(rows) or _by_cells(rows):
            rows_above, title_column = layout
            columns = ["title" if n == title_column else str(n) for n in range(max(map(len, rows)))]
            return Table(delimiter, rows_above, columns)
    return None


def _by_headings(rows: list[Row]) -> tuple[int, int] | None:
    """How many rows are above the channels, and which column has their titles."""
    for number, row in enumerate(rows):
        titles = [column for column, cell in enumerate(row) if _TITLE_HEADING.search(cell)]
        if titles and any(_URL_HEADING.fullmatch(tables.plain(cell)) for cell in row) and not _channels(row):
            return number + 1, titles[0]
    return None


def _by_cells(rows: list[Row]) -> tuple[int, int] | None:
    """For headings in any other language, or none."""
    listed = [row for row in rows if _channels(row)]
    channels = [channel for row in listed for channel in _channels(row)]
    # Takeout's tables of comments and of the user's own channel hold channel ids too, but never links.
    linked = any(channel["site"] for channel in channels)
    pairs = len({channel["id"] for channel in channels}) > 1 and all(len(row) == 2 for row in listed)
    # A list of links may hold a channel among other things.
    other_links = any("://" in cell and not _CHANNEL.fullmatch(cell) for row in rows for cell in row)
    if other_links or not (linked or pairs):
        return None
    columns = {n for row in listed for n, cell in enumerate(row) if cell and not _CHANNEL.fullmatch(cell)}
    # The title follows the link, unless the columns were moved.
    link_column = listed[0].index(channels[0].string)
    last_column = max(columns, default=len(listed[0]))
    return rows.index(listed[0]), min((n for n in columns if n > link_column), default=last_column)
