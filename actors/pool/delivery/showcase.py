"""What was delivered and may still be shown: nothing that a later rule, dislike or forgetting covers."""

from sqlite3 import Connection

from attrs import evolve

from actors.contracts.world import DAY_S
from actors.pool.keeper import PoolKeeper
from storage import deliveries
from storage.deliveries import Delivery, Kind
from storage.records import Recommendation, Verdict

DELIGHTS_FOR_S = 3 * DAY_S
PICKS_FOR_S = 14 * DAY_S
COLLECTIONS_FOR_S = 14 * DAY_S
FEWEST_IN_A_COLLECTION = 2


class Showcase:
    """Each method reads inside a transaction, and lists the newest first."""

    def __init__(self, keeper: PoolKeeper) -> None:
        self._keeper = keeper

    def delights(self, db: Connection) -> list[Delivery]:
        return self._standing(db, Kind.DELIGHT, DELIGHTS_FOR_S)

    def picks(self, db: Connection) -> list[Delivery]:
        return self._standing(db, Kind.PICKS, PICKS_FOR_S)

    def collections(self, db: Connection) -> list[Delivery]:
        """One goes when the user takes back what its thread rests on, since its introduction would be untrue."""
        withdrawn = self._keeper.taste.value.withdrawn
        standing = (
            _keeping(one, [card for card in one.cards if card.evidence.position not in withdrawn])
            for one in self._standing(db, Kind.COLLECTION, COLLECTIONS_FOR_S)
        )
        return [one for one in standing if len(one.cards) >= FEWEST_IN_A_COLLECTION]

    def is_shown(self, card: Recommendation) -> bool:
        is_unwanted = card.verdict in (Verdict.DISLIKE, Verdict.DISMISS)
        return not (is_unwanted or self._keeper.rulebook.hides(card.item, card.source))

    def _standing(self, db: Connection, kind: Kind, for_s: float) -> list[Delivery]:
        made = deliveries.load(db, kind, self._keeper.around.world.now() - for_s)
        standing = (_keeping(one, list(filter(self.is_shown, one.cards))) for one in made)
        return [one for one in standing if one.cards]


def awaits_answer(delight: Delivery) -> bool:
    return not delight.is_opened and delight.cards[0].verdict is None


def _keeping(delivery: Delivery, cards: list[Recommendation]) -> Delivery:
    """A model's introduction may name a card that has gone, so it goes too, and is not written again."""
    if len(cards) == len(delivery.cards):
        return delivery
    return evolve(delivery, cards=cards, written=dict.fromkeys(delivery.written, ""))
