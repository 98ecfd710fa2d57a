"""The number on the Today tab and the extension's button: what has come since that page was last looked at."""

from sqlite3 import Connection

from attrs import frozen

from actors.pool.delivery.showcase import Showcase, awaits_answer
from actors.pool.delivery.timing import are_current
from actors.pool.keeper import PoolKeeper
from storage import notes, uploads

NOTE = "new finds"


@frozen
class _Note:
    looked_s: float = 0.0


def note_look(now_s: float, db: Connection) -> None:
    notes.save(db, NOTE, _Note(now_s))


def count(keeper: PoolKeeper, db: Connection) -> int:
    showcase, chosen, now_s = (
        Showcase(keeper),
        keeper.around.settings.value.delivery,
        keeper.around.world.now(),
    )
    delights = [one for one in showcase.delights(db) if awaits_answer(one) and not one.is_sent]
    picks = [one for one in showcase.picks(db) if are_current(chosen, one.made_s, now_s)]
    came_s = [card.served_s for one in (*delights, *picks) for card in one.cards if not card.verdict]
    unread = (one for one in uploads.latest(db) if not one.is_read)
    came_s += [
        one.found_s for one in unread if not keeper.rulebook.hides(one.item, one.item.identity.platform)
    ]
    looked_s = notes.load(db, NOTE, _Note).looked_s
    return sum(at_s > looked_s for at_s in came_s)
