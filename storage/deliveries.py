"""Delights, daily picks and collections. Each is a group of served cards, which hold all of its words."""

import json
from collections.abc import Mapping, Sequence
from enum import StrEnum
from sqlite3 import Connection

from attrs import evolve, frozen

from storage import recommendations
from storage.local_time import local_day
from storage.packing import pack
from storage.records import Recommendation, Verdict
from storage.wording import Language

KEPT_FOR_S = 30 * 86_400.0
# A month of everything that comes unasked is about a hundred.
KEPT = 300


class Kind(StrEnum):
    DELIGHT = "delight"
    PICKS = "picks"
    COLLECTION = "collection"


@frozen
class Delivery:
    id: int
    day: str
    made_s: float
    # The user has been told of it.
    is_sent: bool
    # How far a delight stood out, from 0 to 1.
    score: float
    # A model's introduction, by language. With no text, it could not write one.
    written: Mapping[Language, str]
    cards: Sequence[Recommendation]
    # Whether the user has opened any of them.
    is_opened: bool


@frozen
class Ledger:
    """What decides whether anything is due."""

    # When there was first anything to recommend, and when the user last had a batch of the feed.
    began_s: float | None
    browsed_s: float
    made_s: Mapping[Kind, Sequence[float]]
    picked_days: frozenset[str]
    unannounced_days: frozenset[str]


def add(
    db: Connection, kind: Kind, cards: Sequence[Recommendation], now_s: float, score: float = 0.0
) -> None:
    """A day has one set of picks, which any more picks join."""
    [(number,)] = db.execute(
        "INSERT INTO deliveries VALUES (NULL, ?, ?, ?, FALSE, ?, '{}') "
        "ON CONFLICT DO UPDATE SET is_sent = FALSE RETURNING id",
        (kind, local_day(now_s), now_s, score),
    ).fetchall()
    db.executemany("INSERT INTO delivered VALUES (?, ?)", [(card.id, number) for card in cards])
    db.execute("DELETE FROM deliveries WHERE made_s < ? OR id <= ?", (now_s - KEPT_FOR_S, number - KEPT))


def load(db: Connection, kind: Kind, since_s: float) -> list[Delivery]:
    """Newest first. A card's verdict is the user's last word on its item, wherever they gave it."""
    rows = db.execute(
        "SELECT id, day, made_s, is_sent, score, written FROM deliveries "
        "WHERE kind = ? AND made_s >= ? ORDER BY id DESC",
        (kind, since_s),
    )
    return [
        Delivery(number, day, made_s, bool(is_sent), score, json.loads(written), *_cards(db, number))
        for number, day, made_s, is_sent, score, written in rows.fetchall()
    ]


def ledger(db: Connection) -> Ledger:
    began_s, browsed_s = db.execute(
        "SELECT (SELECT min(at_s) FROM (SELECT min(admitted_s) AS at_s FROM pool UNION ALL "
        "SELECT served_s FROM recommendations WHERE id = (SELECT min(id) FROM recommendations))), "
        "(SELECT served_s FROM recommendations WHERE +page >= 0 ORDER BY id DESC LIMIT 1)"
    ).fetchone()
    rows = db.execute("SELECT kind, made_s, day, is_sent FROM deliveries").fetchall()
    picks = {day: is_sent for kind, _, day, is_sent in rows if kind == Kind.PICKS}
    return Ledger(
        began_s,
        browsed_s or 0.0,
        {kind: [made_s for its_kind, made_s, *_ in rows if its_kind == kind] for kind in Kind},
        frozenset(picks),
        frozenset(day for day, is_sent in picks.items() if not is_sent),
    )


def mark_sent(db: Connection, number: int) -> None:
    db.execute("UPDATE deliveries SET is_sent = TRUE WHERE id = ?", (number,))


def keep_introduction(db: Connection, number: int, written: Mapping[Language, str]) -> None:
    db.execute("UPDATE deliveries SET written = ? WHERE id = ?", (pack(written), number))


def forget_introductions(db: Connection) -> None:
    db.execute("UPDATE deliveries SET written = '{}'")


def _cards(db: Connection, number: int) -> tuple[list[Recommendation], bool]:
    rows = db.execute(
        "SELECT id, (SELECT verdict FROM events WHERE item_key = card.item_key AND verdict != 'comment' "
        # Taking an item off a saved list says nothing about its verdict.
        "AND json_extract(details, '$.retracted_action') IS NULL ORDER BY position DESC LIMIT 1), "
        "EXISTS (SELECT 1 FROM events WHERE item_key = card.item_key AND +kind IN ('click', 'view')) "
        "FROM delivered JOIN recommendations AS card ON id = recommendation_id WHERE delivery_id = ? ORDER BY id",
        (number,),
    ).fetchall()
    cards = [
        evolve(card, verdict=None if verdict in (None, Verdict.RETRACTION) else Verdict(verdict))
        for card_id, verdict, _ in rows
        if (card := recommendations.get(db, card_id))
    ]
    return cards, any(is_opened for *_, is_opened in rows)
