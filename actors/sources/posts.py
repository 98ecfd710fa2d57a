"""What the rows of social sites have in common: rounded counters, HTML for text, and no titles."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from html import escape

from actors.contracts.platforms import split_web_url, web_url
from actors.contracts.source import Comment
from actors.sources.importers.markup import unescape
from actors.sources.json_fields import Fields
from actors.sources.markup import Markup
from storage.records import Event, EventKind, Item, clean_text

HEADLINE_LENGTH = 80
# Well over what an item keeps.
_HTML_LENGTH = 20_000
_UNITS = {"": 1, "千": 1000, "万": 10_000, "亿": 100_000_000}
_ANCHOR = re.compile(r"""<a\s[^>]*?\bhref=(["'])([^>]*?)\1[^>]*>(.{0,1000}?)</a>""", re.DOTALL)


def rounded_count(row: Fields, name: str) -> int | None:
    """A counter that may be written for people to read, as 1.2万 or 100万+."""
    written = re.match(r"([0-9]{1,9}(?:\.[0-9]{1,3})?) ?([千万亿]|(?=\+))", row.text(name))
    return int(Decimal(written[1]) * _UNITS[written[2]]) if written else row.count(name)


def counters(row: Fields, **their_names: str) -> dict[str, int]:
    """Those that the row gives, under our names."""
    counts = {ours: rounded_count(row, theirs) for ours, theirs in their_names.items()}
    return {name: count for name, count in counts.items() if count is not None}


def plain_text(html: str) -> str:
    return Markup(html[:_HTML_LENGTH]).text


def text_with_links(html: str, target: Callable[[str], str] = str) -> str:
    """Each link's address follows its words. `target` unwraps an address, or drops it by giving nothing."""

    def spell(anchor: re.Match[str]) -> str:
        address, words = web_url(target(unescape(anchor[2]))), plain_text(anchor[3])
        if not address:
            return anchor[0]
        # A bare link's words are its own address, often shortened.
        is_bare = words.startswith(("http://", "https://"))
        return escape(f" {'' if is_bare else words} {address} ")

    return plain_text(_ANCHOR.sub(spell, html[:_HTML_LENGTH]))


def headline(text: str) -> str:
    """A title for a post that has none: all of a short one, or else the sentences that fit."""
    text = clean_text(text, 2 * HEADLINE_LENGTH)
    if len(text) <= HEADLINE_LENGTH:
        return text
    sentences = re.match(r".{10,}(?:[。！？]|[.!?](?= ))", text[:HEADLINE_LENGTH])
    return sentences[0] if sentences else f"{text[: HEADLINE_LENGTH - 1].rstrip()}…"


def first_cover(*addresses: object) -> str:
    """The first that is a web address, over HTTPS."""
    found = (split_web_url(web_url(address)) for address in addresses if isinstance(address, str))
    return next((parts._replace(scheme="https").geturl() for parts in found if parts), "")


def distinct(items: Iterable[Item]) -> list[Item]:
    first: dict[str, Item] = {}
    for item in items:
        first.setdefault(item.key, item)
    return list(first.values())


def newest_first(items: Iterable[Item]) -> list[Item]:
    """A creator's page begins with what they have pinned."""
    return sorted(items, key=lambda item: -(item.published_s or 0))


def best_first(comments: Iterable[Comment]) -> list[Comment]:
    """Cleaned too: a comment may end in half an emoji, which no prompt can be encoded with."""
    cleaned = (
        Comment(clean_text(one.text, 2000), clean_text(one.author, 100), one.likes) for one in comments
    )
    return sorted((comment for comment in cleaned if comment.text), key=lambda comment: -comment.likes)


def undated_event(source: str, kind: EventKind, item: Item) -> Event:
    """For a list that does not say when. Reading it again gives the same id."""
    return Event(f"{source}:{kind}:{item.identity.content_id}", kind, source, None, item)


def undated_follow(source: str, user_id: str, name: str) -> Event:
    return Event(
        f"{source}:{EventKind.FOLLOW}:{user_id}",
        EventKind.FOLLOW,
        source,
        None,
        text=name,
        details={"author_id": user_id},
    )
