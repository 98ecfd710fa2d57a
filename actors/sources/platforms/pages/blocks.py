"""The list that a page shows: links that stand in like places, read like titles, and make up much of the page."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile
from statistics import median

from actors.sources.dates import read_date
from actors.sources.markup import absolute
from actors.sources.platforms.pages.document import HEADINGS, Document, Element, Entry, Link, words

FEWEST_ENTRIES = 3
# In Latin letters, of which a Chinese character is worth two. A menu's labels are shorter.
SHORTEST_USUAL_TITLE = 16
# Of all its words. An article's related links come to less.
SMALLEST_SHARE_OF_PAGE = 0.4

_PLACE_DEPTH = 4
_DATE = re.compile(
    r"20\d\d ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?日?|(?:\d\d? )?\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
    r"[a-z]*\.? (?:\d\d?, )?20\d\d"
)

Card = Sequence[Element]


def repeated_entries(document: Document) -> list[Entry]:
    taken: set[Element] = set()
    entries: dict[Element, Entry] = {}
    for group in sorted(filter(_reads_like_titles, _by_place(document.links)), key=_weight, reverse=True):
        # The author, tags and "read more" of each entry are repeated too.
        if 2 * sum(link.anchor in taken for link in group) >= len(group):
            continue
        for link, card in zip(group, _cards(group), strict=True):
            entries[link.anchor] = _entry(link, card, document)
            taken.update(inner for part in card for inner in part.iter())
    listed = sum(len(words(part)) for part in taken if part.getparent() not in taken)
    if listed < SMALLEST_SHARE_OF_PAGE * len(words(document.root)):
        return []
    return [entries[link.anchor] for link in document.links if link.anchor in entries]


def entries_of(links: Sequence[Link], document: Document) -> list[Entry]:
    """For links that were picked in some other way."""
    return [_entry(link, card, document) for link, card in zip(links, _cards(links), strict=True)]


def _by_place(links: Iterable[Link]) -> list[list[Link]]:
    groups = defaultdict[tuple[str, ...], dict[str, Link]](dict)
    for link in links:
        if not _is_in_a_sentence(link):
            # Classes further out mark odd rows, categories and the like.
            own_class = re.sub(r"\d+", "", link.anchor.get("class", "")).partition(" ")[0]
            around = (str(outer.tag) for outer in islice(link.anchor.iterancestors(), _PLACE_DEPTH))
            groups[own_class, *around].setdefault(link.url, link)
    return [list(group.values()) for group in groups.values()]


def _is_in_a_sentence(link: Link) -> bool:
    parent, previous = link.anchor.getparent(), link.anchor.getprevious()
    assert parent is not None
    before = parent.text if previous is None else previous.tail
    return len(_DATE.sub("", before or "").strip()) > SHORTEST_USUAL_TITLE


def _reads_like_titles(group: Sequence[Link]) -> bool:
    titles = {re.sub(r"\d+", "", _DATE.sub("", link.title)) for link in group}
    if len(group) < FEWEST_ENTRIES or 2 * len(titles) <= len(group):
        return False
    shortest = SHORTEST_USUAL_TITLE / (2 if _is_heading(group[0]) else 1)
    return median(map(_width, titles)) >= shortest


def _weight(group: Sequence[Link]) -> tuple[bool, int]:
    return _is_heading(group[0]), sum(_width(link.title) for link in group)


def _is_heading(link: Link) -> bool:
    return any(True for _ in (*link.anchor.iterancestors(*HEADINGS), *link.anchor.iter(*HEADINGS)))


def _width(title: str) -> int:
    return len(title) + sum(character >= "\u2e80" for character in title)


def _cards(links: Sequence[Link]) -> list[Card]:
    """For each, the largest element that holds no other, and what follows it up to the next."""
    holds = Counter(outer for link in links for outer in (link.anchor, *link.anchor.iterancestors()))
    cards: list[Card] = []
    for link in links:
        *_, top = (link.anchor, *takewhile(lambda outer: holds[outer] == 1, link.anchor.iterancestors()))
        after = list(takewhile(lambda sibling: sibling not in holds, top.itersiblings()))
        # Nothing marks the end of the last, so it is taken to be no longer than the one before.
        is_last = next((after[-1] if after else top).itersiblings(), None) is None
        cards.append([top, *after][: len(cards[-1]) if cards else 1] if is_last else [top, *after])
    return cards


def _entry(link: Link, card: Card, document: Document) -> Entry:
    inside = [inner for part in card for inner in part.iter("time", "img", "p", "dd")]
    said = " ".join(map(words, card)).replace(link.title, "", 1)
    stated = (one.get("datetime", "") for one in inside if one.tag == "time")
    dates = map(read_date, (*stated, *_DATE.findall(said[:300])))
    paragraphs = (words(one) for one in inside if one.tag in ("p", "dd"))
    pictures = (one.get("data-src") or one.get("src", "") for one in inside if _is_a_cover(one))
    return Entry(
        link.url,
        link.title,
        max((text for text in paragraphs if link.title not in text), key=len, default=""),
        next(filter(None, (absolute(document.base, picture) for picture in pictures)), ""),
        published_s=next(filter(None, dates), None),
    )


def _is_a_cover(element: Element) -> bool:
    is_small = re.fullmatch(r"[1-4]?\d", element.get("width", ""))
    is_decoration = re.search(
        "avatar|icon|emoji", f"{element.get('class')} {element.get('src')}", re.IGNORECASE
    )
    return element.tag == "img" and not (is_small or is_decoration)
