"""Mends what would mislead trafilatura: lazy images, links that lead nowhere, and text with no paragraphs."""

from typing import Any

from actors.sources.markup import absolute
from actors.sources.platforms.pages.document import words
from storage.records import clean_text

# A cell with this much in it is a column of the page.
LONGEST_DATUM = 600

_LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-actualsrc")
_INLINE = (
    "a",
    "b",
    "br",
    "code",
    "em",
    "font",
    "i",
    "mark",
    "ruby",
    "small",
    "span",
    "strong",
    "sub",
    "sup",
    "u",
)


def tidied(page: Any, base: str) -> Any:
    for image in page.iter("img"):
        source = next(filter(None, map(image.get, _LAZY_SOURCES)), image.get("src", ""))
        kept = {"src": absolute(base, source), "alt": clean_text(image.get("alt", ""), 300)}
        image.attrib.clear()
        image.attrib.update(kept)
    for anchor in page.iter("a"):
        # One that only scrolls stays a link, since trafilatura knows a menu by its links.
        if (href := anchor.get("href", "#")).startswith("#"):
            continue
        if target := absolute(base, href):
            anchor.set("href", target)
        else:
            anchor.tag = "span"
    # Without this, trafilatura takes a listing for a quotation, and joins its lines.
    for listing in [one for one in page.iter("pre") if one.find(".//code") is None]:
        code = listing.makeelement("code")
        code.text, listing.text = listing.text, None
        code.extend(list(listing))
        listing.append(code)
    layout = [part for table in page.iter("table") if _lays_out(table) for part in _own_parts(table)]
    column = _main_column(page, [part for part in layout if part.tag == "td"])
    for part in layout:
        part.tag = "article" if part is column else "div"
    for box in list(page.iter("div", "section", "article", "main", "body")):
        _gather_paragraphs(box)
    return page


def _lays_out(table: Any) -> bool:
    """As opposed to holding data."""
    if table.find(".//table") is not None:
        return True
    rows, cells = table.findall(".//tr"), list(table.iter("td", "th"))
    return len(rows) < 2 or len(cells) <= len(rows) or any(len(words(cell)) > LONGEST_DATUM for cell in cells)


def _main_column(page: Any, cells: list[Any]) -> Any:
    """The innermost cell that holds most of the page's prose, if one does."""
    whole = _prose(page)
    return next((cell for cell in reversed(cells) if _prose(cell) * 5 > whole * 3), None)


def _prose(element: Any) -> int:
    return sum(len(text.strip()) for text in element.xpath(".//text()[not(ancestor::a)]"))


def _own_parts(table: Any) -> list[Any]:
    parts = table.iter("thead", "tbody", "tfoot", "tr", "td", "th")
    return [table, *(part for part in parts if next(part.iterancestors("table")) is table)]


def _gather_paragraphs(box: Any) -> None:
    """Loose text would otherwise be cut into a paragraph at each link or stressed word."""
    is_label = box.getparent() is not None and box.getparent().tag == "article" and (box.text or "").strip()
    if not (is_label or any(child.tag in _INLINE and (child.tail or "").strip() for child in box)):
        return
    children, paragraph = list(box), box.makeelement("p")
    paragraph.text, box.text = box.text, None
    gathered = [paragraph]
    for child in children:
        if child.tag in _INLINE and child.find(".//p") is None and child.find(".//div") is None:
            paragraph.append(child)
        else:
            paragraph = box.makeelement("p")
            paragraph.text, child.tail = child.tail, None
            gathered += [child, paragraph]
    box[:] = [one for one in gathered if one.tag != "p" or len(one) or (one.text or "").strip()]
