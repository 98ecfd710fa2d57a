"""A page as a tree, and the links in it that could be entries of a list."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TypeAlias

from attrs import frozen
from lxml import etree

from actors.sources.markup import absolute
from storage.records import clean_text

Element: TypeAlias = etree._Element

LONGEST_PAGE = 2_000_000
MOST_LINKS = 3000
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_UNSPOKEN = ("script", "style", "template", "svg", "select", "rt")
_INLINE = frozenset(
    ("a", "b", "code", "em", "font", "i", "mark", "ruby", "small", "span", "strong", "sub", "sup")
)
_SURROUNDINGS = (
    "//nav | //aside | //*[@role='navigation' or @role='contentinfo' or @role='complementary']"
    " | //footer[not(ancestor::article or ancestor::li)]"
)
_SURROUNDING_NAME = re.compile(
    r"(?:site-?|main-?|top-?)?(?:nav|navbar|menu|sidebar|footer|breadcrumbs?)", re.I
)


@frozen
class Entry:
    url: str
    title: str
    text: str = ""
    picture: str = ""
    author: str = ""
    published_s: float | None = None


@frozen
class Link:
    anchor: Element
    url: str
    title: str


class Document:
    def __init__(self, html: str, url: str) -> None:
        parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
        root = etree.fromstring(html[:LONGEST_PAGE].encode(errors="replace") or b" ", parser)
        self.root: Element = etree.Element("html") if root is None else root
        self.url = url
        stated_base = next((base.get("href", "") for base in self.root.iter("base")), "")
        self.base = absolute(url, stated_base) or url
        self.title = next(map(words, self.root.iter("title")), "")
        self.json_ld = [
            one.text or "" for one in self.root.iter("script") if "ld+json" in one.get("type", "")
        ]
        etree.strip_elements(self.root, *_UNSPOKEN, with_tail=False)
        self._drop_surroundings()
        self.links = list(islice(self._links(), MOST_LINKS))

    def address(self, href: str) -> str:
        """Where a link leads, unless that is nowhere, or this page again."""
        url = absolute(self.base, href)
        target, _, fragment = url.partition("#")
        is_route = fragment.startswith(("/", "!"))
        return "" if target.rstrip("/") == self.url.rstrip("/") and not is_route else url

    def _drop_surroundings(self) -> None:
        marked = self.root.xpath(_SURROUNDINGS)
        named = [
            one
            for one in self.root.iter("div", "ul", "td", "section")
            if any(map(_SURROUNDING_NAME.fullmatch, f"{one.get('id', '')} {one.get('class', '')}".split()))
        ]
        for element in (*(marked if isinstance(marked, list) else ()), *named):
            # A tag that was never closed may have swallowed the content.
            if isinstance(element, Element) and next(element.iter("main", "h1"), None) is None:
                element.text, element[:] = None, []

    def _links(self) -> Iterator[Link]:
        for anchor in self.root.iter("a"):
            if "sponsored" in anchor.get("rel", ""):
                continue
            if (url := self.address(anchor.get("href", ""))) and (title := _title(anchor)):
                yield Link(anchor, url, title)


def words(element: Element) -> str:
    pieces = []
    for event, inner in etree.iterwalk(element, events=("start", "end")):
        pieces.append("" if inner.tag in _INLINE else " ")
        if event == "start":
            pieces.append(inner.text or "")
        elif inner is not element:
            pieces.append(inner.tail or "")
    return " ".join("".join(pieces).split())


def _title(anchor: Element) -> str:
    """A link may wrap a whole card, or show a title that was cut to fit."""
    named = (
        one
        for one in anchor.iterdescendants()
        if one.tag in HEADINGS or "title" in one.get("class", "").lower()
    )
    shown = next(filter(None, map(words, named)), "") or words(anchor)
    full = anchor.get("title", "").strip()
    return clean_text(full if shown and full.startswith(shown.rstrip(".…")) else shown, 300)
