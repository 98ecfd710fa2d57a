"""From Reddit's listings to items, comments and events."""

import re
from collections.abc import Iterator
from xml.sax.saxutils import unescape

from attrs import frozen

from actors.contracts.source import Changed, Comment
from actors.sources.json_fields import Fields, as_rows, read_rows, required
from actors.sources.platforms.reddit.identity import FULL_NAME, NAME, from_id, of_comment
from actors.sources.posts import best_first, first_cover, headline, undated_event
from storage.records import Event, EventKind, Item, clean_text

_LONGEST_TEXT = 4000
_DEEPEST_REPLY = 10
_GONE = ("[removed]", "[deleted]")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\(((?:[^\s()]|\([^\s()]*\))+)[^()]*\)")
_MARKS = re.compile(r"^[ \t]*(?:#{1,6} |>+(?!!))|\*\*|~~|`|>!|!<", re.MULTILINE)
_ESCAPED = re.compile(r"\\([^\w\s]|_)")
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp)$")


@frozen
class Listing:
    rows: list[object]
    # What to ask for the next page with, if there is one.
    after: str | None

    @classmethod
    def of(cls, value: object) -> "Listing":
        if Fields(value).text("kind") != "Listing":
            raise Changed
        data = Fields(value).part("data")
        after = data.text("after")
        return cls(data.rows("children"), after if FULL_NAME.fullmatch(after) else None)


def posts(listing: object) -> list[Item]:
    """Those that are fit to recommend."""
    return read_rows(Listing.of(listing).rows, _fresh_post)


def thing(row: Fields) -> Item | None:
    """A post or a comment, which the user's own lists mix."""
    kind, data = _kind(row), row.part("data")
    is_gone = data.text("selftext") in _GONE or data.text("body") in _GONE or data.text("removed_by_category")
    if kind not in ("t1", "t3") or is_gone or data.raw("over_18") or data.raw("promoted"):
        return None
    if kind == "t3":
        identity, title = required(from_id(_full_name(data, "name"))), required(data.text("title"))
        content = next(iter(data.parts("crosspost_parent_list")), data)
        text, cover = plain(content.text("selftext")), _cover(content)
    else:
        identity = of_comment(_full_name(data, "link_id")[3:], _full_name(data, "name")[3:])
        text, cover = plain(data.text("body")), ""
        title = required(data.text("link_title") or headline(text))
    community, created_s = data.text("subreddit"), data.raw("created_utc")
    counters = {
        "likes": data.count("score"),
        "comments": data.count("num_comments") if kind == "t3" else None,
    }
    return Item(
        identity,
        title=title,
        text=text,
        tags=(community and f"r/{community}", data.text("link_flair_text")),
        author=_author(data),
        author_id=_author(data),
        cover_url=cover,
        published_s=created_s if isinstance(created_s, int | float) and 0 < created_s < 2**32 else None,
        duration_s=data.part("media", "reddit_video").count("duration") or None,
        counters={name: count for name, count in counters.items() if count is not None},
        from_source=True,
    )


def opening_post(thread: object) -> list[Item]:
    return read_rows(_halves(thread)[0].rows, thing)


def comments(thread: object) -> list[Comment]:
    return best_first(read_rows(list(_flattened(_halves(thread)[1].rows, _DEEPEST_REPLY)), _comment))


def item_event(kind: EventKind, row: Fields) -> Event | None:
    """Reddit does not say when the user acted."""
    item = thing(row)
    return undated_event(NAME, kind, item) if item else None


def follow_event(row: Fields) -> Event | None:
    data = row.part("data")
    event_id, name = (
        f"{NAME}:{EventKind.FOLLOW}:{_full_name(data, 'name')}",
        required(data.text("display_name")),
    )
    # A user is followed by joining the community of their profile.
    followed = name.removeprefix("u_") if name.startswith("u_") else f"r/{name}"
    return None if data.raw("over18") else Event(event_id, EventKind.FOLLOW, NAME, None, text=followed)


def own_name(me: object) -> str:
    """Nothing if nobody is logged in. The answer comes with or without its envelope."""
    if not isinstance(me, dict):
        raise Changed
    return Fields(me).part("data").text("name") or Fields(me).text("name")


def plain(markdown: str) -> str:
    """Without the marks that people commonly use, and with each link spelled out."""
    text = unescape(markdown[:_LONGEST_TEXT], {"&#x200B;": "", "&nbsp;": " "})
    text = _LINK.sub(_spelled_out, _MARKS.sub("", text))
    return _ESCAPED.sub(r"\1", text).strip()


def _spelled_out(link: re.Match[str]) -> str:
    words, address = link[1], link[2]
    if not address.startswith(("http://", "https://")):
        return words
    return f"{address} " if words.startswith(("http://", "https://")) else f"{words} {address} "


def _fresh_post(row: Fields) -> Item | None:
    return thing(row) if _kind(row) == "t3" and not row.part("data").raw("stickied") else None


def _comment(row: Fields) -> Comment | None:
    data = row.part("data")
    if _kind(row) == "more" or data.raw("stickied") or required(data.text("body")) in _GONE:
        return None
    return Comment(
        clean_text(plain(data.text("body")), _LONGEST_TEXT), _author(data), data.count("score") or 0
    )


def _halves(thread: object) -> list[Listing]:
    """The post, then its comments."""
    halves = [Listing.of(half) for half in as_rows(thread)]
    if len(halves) != 2:
        raise Changed
    return halves


def _flattened(rows: list[object], depth: int) -> Iterator[object]:
    for row in rows:
        yield row
        # Where there are no replies, they are an empty string.
        replies = Fields(row).part("data", "replies", "data").raw("children")
        if isinstance(replies, list) and depth:
            yield from _flattened(replies, depth - 1)


def _kind(row: Fields) -> str:
    if row.text("kind") not in ("t1", "t3", "t5", "more"):
        raise Changed
    return row.text("kind")


def _full_name(data: Fields, name: str) -> str:
    return required(FULL_NAME.fullmatch(data.text(name)))[0]


def _author(data: Fields) -> str:
    return "" if data.text("author") in _GONE else data.text("author")


def _cover(post: Fields) -> str:
    previews = (image.part("source").text("url") for image in post.part("preview").parts("images"))
    gallery = (
        post.part("media_metadata", one.text("media_id"), "s").text("u")
        for one in post.part("gallery_data").parts("items")
    )
    linked = post.text("url") if _PICTURE.search(post.text("url")) else ""
    # A thumbnail may be a word, such as "self" or "spoiler".
    return first_cover(*previews, *gallery, linked, post.text("thumbnail"))
