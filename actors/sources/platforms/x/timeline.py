"""The one envelope that X puts every list in: instructions, which add entries, which may be modules of more."""

from collections.abc import Iterator, Sequence

from attrs import frozen

from actors.contracts.source import Changed
from actors.sources.json_fields import Fields, required

_DEEPEST_ROOT = 8
# What stands between the rows of a list, or in place of them.
_FURNITURE = {
    "TimelineFrame",
    "TimelineMessagePrompt",
    "TimelinePrompt",
    "TimelineTimelineCursor",
    "TimelineUser",
}


@frozen
class Wanted:
    item_type: str
    # How their entries' ids begin. Those of adverts and suggestions begin otherwise.
    prefixes: tuple[str, ...]


POSTS = Wanted("TimelineTweet", ("tweet-", "profile-conversation-", "home-conversation-"))
CONVERSATION = Wanted("TimelineTweet", ("tweet-", "conversationthread-"))
USERS = Wanted("TimelineUser", ("user-",))
TRENDS = Wanted("TimelineTrend", ("",))


@frozen
class Timeline:
    # The `itemContent` of each entry that was wanted.
    rows: list[object]
    goes_on: bool


def read_timeline(pages: Sequence[object], wanted: Wanted) -> Timeline:
    if not pages:
        raise Changed
    read = [_page(data, wanted) for data in pages]
    return Timeline([row for page in read for row in page.rows], read[-1].goes_on)


def _page(data: object, wanted: Wanted) -> Timeline:
    instructions = required(_root(data, _DEEPEST_ROOT)).parts("instructions")
    has_ended = any(
        one.text("type") == "TimelineTerminateTimeline" and "Bottom" in one.text("direction")
        for one in instructions
    )
    rows, cursors, has_unknown = [], set(), False
    for entry_id, holder in _entries(instructions):
        content = holder.part("itemContent")
        item_type = content.text("itemType")
        if "promoted-" in entry_id or "promotedMetadata" in content:
            continue
        if cursor := holder.text("cursorType") or content.text("cursorType"):
            cursors.add(cursor)
        elif item_type == wanted.item_type and entry_id.startswith(wanted.prefixes):
            rows.append(holder.raw("itemContent"))
        elif item_type == wanted.item_type or item_type not in _FURNITURE:
            has_unknown = True
    # An empty list still has its cursors, or is told to end.
    if not rows and (has_unknown or not (cursors or has_ended)):
        raise Changed
    return Timeline(rows, bool(rows) and "Bottom" in cursors and not has_ended)


def _root(data: object, depth: int) -> Fields | None:
    """The path to it differs with each operation, and is renamed from time to time."""
    if not isinstance(data, dict) or not depth:
        return None
    if isinstance(data.get("instructions"), list):
        return Fields(data)
    return next(filter(None, (_root(inner, depth - 1) for inner in data.values())), None)


def _entries(instructions: Sequence[Fields]) -> Iterator[tuple[str, Fields]]:
    for instruction in instructions:
        single = [instruction.part("entry")] if "entry" in instruction else []
        for entry in (*single, *instruction.parts("entries"), *instruction.parts("moduleItems")):
            content = entry.part("content")
            if "items" not in content:
                yield entry.text("entryId"), entry.part("item") if "item" in entry else content
            for member in content.parts("items"):
                yield f"{entry.text('entryId')} {member.text('entryId')}", member.part("item")
