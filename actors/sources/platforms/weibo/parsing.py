"""From Weibo's cards to items and comments."""

import re
from email.utils import parsedate_to_datetime

from actors.contracts.source import Changed, Comment
from actors.sources.json_fields import Fields, required
from actors.sources.platforms.weibo.identity import from_id
from actors.sources.posts import (
    counters,
    first_cover,
    headline,
    plain_text,
    rounded_count,
    text_with_links,
)
from storage.records import Item, clean_text

_POST_CARD = 9
_PROMOTED = 1
_TOPIC = r"#([^#]{1,60})#"
_READ_MORE = re.compile(r" *\.\.\.<a [^>]*>全文</a>\s*$")
# What the site writes for a repost that adds nothing.
_BARE_REPOSTS = ("转发微博", "轉發微博", "Repost", "")


def post_rows(data: Fields) -> list[object]:
    """Posts are on cards and in groups of cards. The rest is decoration."""
    cards = data.rows("cards")
    every = [one for card in cards for one in (card, *_grouped(Fields(card)))]
    if cards and not any("card_type" in Fields(card) or "mblog" in Fields(card) for card in cards):
        raise Changed
    return [
        card.raw("mblog")
        for card in map(Fields, every)
        if "mblog" in card or card.count("card_type") == _POST_CARD
    ]


def post(row: Fields) -> Item | None:
    identity = required(from_id(row.id("id")) or from_id(row.text("bid")))
    # A deleted post stays among the favourites, as a notice with no author.
    if row.raw("isAd") or row.count("mblogtype") == _PROMOTED or row.raw("deleted"):
        return None
    user, quoted = row.part("user"), row.part("retweeted_status")
    text = " // ".join(words for words in (_words(row), _words(quoted)) if words not in _BARE_REPOSTS)
    attached = row.part("page_info")
    is_video = attached.text("type") == "video"
    return Item(
        identity,
        title=headline(re.sub(rf"^(?:{_TOPIC}\s*)+", "", text) or text)
        or f"{required(user.text('screen_name'))}的微博",
        text=text,
        tags=tuple(re.findall(_TOPIC, text)),
        author=user.text("screen_name"),
        author_id=user.id("id"),
        cover_url=_cover(row) or _cover(quoted),
        published_s=_time(row.text("created_at")),
        duration_s=_seconds(attached.part("media_info").raw("duration")) if is_video else None,
        counters=counters(row, likes="attitudes_count", comments="comments_count", shares="reposts_count"),
        from_source=True,
    )


def comment(row: Fields) -> Comment:
    # A hashtag is a link too, to a search.
    text = text_with_links(
        row.given_text("text"), lambda address: "" if "weibo.cn/search?" in address else address
    )
    return Comment(text, row.part("user").text("screen_name"), rounded_count(row, "like_count") or 0)


def hot_word(row: Fields) -> str | None:
    return None if row.raw("is_ad") else required(clean_text(row.text("word"), 100).strip("#"))


def _grouped(card: Fields) -> list[object]:
    return card.rows("card_group") if "card_group" in card else []


def _words(row: Fields) -> str:
    return plain_text(_READ_MORE.sub("…", row.text("text")[:20_000]))


def _cover(row: Fields) -> str:
    attached = row.part("page_info")
    # A hashtag's picture is the same on every post that has it.
    preview = None if "topic" in attached.text("type") else attached.part("page_pic").raw("url")
    return first_cover(*(picture.part("large").raw("url") for picture in row.parts("pics")), preview)


def _time(written: str) -> float | None:
    """As in `Sun Aug 09 13:45:29 +0800 2026`. `strptime` would want the names in the user's own language."""
    try:
        moment = parsedate_to_datetime(written)
    except (ValueError, OverflowError):
        return None
    return moment.timestamp() if moment.tzinfo else None


def _seconds(duration: object) -> int | None:
    return int(duration) if isinstance(duration, int | float) and 1 <= duration < 10**6 else None
