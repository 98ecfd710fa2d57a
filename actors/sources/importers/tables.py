"""CSV as it is exported, or as a spreadsheet saved it again: any separator, and notes above the headings."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TypeAlias

from attrs import frozen

from actors.sources.importers import times
from actors.sources.importers.document import Document
from actors.sources.importers.reading import CUT_SHORT, Reading, Record, Unfinished
from storage.wording import Text

Row: TypeAlias = list[str]

_DELIMITERS = ",;\t|，"
_ROWS_EXAMINED = 30
_UNDATED = Text(
    "无法确定“{value}”等日期是哪一天，这些记录导入时没有日期。日期请写成 2024-01-31 的样子。",
    "Dates such as “{value}” are unclear, so those rows were imported undated. Write dates as 2024-01-31.",
)


@frozen
class Table:
    delimiter: str
    # Headings, and any notes above them.
    rows_above: int
    # Each column's heading, as `plain` gives it, or a name for what it holds.
    columns: Sequence[str]

    def read(
        self, document: Document, interpret: Callable[[dict[str, str], float | None], Record]
    ) -> Reading:
        """`interpret` is given each row by its columns' names, and the time in the one named "date"."""
        unclear = ""
        try:
            for row in islice(_rows(document.lines(), self.delimiter), self.rows_above, None):
                # Reversed, so that the first of a name wins.
                cells = dict(reversed(list(zip(self.columns, row, strict=False))))
                at_s = times.from_cell(cells.get("date", ""))
                if at_s is None and re.search("[1-9]", cells.get("date", "")):
                    unclear = unclear or cells["date"][:40]
                yield interpret(cells, at_s), document.done
        except csv.Error:
            yield CUT_SHORT, 1.0
        else:
            if unclear:
                yield Unfinished(_UNDATED.fill(value=unclear)), 1.0


def samples(opening: str) -> Iterator[tuple[str, list[Row]]]:
    """The first rows, as each separator would cut them."""
    for delimiter in _DELIMITERS:
        rows: list[Row] = []
        with suppress(csv.Error):
            rows.extend(islice(_rows(io.StringIO(opening[:20_000], newline=""), delimiter), _ROWS_EXAMINED))
        yield delimiter, rows


def headed(opening: str, fits: Callable[[set[str]], bool]) -> Table | None:
    """The table under the first row whose headings fit."""
    for delimiter, rows in samples(opening):
        for number, row in enumerate(rows, 1):
            headings = list(map(plain, row))
            if fits(set(headings) - {""}):
                return Table(delimiter, number, headings)
    return None


def plain(heading: str) -> str:
    return re.sub(r"[\s_\"'*:：-]", "", heading).casefold()


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return filter(any, ([cell.strip() for cell in row] for row in rows))
