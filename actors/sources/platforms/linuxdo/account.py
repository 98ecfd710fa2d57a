"""The user's own bookmarks, likes and read topics, a page at a time."""

import re
from urllib.parse import quote

from actors.contracts.browsing import Captured
from actors.contracts.source import AccountPage, LoggedOut
from actors.sources import visits
from actors.sources.importers.times import from_iso
from actors.sources.json_fields import Fields, read_rows, required
from actors.sources.platforms.discourse.parsing import Forum, is_public
from actors.sources.platforms.linuxdo.identity import LABEL, NAME, from_id
from actors.sources.platforms.linuxdo.tab import Tab, fields
from actors.sources.posts import undated_event
from storage.records import Event, EventKind, Item
from storage.wording import Cause, Refusal, Text

SESSION = "/session/current.json"
LISTS = {
    "bookmarks": "/u/{user}/bookmarks.json?page={place}",
    "likes": "/user_actions.json?username={user}&filter=1&offset={place}",
    "read": "/read.json?page={place}",
}

_SOMEONE_ELSE = Text(
    "浏览器里登录的是另一个 Linux.do 账号。请换回来，或重新连接账号。",
    "Your browser is logged in to another Linux.do account. Switch back, or connect the account again.",
)


def user_in(session: Captured) -> str:
    if session.status in (403, 404):
        raise visits.logged_out(LABEL)
    return required(fields(session).part("current_user").text("username"))


async def read_list(tab: Tab, user: str, name: str, cursor: str) -> AccountPage:
    """An empty cursor, or one that this did not give out, reads from the start."""
    if name not in LISTS:
        raise Refusal(Text("Linux.do 没有这个列表。", "Linux.do has no such list."), Cause.MISSING)
    place = int(cursor) if re.fullmatch(r"[0-9]{1,6}", cursor) else 0
    path = LISTS[name].format(user=quote(user, safe=""), place=place)
    session, response = await tab.get("account", SESSION, path)
    # Read topics are those of whoever is logged in, and likes are given even to a guest.
    if user_in(session) != user:
        raise LoggedOut(_SOMEONE_ELSE)
    reading = {"bookmarks": _bookmarks, "likes": _likes, "read": _read_topics}[name]
    return reading(tab.forum, fields(response), place)


def _bookmarks(forum: Forum, answer: Fields, page: int) -> AccountPage:
    def read(row: Fields) -> Event | None:
        kind = row.text("bookmarkable_type")
        number = row.id("bookmarkable_id" if kind == "Topic" else "topic_id")
        # A chat message can be bookmarked too.
        return _event(forum, EventKind.FAVORITE, number, row) if kind in ("Topic", "Post", "") else None

    # With no bookmarks, the envelope is left out.
    listed = answer.part("user_bookmark_list") if "user_bookmark_list" in answer else answer
    events = read_rows(listed.rows("bookmarks"), read)
    return AccountPage(events, str(page + 1) if listed.text("more_bookmarks_url") else None)


def _likes(forum: Forum, answer: Fields, offset: int) -> AccountPage:
    rows = answer.rows("user_actions")
    events = read_rows(rows, lambda row: _event(forum, EventKind.LIKE, row.id("topic_id"), row))
    return AccountPage(events, str(offset + len(rows)) if rows else None)


def _read_topics(forum: Forum, answer: Fields, page: int) -> AccountPage:
    events = [undated_event(NAME, EventKind.VIEW, item) for item in forum.listed(answer, with_pinned=True)]
    return AccountPage(events, str(page + 1) if answer.part("topic_list").text("more_topics_url") else None)


def _event(forum: Forum, kind: EventKind, number: str, row: Fields) -> Event | None:
    """One for a topic, however many of its posts it was done to. The row's author and time are not the topic's."""
    item = Item(required(from_id(number)), required(row.text("title")), tags=forum.tags(row))
    event = Event(f"{NAME}:{kind}:{number}", kind, NAME, from_iso(row.text("created_at")), item)
    return event if is_public(row) else None
