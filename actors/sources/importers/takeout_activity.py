"""What one line of a Takeout history means, whichever form it came in."""

import math
import re
from collections.abc import Iterator
from itertools import chain, islice
from urllib.parse import parse_qs

from attrs import evolve, frozen

from actors.contracts.platforms import Platforms, split_web_url, under
from actors.sources.importers.event_ids import stable_id
from actors.sources.importers.reading import Reading, Record, Skipped
from storage.records import Event, EventKind, Item, Verdict, clean_text
from storage.wording import Text

ORIGIN = "takeout"
ADVERT = Skipped(Text("广告", "advert"))
POST = Skipped(Text("社区帖子", "community post"))
NO_LINK = Skipped(Text("已删除的视频或没有链接的记录", "removed video or record with no link"))
OTHER = Skipped(Text("与视频无关的活动", "activity that is not about a video"))
UNKNOWN_VERB = Skipped(
    Text("不是观看，也分不清是赞还是踩的记录", "record that is not a watch, and may be a like or a dislike")
)

CHANNEL_ID = r"UC[\w-]{22}"
_CHANNEL_LINK = re.compile(f"/channel/({CHANNEL_ID})")
_PLAIN_WATCH = re.compile(r"https://(?:www|music)\.youtube\.com/watch\?v=([\w-]{11})", re.ASCII)
_RECORDS_EXAMINED = 50


@frozen
class Activity:
    # What the verb says, if it is a known one. The link has the last word.
    kind: EventKind | None
    title: str
    url: str
    channel: str = ""
    channel_url: str = ""
    at_s: float | None = None
    written_time: str = ""
    advert: bool = False


def interpret_history(history: Iterator[tuple[Activity | Record, float]], platforms: Platforms) -> Reading:
    """Where the word for watching is known, another word is no watch. Where it is not, any word may be."""
    first = list(islice(history, _RECORDS_EXAMINED))
    kinds = [found.kind for found, _ in first if isinstance(found, Activity) and "watch?" in found.url]
    otherwise = None if kinds.count(EventKind.VIEW) > kinds.count(None) else EventKind.VIEW
    for found, done in chain(first, history):
        yield interpret(found, platforms, otherwise) if isinstance(found, Activity) else found, done


def interpret(
    activity: Activity, platforms: Platforms, otherwise: EventKind | None = None
) -> Event | Skipped:
    if activity.advert:
        return ADVERT
    if not activity.url:
        return NO_LINK
    # Nearly every record is of this form, and taking a link apart is the dearest part of reading one.
    if watch := _PLAIN_WATCH.fullmatch(activity.url):
        identity = platforms.from_id(watch[1], "youtube")
    else:
        link = split_web_url(activity.url)
        if link is None or not under(link.hostname, ("youtube.com", "youtu.be")):
            return OTHER
        if link.path.startswith("/post/") or link.path.endswith("/community"):
            return POST
        if query := clean_text(parse_qs(link.query).get("search_query", [""])[0], 500):
            return _event(activity, EventKind.SEARCH, text=query)
        if activity.kind is EventKind.FOLLOW:
            return _follow(activity, platforms)
        identity = platforms.identify(activity.url)
    if identity is None or identity.content_type != "video":
        return OTHER
    channel_id = _CHANNEL_LINK.search(activity.channel_url)
    item = Item(
        identity,
        platforms.bare_title(identity, activity.title),
        author=activity.channel,
        author_id=channel_id[1] if channel_id else "",
    )
    kind = activity.kind or otherwise
    return _event(activity, kind, item) if kind else UNKNOWN_VERB


def _follow(activity: Activity, platforms: Platforms) -> Event:
    """With the channel's id, where the link gives it, so that its uploads can be tracked."""
    event = _event(activity, EventKind.FOLLOW, text=clean_text(activity.title, 500))
    channel_id, channel = _CHANNEL_LINK.search(activity.url), platforms.identify(activity.url)
    if not (channel_id and channel):
        return event
    return evolve(event, details={"platform": channel.platform, "author_id": channel_id[1]})


def _event(activity: Activity, kind: EventKind, item: Item | None = None, text: str = "") -> Event:
    # HTML has only whole seconds. A date that cannot be read still keeps repeat views apart.
    when = activity.written_time if activity.at_s is None else str(math.floor(activity.at_s))
    event_id = stable_id(ORIGIN, kind, item.key if item else text, when)
    verdict = Verdict.DISLIKE if kind is EventKind.FEEDBACK else None
    return Event(event_id, kind, ORIGIN, activity.at_s, item, text, verdict)
