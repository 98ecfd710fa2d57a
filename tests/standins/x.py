"""X's pages, as the extension sees them. The rows follow real recordings; the envelopes of some are constructed."""

import re
from urllib.parse import urlsplit

from actors.contracts.browsing import Visit
from tests.standins.browser import saw

CREATED = "Wed Jul 08 21:59:10 +0000 2026"


def user(handle):
    names = {"name": handle.title(), "screen_name": handle}
    return {"result": {"__typename": "User", "rest_id": str(sum(handle.encode())), "core": names}}


def tweet(number, text="", handle="barista", **legacy):
    legacy = {
        "full_text": text or f"Espresso note {number}",
        "created_at": CREATED,
        "favorite_count": 3,
        **legacy,
    }
    return {
        "__typename": "Tweet",
        "rest_id": str(number),
        "core": {"user_results": user(handle)},
        "legacy": legacy,
    }


def entry(entry_id, item_type, **content):
    return {"entryId": entry_id, "content": {"itemContent": {"itemType": item_type, **content}}}


def post_entry(result, prefix="tweet", **content):
    results = {"result": result} if result else {}
    return entry(f"{prefix}-{result.get('rest_id')}", "TimelineTweet", tweet_results=results, **content)


def module(entry_id, *entries):
    members = [{"entryId": f"{entry_id}-{one['entryId']}", "item": one["content"]} for one in entries]
    return {"entryId": entry_id, "content": {"items": members}}


def timeline(*entries, root="user.result.timeline.timeline"):
    cursor = {"entryId": "cursor-bottom-0", "content": {"cursorType": "Bottom", "value": "next"}}
    body = {"instructions": [{"type": "TimelineAddEntries", "entries": [*entries, cursor]}]}
    for name in reversed(["data", *root.split(".")]):
        body = {name: body}
    return body


def address(operation):
    return f"https://x.com/i/api/graphql/q1/{operation}?variables=%7B%7D"


def profile_link(handle):
    return f'<a href="/{handle}" aria-label="Profile" data-testid="AppTabBar_Profile_Link"><span>Profile</span></a>'


class StandInX:
    def __init__(self):
        self.handle = "me"
        self.is_empty = False
        self.tasks = []

    def __call__(self, task):
        self.tasks.append(task)
        if not self.handle:
            return Visit(url="https://x.com/i/flow/login?redirect_after_login=%2Fhome")
        operation, root, entries = self._page(urlsplit(task.url).path)
        loaded = (address(operation), timeline(*([] if self.is_empty else entries), root=root))
        kept = [loaded] if any(part in loaded[0] for part in task.capture) else []
        return saw(task, *kept, html=task.html and profile_link(self.handle))

    def _page(self, path):
        posts, by_user = [post_entry(tweet(n)) for n in (101, 103, 102)], "user.result.timeline.timeline"
        if focal := re.fullmatch(r"/i/status/(\d+)", path):
            reply = post_entry(tweet(int(focal[1]) + 1, "@barista Try a finer grind", "roaster"))
            entries = [post_entry(tweet(focal[1])), module("conversationthread-1", reply)]
            return "TweetDetail", "threaded_conversation_with_injections_v2", entries
        following = [entry("user-1", "TimelineUser", user_results=user("roaster"))]
        trends = [entry("trend-1", "TimelineTrend", name="Latte art")]
        return {
            "/search": ("SearchTimeline", "search_by_raw_query.search_timeline.timeline", posts),
            "/home": ("HomeTimeline", "home.home_timeline_urt", posts),
            "/explore/tabs/trending": ("GenericTimelineById", "timeline.timeline", trends),
            "/i/bookmarks": ("Bookmarks", "bookmark_timeline_v2.timeline", posts),
            "/me/likes": ("Likes", by_user, posts),
            "/me/following": ("Following", by_user, following),
            "/barista": ("UserTweets", by_user, posts),
        }[path]
