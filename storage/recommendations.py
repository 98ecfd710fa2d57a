"""What was served and how it was received. Each write here spans the pool and the journal at once."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from sqlite3 import Connection
from typing import Any

from storage import events, items, pool
from storage.bulk import AMONG, insert_rows
from storage.packing import pack, unpack
from storage.records import (
    LARGEST_INTEGER,
    Candidate,
    Event,
    Evidence,
    Item,
    Receipt,
    Recommendation,
    Route,
    Verdict,
)

# The page of a card that was shown in a conversation, or delivered.
NO_PAGE = -1
_ON_THE_PAGE = "page = (SELECT max(max(page), 0) FROM recommendations)"

_FROM = "FROM recommendations JOIN items ON items.key = item_key"
_SELECT = f"SELECT {items.COLUMNS}, id, source, evidence, route, served_s, verdict, score, written {_FROM}"

# The last cards are read again whenever the pool is arranged.
_item_shown_lately = lru_cache(256)(items.from_row)


def serve(
    db: Connection, picks: Sequence[tuple[Candidate, Evidence]], now_s: float, *, new_page: bool
) -> list[Recommendation]:
    """Move picks from the pool to the seen list. One that was seen or removed meanwhile is left out."""
    page, last = db.execute(
        "SELECT max(coalesce(max(page), 0), 0), (SELECT coalesce(max(seq), 0) FROM sqlite_sequence "
        "WHERE name = 'recommendations') FROM recommendations"
    ).fetchone()
    taken = db.execute(
        f"DELETE FROM pool WHERE item_key {AMONG} "
        "RETURNING item_key, item_key IN (SELECT item_key FROM seen)",
        (json.dumps([candidate.item.key for candidate, _ in picks]),),
    )
    unseen = {key for key, seen in taken if not seen}
    unseen -= items.reposts(db, [candidate.item for candidate, _ in picks], seen_only=True)
    served = [
        _card(number, *pick, now_s)
        for number, pick in enumerate((p for p in picks if p[0].item.key in unseen), last + 1)
    ]
    events.mark_seen(db, unseen, now_s)
    position = events.last_position(db)
    insert_rows(db, "INSERT INTO recommendations", [_to_row(c, page + new_page, position) for c in served])
    return served


def hand_out(
    db: Connection, picks: Sequence[tuple[Candidate, Evidence]], now_s: float
) -> list[Recommendation]:
    """Serve picks that need not be in the pool, and leave the feed's page as it is."""
    if not picks:
        return []
    pool.admit(db, [candidate for candidate, _ in picks], LARGEST_INTEGER, now_s)
    return serve_aside(db, picks, now_s)


def serve_aside(
    db: Connection, picks: Sequence[tuple[Candidate, Evidence]], now_s: float
) -> list[Recommendation]:
    """Serve picks from the pool, and leave the feed's page as it is."""
    served = serve(db, picks, now_s, new_page=False)
    db.executemany(
        "UPDATE recommendations SET page = ? WHERE id = ?", [(NO_PAGE, card.id) for card in served]
    )
    return served


def _card(number: int, pick: Candidate, evidence: Evidence, now_s: float) -> Recommendation:
    written = {pick.copy.language: pick.copy.text} if pick.copy and pick.copy.text else {}
    score = None if pick.withheld else pick.score
    return Recommendation(number, pick.item, pick.source, evidence, pick.route, now_s, None, score, written)


def react(db: Connection, number: int, event: Event, now_s: float) -> Receipt:
    """Record feedback on a card, and keep the card's standing verdict in step with it."""
    receipt = events.append_request(db, event, now_s)
    if receipt.is_new and event.verdict not in (None, Verdict.COMMENT):
        standing = None if event.verdict is Verdict.RETRACTION else event.verdict
        db.execute("UPDATE recommendations SET verdict = ? WHERE id = ?", (standing, number))
    if receipt.is_new and event.details.get("restored"):
        db.execute(
            "UPDATE recommendations SET page = (SELECT max(page) FROM recommendations) WHERE id = ? AND page >= 0",
            (number,),
        )
    return receipt


def restore_verdict(db: Connection, item_key: str) -> None:
    """After some feedback on a card was forgotten, the last that remains stands."""
    db.execute(
        "UPDATE recommendations SET verdict = (SELECT nullif(verdict, 'retraction') FROM events "
        "WHERE item_key = :key AND origin = 'feed' AND verdict != 'comment' "
        # Taking an item off a saved list says nothing about the card's verdict.
        "AND json_extract(details, '$.retracted_action') IS NULL ORDER BY position DESC LIMIT 1) "
        "WHERE item_key = :key",
        {"key": item_key},
    )


def every(db: Connection) -> Iterator[Recommendation]:
    return map(_from_row, db.execute(_SELECT))


def get(db: Connection, number: int) -> Recommendation | None:
    row = db.execute(f"{_SELECT} WHERE id = ?", (number,)).fetchone()
    return row and _from_row(row)


def current_page(db: Connection, limit: int) -> list[Recommendation]:
    """The last cards served since the latest reshuffle, in the order they were served."""
    rows = db.execute(f"{_SELECT} WHERE {_ON_THE_PAGE} ORDER BY id DESC LIMIT ?", (limit,))
    return [_from_row(row) for row in rows][::-1]


def latest_items(db: Connection, limit: int) -> tuple[Item, ...]:
    """Those of the last cards, oldest first."""
    rows = db.execute(f"SELECT {items.COLUMNS} {_FROM} ORDER BY id DESC LIMIT ?", (limit,)).fetchall()
    return tuple(map(_item_shown_lately, reversed(rows)))


def told_more_since_serving(db: Connection) -> bool:
    """Whether an interest, an import or an account's history has come in since the last batch."""
    told = db.execute(
        "SELECT 1 FROM events WHERE origin NOT IN ('feed', 'client') AND kind != 'dialogue' "
        "AND position > (SELECT journal_position FROM recommendations WHERE page >= 0 ORDER BY id DESC LIMIT 1)"
    )
    return told.fetchone() is not None


def counts(db: Connection) -> tuple[int, int]:
    """How many cards were ever served, and how many on the current page await an answer."""
    served, unanswered = db.execute(
        "SELECT coalesce(max(id), 0), coalesce(sum(verdict IS NULL), 0) FROM recommendations "
        f"WHERE {_ON_THE_PAGE}"
    ).fetchone()
    return served, unanswered


def _to_row(card: Recommendation, page: int, position: int) -> tuple[object, ...]:
    return (
        card.id,
        card.item.key,
        card.source,
        pack(card.evidence),
        card.served_s,
        page,
        position,
        pack(card.route),
        card.verdict,
        card.score,
        pack(card.written),
    )


def _from_row(row: Sequence[Any]) -> Recommendation:
    number, source, evidence, route, served_s, verdict, score, written = row[-8:]
    return Recommendation(
        number,
        items.from_row(row),
        source,
        unpack(evidence, Evidence),
        unpack(route, Route),
        served_s,
        verdict and Verdict(verdict),
        score,
        json.loads(written),
    )
