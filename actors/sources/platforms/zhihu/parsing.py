"""From Zhihu's rows to items, comments and events. Keys are in the API's spelling."""

import re
from urllib.parse import parse_qs

from attrs import evolve

from actors.contracts.platforms import split_web_url
from actors.contracts.source import Comment
from actors.sources.importers.markup import unescape
from actors.sources.json_fields import Fields, required
from actors.sources.platforms.zhihu.identity import KINDS, NAME, from_id, identify, question_in
from actors.sources.posts import (
    counters,
    first_cover,
    headline,
    plain_text,
    text_with_links,
    undated_event,
    undated_follow,
)
from storage.records import Event, EventKind, Item

_UPVOTES = ("MEMBER_VOTEUP_ANSWER", "MEMBER_VOTEUP_ARTICLE")


def content(row: Fields, cover: object = None) -> Item | None:
    """Lists mix in people, topics and adverts. A row's own `url` is the API's, so the link is built."""
    kind = required(row.text("type"))
    if kind not in KINDS:
        return None
    question = row.part("question")
    # Whoever asked a question did not write what is read under it, and is often a placeholder.
    author = Fields(None) if kind == "question" else row.part("author")
    text = plain_text(
        row.text("excerpt") or row.text("excerpt_title") or row.text("content") or row.text("description")
    )
    pictures = (*row.part("thumbnail_info").parts("thumbnails"), *row.parts("content"))
    return Item(
        required(from_id(f"{kind}:{row.id('id')}", question.id("id"))),
        title=required(_title(question) or _title(row) or headline(text)),
        text=text,
        tags=tuple(topic.text("name") for topic in question.parts("topics") or row.parts("topics")),
        author=_unmarked(author.text("name")),
        author_id=author.text("url_token"),
        cover_url=first_cover(
            *map(row.raw, ("thumbnail", "image_url", "title_image")),
            *(one.raw("url") for one in pictures if one.text("type") in ("image", "")),
            cover,
        ),
        published_s=row.time("created_time") or row.time("created"),
        counters=counters(
            row,
            likes="like_count" if kind == "pin" else "voteup_count",
            comments="answer_count" if kind == "question" else "comment_count",
            favorites="favorites_count" if "favorites_count" in row else "favlists_count",
        ),
        from_source=True,
    )


def card(row: Fields) -> Item | None:
    """A row of a search, a feed or a question, which holds its item. Grouped cards hold none."""
    if "advert" in row.text("type") or "ad" in row:
        return None
    return content(row.part("object" if "object" in row else "target"))


def hot_question(row: Fields) -> Item | None:
    target = row.part("target")
    if "title_area" not in target:
        return content(target, next((child.raw("thumbnail") for child in row.parts("children")), None))
    # The form that the page itself is drawn from.
    identity = identify(required(split_web_url(target.part("link").text("url"))))
    return Item(
        required(identity),
        title=required(target.part("title_area").text("text")),
        text=target.part("excerpt_area").text("text"),
        cover_url=first_cover(target.part("image_area").raw("url")),
        from_source=True,
    )


def comment(row: Fields) -> Comment:
    text = text_with_links(row.given_text("content"), _unwrapped)
    return Comment(text, row.part("author").text("name"), row.count("like_count") or 0)


def view_event(row: Fields) -> Event | None:
    data = row.part("data")
    extra, shown = data.part("extra"), data.part("content")
    if required(kind := extra.text("content_type")) not in KINDS:
        return None
    question = extra.id("question_token") or question_in(data.part("action").text("url"))
    summary = plain_text(shown.text("summary"))
    # Not `from_source`: a history row knows too little to replace what is stored, or to go undescribed.
    item = Item(
        required(from_id(f"{kind}:{extra.id('content_token')}", question)),
        title=required(_title(data.part("header")) or headline(summary)),
        text=summary,
        author=shown.text("author_name"),
    )
    at_s = extra.time("read_time")
    return Event(
        f"{NAME}:{EventKind.VIEW}:{item.identity.content_id}:{at_s or 0}", EventKind.VIEW, NAME, at_s, item
    )


def upvote_event(row: Fields) -> Event | None:
    # Not by `action_text`, which may begin with a name.
    if required(row.text("verb")) not in _UPVOTES:
        return None
    return _event(EventKind.LIKE, content(row.part("target")), row.time("created_time"))


def favorite_event(row: Fields) -> Event | None:
    return _event(EventKind.FAVORITE, content(row.part("content")), None)


def follow_event(row: Fields) -> Event:
    return undated_follow(NAME, required(row.text("url_token")), required(row.text("name")))


def _event(kind: EventKind, item: Item | None, at_s: int | None) -> Event | None:
    return evolve(undated_event(NAME, kind, item), at_s=at_s) if item else None


def _title(row: Fields) -> str:
    return _unmarked(row.text("title") or row.text("name"))


def _unmarked(text: str) -> str:
    """A search marks its matches. Any other tag in a title is what the question is about."""
    return unescape(re.sub(r"</?em>", "", text)).strip()


def _unwrapped(address: str) -> str:
    parts = split_web_url(address)
    if parts and parts.hostname == "link.zhihu.com":
        return parse_qs(parts.query).get("target", [""])[0]
    return address
