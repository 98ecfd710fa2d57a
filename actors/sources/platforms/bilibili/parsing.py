"""From Bilibili's rows to items and events."""

import html
import re

from actors.contracts.platforms import split_web_url, under, web_url
from actors.sources.json_fields import Fields, required
from actors.sources.platforms.bilibili.identity import NAME, from_aid, from_id
from actors.sources.posts import counters
from storage.records import Event, EventKind, Identity, Item

COVER_HOSTS = ("hdslb.com", "biliimg.com")
# A shorter watch would be read as a quick exit, and imported history never counts against a video.
LEAST_WATCH_S = 5

_WATCHED_TO_THE_END = -1
_FAVORITE_IS_VIDEO = 2
_REMOVED_TITLE = "已失效视频"


def video(row: Fields) -> Item:
    """The form that details, related videos and rankings share."""
    owner = row.part("owner")
    return Item(
        _identity(row, "aid"),
        title=required(row.text("title")),
        text=_description(row.text("desc")),
        tags=(row.text("tname"), row.text("tname_v2")),
        author=owner.text("name"),
        author_id=str(owner.count("mid") or ""),
        cover_url=cover(row.text("pic")),
        published_s=row.time("pubdate"),
        duration_s=row.count("duration") or None,
        counters=counters(
            row.part("stat"),
            views="view",
            likes="like",
            comments="reply",
            favorites="favorite",
            shares="share",
            danmaku="danmaku",
        ),
        from_source=True,
    )


def home_card(row: Fields) -> Item | None:
    # An advert may call itself a video too.
    return video(row) if required(row.text("goto")) == "av" and not row.raw("business_info") else None


def search_result(row: Fields) -> Item | None:
    if required(row.text("type")) != "video":
        return None
    return Item(
        _identity(row, "aid"),
        title=required(_unmarked(row.text("title"))),
        text=_description(_unmarked(row.text("description"))),
        tags=(row.text("typename"), *row.text("tag").split(",")),
        author=row.text("author"),
        author_id=str(row.count("mid") or ""),
        cover_url=cover(row.text("pic")),
        published_s=row.time("pubdate"),
        duration_s=seconds(row.text("duration")),
        counters=counters(
            row, views="play", likes="like", comments="review", favorites="favorites", danmaku="video_review"
        ),
        from_source=True,
    )


def upload(row: Fields) -> Item | None:
    # Courses and members' videos open only for those who have paid.
    if any(row.raw(flag) for flag in ("is_lesson_video", "is_pay", "is_charging_arc")):
        return None
    return Item(
        _identity(row, "aid"),
        title=required(row.text("title")),
        text=_description(row.text("description")),
        author=row.text("author"),
        author_id=str(row.count("mid") or ""),
        cover_url=cover(row.text("pic")),
        published_s=row.time("created"),
        duration_s=seconds(row.text("length")),
        counters=counters(row, views="play", comments="comment", danmaku="video_review"),
        from_source=True,
    )


def feed_post(row: Fields) -> Item | None:
    if required(row.text("type")) != "DYNAMIC_TYPE_AV":
        return None
    post = row.part("modules")
    archive, author = post.part("module_dynamic", "major", "archive"), post.part("module_author")
    return Item(
        _identity(archive, "aid"),
        title=required(archive.text("title")),
        text=_description(archive.text("desc")),
        author=author.text("name"),
        author_id=str(author.count("mid") or ""),
        cover_url=cover(archive.text("cover")),
        published_s=author.time("pub_ts"),
        duration_s=seconds(archive.text("duration_text")),
        counters=counters(archive.part("stat"), views="play", danmaku="danmaku")
        | counters(post.part("module_stat", "like"), likes="count")
        | counters(post.part("module_stat", "comment"), comments="count"),
        from_source=True,
    )


def view_event(row: Fields) -> Event | None:
    watched = row.part("history")
    if required(watched.text("business")) != "archive":
        return None
    item = Item(
        _identity(watched, "oid"),
        title=required(row.text("title")),
        tags=(row.text("tag_name"),),
        author=row.text("author_name"),
        author_id=str(row.count("author_mid") or ""),
        cover_url=cover(row.text("cover")),
        duration_s=row.count("duration") or None,
    )
    if item.title == _REMOVED_TITLE:
        return None
    watched_s = item.duration_s if row.raw("progress") == _WATCHED_TO_THE_END else row.count("progress")
    details = {}
    if watched_s and watched_s >= LEAST_WATCH_S:
        details["watch_seconds"] = watched_s
        if item.duration_s:
            details["video_duration_seconds"] = item.duration_s
    at_s = required(row.time("view_at"))
    event_id = _event_id(EventKind.VIEW, item.identity.content_id, at_s)
    return Event(event_id, EventKind.VIEW, NAME, at_s, item, details=details)


def favorite_event(row: Fields) -> Event | None:
    # The lowest bit of `attr` is set whoever removed the video.
    removed = (row.count("attr") or 0) & 1 or row.text("title") == _REMOVED_TITLE
    if required(row.count("type")) != _FAVORITE_IS_VIDEO or removed:
        return None
    uploader = row.part("upper")
    item = Item(
        _identity(row, "id"),
        title=required(row.text("title")),
        text=_description(row.text("intro")),
        author=uploader.text("name"),
        author_id=str(uploader.count("mid") or ""),
        cover_url=cover(row.text("cover")),
        published_s=row.time("pubtime"),
        duration_s=row.count("duration") or None,
        counters=counters(row.part("cnt_info"), views="play", favorites="collect", danmaku="danmaku"),
    )
    at_s = row.time("fav_time")
    event_id = _event_id(EventKind.FAVORITE, item.identity.content_id, at_s)
    return Event(event_id, EventKind.FAVORITE, NAME, at_s, item)


def follow_event(row: Fields) -> Event:
    at_s = row.time("mtime")
    author_id, name = str(required(row.count("mid"))), required(row.text("uname"))
    event_id = _event_id(EventKind.FOLLOW, author_id, at_s)
    return Event(event_id, EventKind.FOLLOW, NAME, at_s, text=name, details={"author_id": author_id})


def _event_id(kind: EventKind, subject: str, at_s: int | None) -> str:
    return f"{NAME}:{kind}:{subject}:{at_s or 0}"


def _identity(row: Fields, aid_field: str) -> Identity:
    # Some rows leave the BV id blank.
    return required(from_id(row.text("bvid")) or from_aid(row.count(aid_field) or 0))


def cover(address: str) -> str:
    parts = split_web_url(web_url(address))
    if parts is None:
        return ""
    return (parts._replace(scheme="https") if under(parts.hostname, COVER_HOSTS) else parts).geturl()


def _description(text: str) -> str:
    # The site puts a dash where the uploader wrote nothing.
    return "" if text == "-" else text


def _unmarked(text: str) -> str:
    # Cut first: `unescape` fails on a character reference of thousands of digits.
    return html.unescape(re.sub(r"</?em\b[^>]*>", "", text[:4000]))


def seconds(clock: str) -> int | None:
    if not re.fullmatch(r"[0-9]{1,6}(:[0-9]{1,2}){1,2}", clock):
        return None
    return sum(int(part) * 60**place for place, part in enumerate(reversed(clock.split(":")))) or None
