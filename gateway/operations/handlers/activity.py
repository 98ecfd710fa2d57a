"""What the user did and what was learned from it, newest first, in plain words."""

import heapq
import re
from collections.abc import Sequence
from functools import partial
from itertools import islice
from sqlite3 import Connection

from actors.journal.acts import what_was_done
from actors.tree import Tree
from gateway.operations import client_shapes as shapes
from gateway.operations.handlers.cards import timestamp
from storage import claims, events
from storage.claims import Change
from storage.records import LARGEST_INTEGER, Entry, EventKind, Verdict
from storage.wording import Refusal, Text

# The last event and the last change to the profile that earlier pages had.
_CURSOR = re.compile(r"([0-9]{1,19})-([0-9]{1,19})")
# An edit is told by its change. The others are mere movements on a page.
_UNTOLD = (
    EventKind.EDIT,
    EventKind.SCROLL,
    EventKind.HOVER,
    EventKind.PAUSE,
    EventKind.SEEK,
    EventKind.SNAPSHOT,
)
_GLAD = (EventKind.LIKE, EventKind.COIN, EventKind.FAVORITE, EventKind.FOLLOW, Verdict.LIKE)
_NOTHING_YET = Text("还没有动态。", "Nothing has happened yet.")


async def feed(tree: Tree, request: shapes.ActivityRequest) -> shapes.Activity:
    position, change_id = _place(request.before)
    found = await tree.around.database.read(
        partial(_latest, position=position, change_id=change_id, limit=request.limit + 1)
    )
    page, has_more = found[: request.limit], len(found) > request.limit
    position = min((one.position for one in page if isinstance(one, Entry)), default=position)
    change_id = min((one.id for one in page if isinstance(one, Change)), default=change_id)
    items = [_done(one) if isinstance(one, Entry) else _learned(one) for one in page]
    return shapes.Activity(
        live_summary=_going_on(tree),
        headline=items[0].summary if items else _NOTHING_YET,
        items=items,
        has_more=has_more,
        next_cursor=f"{position}-{change_id}" if has_more else "",
    )


def _place(cursor: str) -> tuple[int, int]:
    if not cursor:
        return LARGEST_INTEGER, LARGEST_INTEGER
    if not (parts := _CURSOR.fullmatch(cursor)):
        raise Refusal(Text("before 不是有效的 cursor。", "The cursor in before is not valid."))
    return min(int(parts[1]), LARGEST_INTEGER), min(int(parts[2]), LARGEST_INTEGER)


def _latest(db: Connection, position: int, change_id: int, limit: int) -> list[Entry | Change]:
    # The plus keeps SQLite on the position range, off the index of kinds.
    condition = f"position < ? AND +kind NOT IN ({', '.join('?' * len(_UNTOLD))})"
    condition += " AND json_extract(details, '$.context.self_test') IS NULL"
    done = list(islice(events.where(db, condition, (position, *_UNTOLD)), limit))
    learned: Sequence[Entry | Change] = claims.changes(db, change_id, limit)
    return list(islice(heapq.merge(learned, done, key=_when_s, reverse=True), limit))


def _when_s(one: Entry | Change) -> float:
    return one.effective_s if isinstance(one, Entry) else one.at_s


def _done(entry: Entry) -> shapes.Doing:
    event, did = entry.event, what_was_done(entry.event)
    title = event.item.title if event.item else ""
    wording = (
        Text("{did}《{subject}》", "{did} “{subject}”")
        if title
        else Text("{did}“{subject}”", "{did} “{subject}”")
    )
    subject = title or event.text or (event.item.identity.url if event.item else "")
    return shapes.Doing(
        id=f"event-{entry.position}",
        kind=event.kind.value,
        summary=wording.fill(did=did, subject=subject) if subject else did,
        detail=Text.verbatim((event.text or event.item.author) if event.item and title else ""),
        created_at=timestamp(entry.effective_s),
        tone="success" if (event.verdict or event.kind) in _GLAD else "info",
    )


def _learned(change: Change) -> shapes.Doing:
    summary = (
        Text("已撤销：{what}", "Undone: {what}").fill(what=change.summary)
        if change.undone
        else change.summary
    )
    return shapes.Doing(
        f"change-{change.id}", "profile_update", summary, change.why, timestamp(change.at_s), "info"
    )


def _going_on(tree: Tree) -> Text:
    if work := tree.around.work.current:
        return work[0].message
    if not tree.is_set_up:
        return Text("先告诉我你喜欢什么吧。", "Tell me what you like, to begin.")
    if ready := tree.keeper.stock.value.available:
        return Text(f"还有 {ready} 条内容等你来看。", f"{ready} more for you to see.")
    return Text("暂时没有新内容。", "There is nothing new for now.")
