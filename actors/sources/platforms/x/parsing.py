"""From X's rows, and from those of the `twitter` command, to items, comments and events."""

import re
from collections.abc import Iterable, Mapping
from xml.sax.saxutils import unescape

from actors.contracts.source import Changed, Comment
from actors.sources.dates import read_date
from actors.sources.json_fields import Fields, as_rows, read_rows, required
from actors.sources.platforms.x.identity import NAME, from_id
from actors.sources.posts import best_first, first_cover, headline
from storage.records import Event, EventKind, Item, clean_text

_SHORT_LINK = re.compile(r"https://t\.co/[A-Za-z0-9]+")
_ADDRESSEES = re.compile(r"^(?:@[A-Za-z0-9_]+\s+)+")
_HASHTAG = re.compile(r"(?<![\w/&])#([^\W\d]\w*)")
_WITHHELD = ("TweetTombstone", "TweetUnavailable")


def post(row: Fields) -> Item | None:
    """A repost gives its original, because its own text is clipped."""
    if row.raw("tweet_results") == {}:
        return None
    tweet = _unwrapped(row.part("tweet_results"))
    if "retweeted_status_result" in tweet.part("legacy"):
        tweet = _unwrapped(tweet.part("legacy", "retweeted_status_result"))
    legacy = tweet.part("legacy")
    if tweet.text("__typename") in _WITHHELD or legacy.raw("possibly_sensitive") is True:
        return None
    if "full_text" not in legacy:
        raise Changed
    name, handle = _names(tweet.part("core", "user_results", "result"))
    pictures = (one.text("media_url_https") for one in legacy.part("extended_entities").parts("media"))
    return _item(
        tweet.text("rest_id"),
        heading=tweet.part("article", "article_results", "result").text("title"),
        text=_text(tweet),
        quoted=_text(_unwrapped(tweet.part("quoted_status_result"))),
        name=name,
        handle=handle,
        picture=next(pictures, ""),
        created=legacy.text("created_at"),
        counters={
            "views": tweet.part("views").count("count"),
            "likes": legacy.count("favorite_count"),
            "comments": legacy.count("reply_count"),
            "favorites": legacy.count("bookmark_count"),
            "shares": legacy.count("retweet_count"),
        },
    )


def printed_posts(data: object) -> list[Item]:
    """The command also prints an empty list when it no longer understands X, so that is no answer."""
    return required(read_rows(as_rows(data), _printed_post) or None)


def comments(conversation: Iterable[Item], post_id: str) -> list[Comment]:
    # Ids rise with time, and a conversation also holds the posts that led up to this one.
    replies = (one for one in conversation if int(one.identity.content_id) > int(post_id))
    return best_first(
        Comment(_ADDRESSEES.sub("", one.text), one.author, one.counters.get("likes", 0)) for one in replies
    )


def trend(row: Fields) -> str:
    return required(clean_text(row.text("name"), 200))


def follow_event(row: Fields) -> Event | None:
    user = row.part("user_results", "result")
    if row.raw("user_results") == {} or user.text("__typename") == "UserUnavailable":
        return None
    name, handle = _names(user)
    event_id = f"{NAME}:{EventKind.FOLLOW}:{required(user.text('rest_id'))}"
    return Event(event_id, EventKind.FOLLOW, NAME, None, text=name or handle, details={"author_id": handle})


def hides_posts(profile: object) -> bool:
    """Whether this answer to `UserByScreenName` is of an account that is gone, suspended or private."""
    user = Fields(profile).part("user", "result")
    is_private = True in (user.part("privacy").raw("protected"), user.part("legacy").raw("protected"))
    return profile == {} or user.text("__typename") == "UserUnavailable" or is_private


def _printed_post(row: Fields) -> Item:
    author, metrics = row.part("author"), row.part("metrics")
    # It gives the full links, but not which short ones they stand for.
    links = [link for link in as_rows(row.raw("urls")) if isinstance(link, str)]
    text = " ".join([_SHORT_LINK.sub("", unescape(row.text("text"))), *links])
    return _item(
        row.text("id"),
        heading=row.text("articleTitle"),
        text=text,
        quoted=_SHORT_LINK.sub("", unescape(row.part("quotedTweet").text("text"))),
        name=author.text("name"),
        handle=required(author.text("screenName")),
        picture=next((one.text("url") for one in row.parts("media") if one.text("type") == "photo"), ""),
        created=row.text("createdAt"),
        counters={
            # It writes 0 where X gave no figure.
            "views": metrics.count("views") or None,
            "likes": metrics.count("likes"),
            "comments": metrics.count("replies"),
            "favorites": metrics.count("bookmarks"),
            "shares": metrics.count("retweets"),
        },
    )


def _item(
    post_id: str,
    *,
    heading: str,
    text: str,
    quoted: str,
    name: str,
    handle: str,
    picture: str,
    created: str,
    counters: Mapping[str, int | None],
) -> Item:
    return Item(
        required(from_id(post_id)),
        title=heading or _opening(text) or _opening(quoted) or f"@{handle}",
        text=f"{text} “{quoted.strip()}”" if quoted.strip() else text,
        tags=_HASHTAG.findall(text),
        author=name or handle,
        author_id=handle,
        cover_url=first_cover(picture),
        published_s=read_date(created),
        counters={kind: count for kind, count in counters.items() if count is not None},
        from_source=True,
    )


def _opening(text: str) -> str:
    return headline(re.sub(r"https?://\S+", "", text))


def _unwrapped(holder: Fields) -> Fields:
    result = holder.part("result")
    return result.part("tweet") if "tweet" in result else result


def _names(user: Fields) -> tuple[str, str]:
    names = user.part("core" if "screen_name" in user.part("core") else "legacy")
    return names.text("name"), required(names.text("screen_name"))


def _text(tweet: Fields) -> str:
    legacy, note = tweet.part("legacy"), tweet.part("note_tweet", "note_tweet_results", "result")
    links = (*legacy.part("entities").parts("urls"), *note.part("entity_set").parts("urls"))
    full = {link.text("url"): link.text("expanded_url") for link in links}
    # A short link that is not listed leads only to the post's own pictures.
    text = note.text("text") or unescape(legacy.text("full_text"))
    return _SHORT_LINK.sub(lambda short: full.get(short[0], ""), text)
