"""Events as a person reads them: the evidence behind a claim, and the rise and fall of each field."""

from functools import partial
from sqlite3 import Connection

from actors.journal.acts import what_was_done
from actors.journal.satisfaction import satisfaction
from actors.soul.timeline import LONGEST_SPAN_S, edges_for, shares_by_field
from actors.taste.fields import fields
from actors.tree import Tree
from gateway.operations import soul_shapes as shapes
from gateway.operations.handlers.cards import timestamp
from gateway.operations.shapes import Nothing
from storage import events, history
from storage.records import Entry
from storage.wording import Refusal, Text

MOST_EVENTS = 100
SAMPLED_PER_PERIOD = 150


def happening(entry: Entry) -> shapes.Happening:
    event, item = entry.event, entry.event.item
    return shapes.Happening(
        entry.position,
        timestamp(entry.effective_s),
        what_was_done(event),
        (item and item.title) or event.text,
        item.identity.url if item else "",
        event.origin,
        satisfaction(event).value,
    )


async def evidence(tree: Tree, request: shapes.EvidenceRequest) -> shapes.Happenings:
    named = [part.strip() for part in request.events.split(",") if part.strip()]
    if len(named) > MOST_EVENTS or not all(
        part.isascii() and part.isdecimal() and len(part) < 19 for part in named
    ):
        raise Refusal(
            Text(
                f"events 是最多 {MOST_EVENTS} 个用逗号分开的编号。",
                f"Give up to {MOST_EVENTS} event numbers, separated by commas.",
            )
        )
    entries = await tree.around.database.read(partial(events.at, positions=[int(part) for part in named]))
    return shapes.Happenings(
        [happening(entry) for entry in sorted(entries, key=lambda one: -one.effective_s)]
    )


async def timeline(tree: Tree, _: Nothing) -> shapes.Timeline:
    now_s, stances = tree.around.world.now(), tree.learner.taste.value.stances

    def draw(db: Connection) -> shapes.Timeline:
        edges_s = edges_for(history.earliest_s(db, now_s - LONGEST_SPAN_S), now_s)
        shares = shares_by_field(history.sample(db, edges_s, SAMPLED_PER_PERIOD), edges_s, stances)
        series = [shapes.Series(field, fields()[field].label, some) for field, some in shares.items()]
        return shapes.Timeline([timestamp(edge_s) for edge_s in edges_s[:-1]], series)

    return await tree.around.database.read(draw)
