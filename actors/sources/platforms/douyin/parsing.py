"""From Douyin's rows to items, comments and events."""

import re

from attrs import evolve

from actors.contracts.source import Comment
from actors.sources.json_fields import Fields, required
from actors.sources.platforms.douyin.identity import NAME, from_id
from actors.sources.posts import counters, first_cover, headline, undated_follow
from storage.records import Event, Item


def post(row: Fields) -> Item | None:
    """A live room has no id, and so is skipped as unreadable."""
    identity = required(from_id(row.id("aweme_id")))
    if row.raw("is_ads"):
        return None
    text, author = row.text("desc").strip() or row.text("preview_title"), row.part("author")
    video, images = row.part("video"), row.parts("images")
    pictures = (video.part("cover"), video.part("origin_cover"), *images)
    without_tags = re.sub(r"#[^\s#]+", "", text).strip()
    return Item(
        evolve(identity, content_type="note") if images else identity,
        title=headline(without_tags or text) or f"{required(author.text('nickname'))}的作品",
        text=text,
        tags=(
            *(tag.text("tag_name") for tag in row.parts("video_tag")),
            *(tag.text("hashtag_name") for tag in row.parts("text_extra")),
        ),
        author=author.text("nickname"),
        author_id=author.text("sec_uid"),
        cover_url=first_cover(*map(_first_mirror, pictures)),
        published_s=row.time("create_time"),
        duration_s=(row.count("duration") or 0) // 1000 or None,
        # Not `play_count`, which is always 0.
        counters=counters(
            row.part("statistics"),
            likes="digg_count",
            comments="comment_count",
            favorites="collect_count",
            shares="share_count",
        ),
        from_source=True,
    )


def search_result(row: Fields) -> Item | None:
    return post(row.part("aweme_info"))


def comment(row: Fields) -> Comment:
    return Comment(row.given_text("text"), row.part("user").text("nickname"), row.count("digg_count") or 0)


def follow_event(row: Fields) -> Event:
    return undated_follow(NAME, required(row.text("sec_uid")), required(row.text("nickname")))


def _first_mirror(picture: Fields) -> object:
    mirrors = picture.raw("url_list")
    return mirrors[0] if isinstance(mirrors, list) and mirrors else None
