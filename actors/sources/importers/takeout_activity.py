"""What one line of a Takeout history means, whichever form it came in."""

import math
import re
from urllib.parse import parse_qs

from attrs import frozen

from actors.contracts.platforms import Platforms, split_web_url, under
from actors.sources.importers.event_ids import stable_id
from actors.sources.importers.reading import Skipped
from storage.records import Event, EventKind, Item, Verdict, clean_text
from storage.wording import Text

ORIGIN = "takeout"
ADVERT = Skipped(Text("广告", "advert"))
POST = Skipped(Text("社区帖子", "community post"))
NO_LINK = Skipped(Text("已删除的视频或没有链接的记录", "removed video or record with no link"))
OTHER = Skipped(Text("与视频无关的活动", "activity that is not about a video"))
UNREADABLE = Skipped(Text("无法读取的记录", "unreadable record"))

CHANNEL_ID = r"UC[\w-]{22}"


@frozen
class Activity:
    # What the verb says. The link has the last word.
    kind: EventKind
    title: str
    url: str
    channel: str = ""
    channel_url: str = ""
    at_s: float | None = None
    written_time: str = ""
    advert: bool = False


def interpret(activity: Activity, platforms: Platforms) -> Event | Skipped:
    if activity.advert:
        return ADVERT
    if not activity.url:
        return NO_LINK
    link = split_web_url(activity.url)
    if link is None or not under(link.hostname, ("youtube.com", "youtu.be")):
        return OTHER
    if link.path.startswith("/post/") or link.path.endswith("/community"):
        return POST
    if query := clean_text(parse_qs(link.query).get("search_query", [""])[0], 500):
        return _event(activity, EventKind.SEARCH, text=query)
    if activity.kind is EventKind.FOLLOW:
        return _event(activity, EventKind.FOLLOW, text=clean_text(activity.title, 500))
    identity = platforms.identify(activity.url)
    if identity is None or identity.content_type != "video":
        return OTHER
    channel_id = re.search(f"/channel/({CHANNEL_ID})", activity.channel_url)
    item = Item(
        identity,
        platforms.bare_title(identity, activity.title),
        author=activity.channel,
        author_id=channel_id[1] if channel_id else "",
    )
    return _event(activity, activity.kind, item)


def _event(activity: Activity, kind: EventKind, item: Item | None = None, text: str = "") -> Event:
    # HTML has only whole seconds. A date that cannot be read still keeps repeat views apart.
    when = activity.written_time if activity.at_s is None else str(math.floor(activity.at_s))
    event_id = stable_id(ORIGIN, kind, item.key if item else text, when)
    verdict = Verdict.DISLIKE if kind is EventKind.FEEDBACK else None
    return Event(event_id, kind, ORIGIN, activity.at_s, item, text, verdict)
