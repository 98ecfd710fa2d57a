"""Takeout's table of subscribed channels, as exported or as a spreadsheet saved it again."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from attrs import frozen

from actors.contracts.platforms import Platforms
from actors.sources.importers.reading import CUT_SHORT, Reading, Skipped
from actors.sources.importers.takeout_activity import CHANNEL_ID, UNREADABLE, Activity, interpret
from storage.records import EventKind, clean_text
from storage.wording import Text

NAMELESS = Skipped(Text("没有名称的频道", "channel with no name"))

_CHANNEL = re.compile(rf"(?P<site>(?:https?://)?(?:\w+\.)?youtube\.com/channel/)?(?P<id>{CHANNEL_ID})/?")
_URL_HEADING = re.compile(r"channel[ _-]?url|频道网址|頻道網址", re.IGNORECASE)
_TITLE_HEADING = re.compile(r"title|titel|titre|t[ií]tulo|标题|標題|タイトル", re.IGNORECASE)
_ROWS_EXAMINED = 30


@frozen
class _Layout:
    delimiter: str
    # Headings, and any notes above them.
    rows_above: int
    title_column: int


def recognises(opening: str) -> bool:
    return _layout(opening) is not None


def read(text: str, platforms: Platforms) -> Reading:
    layout = _layout(text)
    assert layout is not None
    source = io.StringIO(text, newline="")
    try:
        for row in islice(_rows(source, layout.delimiter), layout.rows_above, None):
            done = source.tell() / len(text)
            channels, title = _channels(row), "".join(row[layout.title_column :][:1])
            if not channels:
                yield UNREADABLE, done
            elif not clean_text(title, 500):
                yield NAMELESS, done
            else:
                url = f"https://www.youtube.com/channel/{channels[0]['id']}"
                yield interpret(Activity(EventKind.FOLLOW, title, url), platforms), done
    except csv.Error:
        yield CUT_SHORT, 1.0


def _rows(source: io.StringIO, delimiter: str) -> Iterator[list[str]]:
    rows = (
        [cell.strip() for cell in row]
        for row in csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    )
    return filter(any, rows)


def _channels(row: list[str]) -> list[re.Match[str]]:
    return list(filter(None, map(_CHANNEL.fullmatch, row)))


def _layout(text: str) -> _Layout | None:
    for delimiter in ",;\t|，":
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(islice(_rows(io.StringIO(text[:20_000], newline=""), delimiter), _ROWS_EXAMINED))
        if layout := _by_headings(rows, delimiter) or _by_cells(rows, delimiter):
            return layout
    return None


def _by_headings(rows: list[list[str]], delimiter: str) -> _Layout | None:
    for number, row in enumerate(rows):
        titles = [column for column, cell in enumerate(row) if _TITLE_HEADING.search(cell)]
        if titles and any(map(_URL_HEADING.fullmatch, row)) and not _channels(row):
            return _Layout(delimiter, number + 1, titles[0])
    return None


def _by_cells(rows: list[list[str]], delimiter: str) -> _Layout | None:
    """For headings in any other language, or none."""
    listed = [row for row in rows if _channels(row)]
    channels = [channel for row in listed for channel in _channels(row)]
    # Takeout's tables of comments and of the user's own channel hold channel ids too, but never links.
    linked = any(channel["site"] for channel in channels)
    pairs = len({channel["id"] for channel in channels}) > 1 and all(len(row) == 2 for row in listed)
    if not linked and not pairs:
        return None
    columns = {n for row in listed for n, cell in enumerate(row) if cell and not _CHANNEL.fullmatch(cell)}
    # The title follows the link, unless the columns were moved.
    link_column = listed[0].index(channels[0].string)
    last_column = max(columns, default=len(listed[0]))
    title_column = min((n for n in columns if n > link_column), default=last_column)
    return _Layout(delimiter, rows.index(listed[0]), title_column)
