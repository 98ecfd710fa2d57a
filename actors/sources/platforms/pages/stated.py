"""The list that a page states for machines, in JSON-LD."""

from collections.abc import Iterator
from contextlib import suppress

from actors.contracts.source import Changed
from actors.sources import posts
from actors.sources.importers.times import from_iso
from actors.sources.json_fields import Fields, parsed
from actors.sources.markup import absolute
from actors.sources.platforms.pages.document import Document, Entry

_HOLDERS = ("@graph", "mainEntity", "itemListElement", "blogPost", "hasPart")
_WORKS = ("ListItem", "Article", "Posting", "VideoObject", "Episode", "Recipe", "Book", "Movie")
_NAVIGATION = ("BreadcrumbList", "SiteNavigationElement")
_DEEPEST = 6


def stated_entries(document: Document) -> list[Entry]:
    titles = {link.url: link.title for link in reversed(document.links)}
    found: list[Entry] = []
    for script in document.json_ld:
        with suppress(Changed):
            found += (_entry(work, document, titles) for work in _works(parsed(script), _DEEPEST))
    return [entry for entry in found if entry.url and entry.title]


def _works(value: object, depth: int) -> Iterator[Fields]:
    for node in map(Fields, _several(value) if depth else ()):
        if _is_a(node, _WORKS):
            yield node
        elif not _is_a(node, _NAVIGATION):
            for holder in _HOLDERS:
                yield from _works(node.raw(holder), depth - 1)


def _entry(listed: Fields, document: Document, titles: dict[str, str]) -> Entry:
    """A list's item may hold the work, or be no more than its address."""
    work = listed.part("item") if isinstance(listed.raw("item"), dict) else listed
    url = document.address(_first(work, "url", "item", "mainEntityOfPage", "@id") or listed.text("url"))
    title = work.text("headline") or work.text("name") or listed.text("name")
    return Entry(
        url,
        posts.plain_text(title) or titles.get(url, ""),
        posts.plain_text(work.text("description")),
        absolute(document.base, _first(work, "image", "thumbnailUrl")),
        _first(work, "author", inner=("name",)),
        from_iso(_first(work, "datePublished", "uploadDate")),
    )


def _first(node: Fields, *names: str, inner: tuple[str, ...] = ("url", "@id")) -> str:
    """Any value may be text, an object that holds the text, or a list of either."""
    values = (value for name in names for value in _several(node.raw(name)))
    texts = (
        value if isinstance(value, str) else Fields(value).text(key) for value in values for key in inner
    )
    return next(filter(None, texts), "")


def _is_a(node: Fields, types: tuple[str, ...]) -> bool:
    return any(isinstance(name, str) and name.endswith(types) for name in _several(node.raw("@type")))


def _several(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]
