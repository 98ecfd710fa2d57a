"""Takeout history as HTML: a block for each record, holding a cell of facts and a caption."""

import re
from collections.abc import Iterator

from attrs import define

from actors.contracts.platforms import Platforms
from actors.sources.importers import markup
from actors.sources.importers.document import Document
from actors.sources.importers.reading import CUT_SHORT, UNREADABLE, Reading, Record
from actors.sources.importers.takeout_activity import Activity, interpret_history
from actors.sources.importers.takeout_dates import read_date
from actors.sources.importers.takeout_verbs import split_verb

_RECORD_START = re.compile(r"<div\s[^<>]*\bouter-cell", re.IGNORECASE)
_EMPTY = re.compile(r"""<body>\s*<div class=["']mdl-grid["']>\s*</div>\s*</body>""", re.IGNORECASE)
_CELL = re.compile(r"content-cell([^<>]{0,300}+)>((?:[^<]++|<(?!/?div))*+</div\s*>)", re.IGNORECASE)
_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_HEADING = re.compile(r"<b\s*>", re.IGNORECASE)


@define
class _Row:
    """A cell's text up to a line break."""

    # With a mark where the link stands, so that no title can be taken for a verb.
    words: str = ""
    link_text: str = ""
    url: str = ""


def recognises(opening: str) -> bool:
    if first := _RECORD_START.search(opening):
        # Every Google product exports its activity in this form.
        return "youtube" in opening[first.start() :].lower()
    return _EMPTY.search(opening) is not None


def read(document: Document, platforms: Platforms) -> Reading:
    return interpret_history(((found, document.done) for found in _activities(document)), platforms)


def _activities(document: Document) -> Iterator[Activity | Record]:
    for record, is_last in document.stretches(_RECORD_START):
        cells = _CELL.findall(record)
        captions = [cell for classes, cell in cells if "caption" in classes]
        cut_short = is_last and not _END.search(record)
        # A record that breaks off before its caption ends may be an advert.
        if _RECORD_START.match(record) and (captions or not cut_short):
            yield (_activity(cells[0][1], "".join(captions)) if cells else None) or UNREADABLE
        if cut_short:
            yield CUT_SHORT


def _activity(cell: str, caption: str) -> Activity | None:
    rows = _rows(cell)
    if not rows:
        return None
    first, *others = rows
    channel = next((row for row in others if row.url), _Row())
    written_time = " ".join(others[-1].words.split()) if others and not others[-1].url else ""
    return Activity(
        kind=split_verb(first.words)[0],
        title=first.link_text,
        url=first.url,
        channel=channel.link_text,
        channel_url=channel.url,
        at_s=read_date(written_time),
        written_time=written_time,
        advert=_marks_advert(caption),
    )


def _rows(cell: str) -> list[_Row]:
    rows = [_Row()]
    in_link = False
    for tag in markup.tags(cell):
        row = rows[-1]
        if in_link:
            row.link_text += tag.text_before
        else:
            row.words += tag.text_before
        if tag.name == "a" and not row.url:
            row.words += "*"
            row.url, in_link = tag.attributes.get("href", ""), True
        elif tag.name == "/a":
            in_link = False
        elif tag.name == "br" and not in_link:
            rows.append(_Row())
    return [row for row in rows if row.words.strip()]


def _marks_advert(caption: str) -> bool:
    """The headings are translated. The only other part that names Google links to the account's settings."""
    return any("Google" in part and "href" not in part.lower() for part in _HEADING.split(caption))
