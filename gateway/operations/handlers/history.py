"""The last 30 days of cards, and putting back what was removed."""

import re

from actors.contracts.platforms import Platforms
from actors.contracts.world import DAY_S
from actors.tree import Tree
from gateway.operations import history_shapes as shapes
from gateway.operations.handlers import saved
from gateway.operations.handlers.cards import timestamp
from gateway.operations.saved_shapes import SaveRequest
from storage import card_history
from storage.card_history import Context, Place, Row
from storage.records import Event, EventKind, Verdict
from storage.saved import SavedList
from storage.wording import Cause, Refusal, Text

RETENTION_DAYS = 30

_CURSOR = re.compile(r"([a-z]+)_([0-9]{1,12}\.[0-9]{1,20})_([0-9]{1,18})")
_BAD_CURSOR = Text(
    "这个 cursor 不是这份记录给出的。请从第一页重新开始。",
    "That cursor is not from this listing. Start again from the first page.",
)
_NOT_REMOVED = Text("最近 {days} 天里没有移除过这一条。", "That was not removed in the last {days} days.")


async def listing(tree: Tree, request: shapes.HistoryRequest) -> shapes.History:
    category, since_s, after = request.category, _since_s(tree), _place(request)
    total, rows = await tree.around.database.read(
        lambda db: (
            card_history.count(db, category, since_s),
            card_history.page(db, category, since_s, after, request.limit + 1),
        )
    )
    page, has_more = rows[: request.limit], len(rows) > request.limit
    cursor = f"{category}_{page[-1].place.at_s!r}_{page[-1].place.number}" if has_more else None
    listed = [_item(row, tree.around.platforms) for row in page]
    return shapes.History(category, listed, total, RETENTION_DAYS, has_more, cursor)


async def restore(tree: Tree, request: shapes.RestoreRequest) -> shapes.Restored:
    since_s = _since_s(tree)
    row = await tree.around.database.read(lambda db: card_history.removed(db, request.item_key, since_s))
    named = [one for one in row.removals if request.context in ("", one.context)] if row else []
    if not (row and named):
        raise Refusal(_NOT_REMOVED.fill(days=RETENTION_DAYS), Cause.MISSING)
    contexts = [one.context for one in named if not one.restored]
    for context in contexts:
        await _put_back(tree, row, context)
    return shapes.Restored(row.item.key, list(contexts))


async def _put_back(tree: Tree, row: Row, context: Context) -> None:
    world, identity = tree.around.world, row.item.identity
    if context == "favorite" or context == "watch_later":
        kind = SavedList(context)
        note = await tree.around.database.read(lambda db: card_history.last_note(db, identity.key, kind))
        again = SaveRequest(context, identity.platform, identity.content_id, note=note, local_only=True)
        await saved.save(tree, again)
    else:
        assert row.card_id is not None
        event_id = f"restore:{world.new_id()}"
        event = Event(
            event_id,
            EventKind.FEEDBACK,
            "feed",
            world.now(),
            verdict=Verdict.RETRACTION,
            details={"restored": True},
        )
        await tree.keeper.react(row.card_id, event)
        tree.learner.hurry()


def _since_s(tree: Tree) -> float:
    return tree.around.world.now() - RETENTION_DAYS * DAY_S


def _place(request: shapes.HistoryRequest) -> Place | None:
    if not request.cursor:
        return None
    parts = _CURSOR.fullmatch(request.cursor)
    if not parts or parts[1] != request.category:
        raise Refusal(_BAD_CURSOR)
    return Place(float(parts[2]), int(parts[3]))


def _item(row: Row, platforms: Platforms) -> shapes.HistoryItem:
    item, identity = row.item, row.item.identity
    contexts = [shapes.Removal(one.context, timestamp(one.at_s), one.restored) for one in row.removals]
    return shapes.HistoryItem(
        item_key=item.key,
        source_platform=identity.platform,
        platform_label=platforms.label(identity.platform),
        content_id=identity.content_id,
        content_url=identity.url,
        content_type=identity.content_type,
        title=item.title,
        author_name=item.author,
        cover_url=item.cover_url,
        body_text=item.text,
        recommendation_id=row.card_id,
        occurred_at=timestamp(row.place.at_s),
        context=contexts[0].context if contexts else "",
        restored=bool(contexts) and contexts[0].restored,
        contexts=contexts,
    )
