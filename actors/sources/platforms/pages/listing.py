"""From a page's HTML to its entries: by structure, or else by what a model said of each link."""

import hashlib
from collections.abc import Container, Mapping
from itertools import islice
from urllib.parse import urlsplit

from actors.sources.platforms.pages.blocks import FEWEST_ENTRIES, entries_of, repeated_entries
from actors.sources.platforms.pages.document import Document, Entry, Link
from actors.sources.platforms.pages.stated import stated_entries

MOST_LINKS_ASKED = 120


class Listing:
    def __init__(self, html: str, url: str) -> None:
        self._document = document = Document(html, url)
        self.title = document.title
        stated, shown = stated_entries(document), repeated_entries(document)
        # Some pages state only their first few, but say more of each.
        entries = [*stated, *shown]
        self.by_structure = entries if len({entry.url for entry in entries}) >= FEWEST_ENTRIES else []
        wordiest: dict[str, Link] = {}
        for link in sorted(document.links, key=lambda link: -len(link.title)):
            wordiest.setdefault(link.url, link)
        likeliest = set(islice(wordiest.values(), MOST_LINKS_ASKED))
        self._links = {_mark(link): link for link in document.links if link in likeliest}

    @property
    def questions(self) -> Mapping[str, str]:
        """A row for each link, under a mark that is the same at the next reading."""
        return {mark: f"{link.title[:120]} | {_place(link.url)}" for mark, link in self._links.items()}

    def chosen(self, marks: Container[str]) -> list[Entry]:
        return entries_of([link for mark, link in self._links.items() if mark in marks], self._document)


def _mark(link: Link) -> str:
    """Of the address alone: a link's words may hold a count or a time."""
    return hashlib.sha256(link.url.encode(errors="replace")).hexdigest()[:12]


def _place(url: str) -> str:
    """Without the query, which may hold a key."""
    parts = urlsplit(url)
    return f"{parts.hostname}{parts.path}"[:80]
