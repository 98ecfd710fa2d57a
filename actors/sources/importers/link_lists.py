"""Links in a table, as Pocket and other services export them, or in lines of plain text."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from actors.contracts.platforms import Platforms
from actors.sources.importers import tables, times
from actors.sources.importers.bookmarks import POCKET
from actors.sources.importers.document import Document
from actors.sources.importers.event_ids import stable_id
from actors.sources.importers.reading import NOT_WEB, REPEATED_LINK, Reading, Record
from actors.sources.importers.tables import Row, Table
from storage.records import Event, EventKind, Item

ORIGIN = "links"

# A link in a sentence ends at Chinese punctuation, and holds brackets only in pairs.
_LINK = re.compile(
    r"""(?:https?://|(?<![\w./@])www\.)(?:[^\s<>"()\[\]|，。；！？、（）【】「」《》“”]|\([^\s()]{0,200}\))+""",
    re.IGNORECASE,
)
_BULLET = re.compile(r"^\s*(?:[-*•]\s|\d{1,5}(?:[.)]\s|、))")
_ROUND_A_TITLE = ' \t\r\n"-–—:：,，;；|()[]<>'
_NOT_PLAIN_TEXT = re.compile(r'<(?!https?:)|\{|\[\s*[\[{"]|window\.')
_LINES_EXAMINED = 60
_COLUMN_BY_HEADING = {
    heading: column
    for column, headings in {
        "url": "url link href address 网址 链接 地址 網址 連結 视频链接",
        "title": "title name titel titre título 标题 名称 標題 名稱 视频标题",
        "date": "date time timeadded timestamp created added dateadded 日期 时间 時間 收藏时间 添加时间",
        "tags": "tags tag labels 标签 標籤",
        "note": "note notes description excerpt 备注 简介 備註",
        "folder": "folder category 文件夹 收藏夹 分类 分類",
    }.items()
    for heading in headings.split()
}


def is_pockets(opening: str) -> bool:
    return tables.headed(opening, {"url", "timeadded"}.issubset) is not None


def recognises(opening: str) -> bool:
    if _NOT_PLAIN_TEXT.match(opening):
        return False
    lines = [line for line in opening[:20_000].splitlines() if line.strip()][:_LINES_EXAMINED]
    # Prose or a chat, with a link here and there, is no list.
    return _table(opening) is not None or 0 < len(lines) <= 3 * sum(
        bool(_LINK.search(line)) for line in lines
    )


def read(document: Document, platforms: Platforms) -> Reading:
    origin = POCKET if is_pockets(document.opening) else ORIGIN
    keys: set[str] = set()

    def favourite(cells: dict[str, str], at_s: float | None) -> Record:
        identity = platforms.identify(re.sub(r"(?i)^(?=www\.)", "https://", cells.get("url", "")))
        if identity is None:
            return NOT_WEB
        if identity.key in keys:
            return REPEATED_LINK
        keys.add(identity.key)
        title = platforms.bare_title(identity, cells.get("title", ""))
        item = Item(identity, title, cells.get("note", ""), re.split("[|,，;；、]", cells.get("tags", "")))
        return Event(
            stable_id(origin, identity.key), EventKind.FAVORITE, origin, at_s, item, cells.get("folder", "")
        )

    if table := _table(document.opening):
        return table.read(document, favourite)
    lines = dropwhile(lambda line: not _LINK.search(line), filter(str.strip, document.lines()))
    return ((favourite(cells, None), document.done) for line in lines for cells in _links_in(line))


def _links_in(line: str) -> Iterator[dict[str, str]]:
    """A line's only link takes the words before it as its title, or else those after it."""
    links = [link.rstrip(".,;:!?'") for link in _LINK.findall(line)]
    words = (part.strip(_ROUND_A_TITLE) for part in _LINK.split(_BULLET.sub("", line)))
    title = next(filter(None, words), "") if len(links) == 1 else ""
    return ({"url": link, "title": title} for link in links or [""])


def _table(opening: str) -> Table | None:
    samples = list(tables.samples(opening))
    by_headings = (_by_headings(delimiter, rows) for delimiter, rows in samples)
    # A wrong separator may leave one heading whole, but no more.
    if table := max(filter(None, by_headings), key=lambda table: len(table.columns), default=None):
        return table
    return next(filter(None, (_by_cells(delimiter, rows) for delimiter, rows in samples)), None)


def _by_headings(delimiter: str, rows: list[Row]) -> Table | None:
    for number, row in enumerate(rows, 1):
        columns = [_COLUMN_BY_HEADING.get(tables.plain(cell), "") for cell in row]
        if any(map(_LINK.fullmatch, row)):
            break
        if "url" in columns and len(set(columns) - {""}) > 1:
            links = ["".join(below[columns.index("url") :][:1]) for below in rows[number:]]
            if not links or any(map(_LINK.match, links)):
                return Table(delimiter, number, columns)
    return None


def _by_cells(delimiter: str, rows: list[Row]) -> Table | None:
    """For headings that are not known, or none: rows of one width, with their links in one column."""
    linked = [row for row in rows if any(map(_LINK.fullmatch, row))]
    if len(linked) < 2 or len(linked) * 2 < len(rows) or len({len(row) for row in linked}) > 1:
        return None
    columns = [_holds(cells) for cells in zip(*linked, strict=True)]
    table = Table(delimiter, rows.index(linked[0]), columns)
    return table if columns.count("url") == 1 and len(columns) > 1 else None


def _holds(cells: tuple[str, ...]) -> str:
    filled = list(filter(None, cells))
    if all(map(_LINK.fullmatch, cells)):
        return "url"
    if all(map(times.from_cell, filled)):
        return "date" if filled else ""
    return "" if all(map(str.isdecimal, filled)) else "title"
