"""Takeout's playlists. They hold only ids and times: titles come from the history, or from the platform."""

import re
from itertools import pairwise

from attrs import evolve

from actors.contracts.platforms import Platforms
from actors.sources.importers import tables
from actors.sources.importers.document import Document
from actors.sources.importers.reading import UNREADABLE, Reading, Record
from actors.sources.importers.tables import Row, Table
from actors.sources.importers.takeout_activity import Activity, interpret
from storage.records import Event, EventKind

_VIDEO_ID = re.compile(r"[\w-]{11}", re.ASCII)
_TIME = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[T ].{0,30})?")
_TIME_HEADINGS = {"timeadded", "playlistvideocreationtimestamp"}
_PLAYLIST_ID = re.compile(r"(?:PL|LL|FL)[\w-]{16,}")
_FILE_ENDING = re.compile(r"(?:[ -](?:videos|视频|影片))?(?:\.\w{2,3})*$", re.IGNORECASE)
_LIKED = re.compile(r"liked(?: videos)?|[赞顶]过的视频|喜歡的影片", re.IGNORECASE)


def recognises(opening: str) -> bool:
    return _table(opening) is not None


def read(document: Document, platforms: Platforms) -> Reading:
    table = _table(document.opening)
    assert table is not None
    playlist_id, name = _described(document.opening) or ("", _FILE_ENDING.sub("", document.name))
    liked = playlist_id.startswith("LL") or _LIKED.fullmatch(name)

    def entry(cells: dict[str, str], at_s: float | None) -> Record:
        if not _VIDEO_ID.fullmatch(video_id := cells.get("videoid", "")):
            return UNREADABLE
        kind, url = EventKind.LIKE if liked else EventKind.FAVORITE, f"https://youtu.be/{video_id}"
        record = interpret(Activity(kind, "", url, at_s=at_s, written_time=cells.get("date", "")), platforms)
        return evolve(record, text=name) if isinstance(record, Event) and not liked else record

    return table.read(document, entry)


def _table(opening: str) -> Table | None:
    if table := tables.headed(opening, lambda names: "videoid" in names and bool(names & _TIME_HEADINGS)):
        return evolve(table, columns=["date" if name in _TIME_HEADINGS else name for name in table.columns])
    # Headings are translated. Takeout's other tables of videos all have more columns.
    for delimiter, rows in tables.samples(opening):
        for number, row in enumerate(rows):
            columns = [
                "date" if _TIME.fullmatch(cell) else "videoid" if _VIDEO_ID.fullmatch(cell) else cell
                for cell in row
            ]
            if sorted(filter(None, columns)) == ["date", "videoid"] and _is_mostly_videos(rows[number:]):
                return Table(delimiter, number, columns)
    return None


def _is_mostly_videos(rows: list[Row]) -> bool:
    return sum(any(map(_VIDEO_ID.fullmatch, row)) for row in rows) * 2 > len(rows)


def _described(opening: str) -> tuple[str, str] | None:
    """The id and title in the row that older exports put above the videos."""
    for _, rows in tables.samples(opening):
        for headings, row in pairwise(rows):
            if len(row) > 4 and (playlist_id := next(filter(_PLAYLIST_ID.fullmatch, row), "")):
                cells = dict(zip(map(tables.plain, headings), row, strict=False))
                return playlist_id, cells.get("title", row[4])
    return None
