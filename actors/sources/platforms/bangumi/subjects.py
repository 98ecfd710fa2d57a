"""From a subject to an item. Each list gives a slimmer or an older form of the same fields."""

from datetime import UTC, datetime

from actors.sources.json_fields import Fields, required
from actors.sources.platforms.bangumi.identity import from_id
from actors.sources.posts import first_cover
from storage.records import Item

BOOK, ANIME, MUSIC, GAME, LIVE_ACTION = 1, 2, 3, 4, 6

_CATEGORIES = {BOOK: "书籍", ANIME: "动画", MUSIC: "音乐", GAME: "游戏", LIVE_ACTION: "三次元"}
# There is no author field. The first of these that the infobox has stands for one.
_MAKERS = {
    BOOK: ("作者", "原作", "作画", "出版社"),
    ANIME: ("导演", "原作", "动画制作", "製作"),
    MUSIC: ("艺术家", "作曲", "厂牌"),
    GAME: ("开发", "发行", "游戏开发商"),
    LIVE_ACTION: ("导演", "编剧", "主演"),
}
# Users' tags come most used first, and trail off into private jokes.
_TAGS_KEPT = 10


def item(row: Fields) -> Item:
    kind, images = required(row.count("type")), row.part("images")
    states = ("wish", "collect", "doing", "on_hold", "dropped")
    collectors = row.count("collection_total") or sum(
        row.part("collection").count(one) or 0 for one in states
    )
    return Item(
        required(from_id(row.id("id"))),
        title=required(row.text("name_cn").strip() or row.text("name")),
        text=row.text("summary") or row.text("short_summary"),
        tags=(_CATEGORIES.get(kind, ""), *_tags(row)),
        author=_maker(row, kind),
        # In the calendar's older form, `common` is a thumbnail.
        cover_url=first_cover(images.raw("large" if "air_date" in row else "common"), images.raw("large")),
        published_s=_date_s(row.text("date") or row.text("air_date")),
        counters={name: count for name, count in {"favorites": collectors, **_rating(row)}.items() if count},
        from_source=True,
    )


def candidate(row: Fields) -> Item | None:
    return None if row.raw("nsfw") else item(row)


def relative(row: Fields) -> Item | None:
    """Most of a franchise's list is its singles and soundtracks, which would crowd out the rest."""
    return None if row.count("type") == MUSIC else candidate(row)


def _rating(row: Fields) -> dict[str, int | None]:
    """The slimmer forms have the score and the rank outside `rating`."""
    rating = row.part("rating")
    score = rating.raw("score") or row.raw("score")
    return {
        "score_tenths": round(score * 10) if isinstance(score, int | float) and 0 < score <= 10 else None,
        "raters": rating.count("total"),
        "rank": rating.count("rank") or row.count("rank"),
    }


def _tags(row: Fields) -> list[str]:
    official = row.raw("meta_tags")
    names = [tag for tag in official if isinstance(tag, str)] if isinstance(official, list) else []
    return names + [tag.text("name") for tag in row.parts("tags")[:_TAGS_KEPT]]


def _maker(row: Fields, kind: int) -> str:
    infobox = {
        line.text("key"): line.text("value")
        or "、".join(filter(None, (v.text("v") for v in line.parts("value"))))
        for line in row.parts("infobox")
    }
    return next(filter(None, map(infobox.get, _MAKERS.get(kind, ()))), "")


def _date_s(day: str) -> float | None:
    """None before 1970 too, which Windows cannot show as a time."""
    try:
        at_s = datetime.strptime(day, "%Y-%m-%d").replace(tzinfo=UTC).timestamp()
    except ValueError:
        return None
    return at_s if at_s > 0 else None
