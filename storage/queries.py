"""Every query: where it came from, how it ended, and how the user took what it found."""

import json
from collections.abc import Sequence
from enum import StrEnum
from sqlite3 import Connection

from attrs import astuple, frozen

# The last month speaks for a strategy. Older rows only tell a rotation where it has been.
RECORD_FOR_S = 30 * 86_400
KEPT_FOR_S = 90 * 86_400
PLANNED_FOR_S = 3 * 86_400
# After this long a search starts again from its first page.
PAGED_FOR_S = 3 * 86_400


class Origin(StrEnum):
    RULE = "rule"
    MODEL = "model"
    # Of inspiration mode: tried for evidence, curated from that, mended by its one repair, or filled in by rule.
    PROBE = "probe"
    INSPIRED = "inspired"
    REPAIRED = "repaired"
    BACKFILL = "backfill"
    COMMENT = "comment"
    TREND = "trend"


class State(StrEnum):
    PLANNED = "planned"
    RUNNING = "running"
    # The rest are final.
    FRUITFUL = "fruitful"
    # It found things, and none got into the pool.
    BARREN = "barren"
    EMPTY = "empty"
    # A look at comments or trends, which brings no items itself.
    SCOUTED = "scouted"
    FAILED = "failed"
    EXPIRED = "expired"


@frozen
class Row:
    source: str
    strategy: str
    key: str
    # As it is shown: the words, the seed's title or the creator.
    subject: str
    origin: Origin
    interest: str
    state: State
    at_s: float
    page: int = 1
    found: int = 0
    admitted: int = 0
    id: int = 0


@frozen
class Run:
    last_s: float
    # The deepest page read lately, and whether there was nothing on it.
    pages: int = 0
    is_exhausted: bool = False


@frozen
class Record:
    queries: int = 0
    found: int = 0
    admitted: int = 0
    served: int = 0
    # Cards that were opened, liked or saved, and those that were disliked.
    hits: int = 0
    misses: int = 0

    def __add__(self, other: "Record") -> "Record":
        return Record(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))


_COLUMNS = "source, strategy, key, subject, origin, interest, state, at_s, page, found, admitted"
_RESPONSE = """
    count(*),
    sum(verdict IS NOT 'dislike' AND (verdict IS 'like' OR EXISTS (SELECT 1 FROM events
        WHERE events.item_key = recommendations.item_key AND +kind IN ('click', 'view', 'like', 'favorite', 'coin')))),
    sum(verdict IS 'dislike')
"""


def add(db: Connection, row: Row) -> int:
    values = astuple(row)[:-1]
    query = f"INSERT INTO queries ({_COLUMNS}) VALUES ({', '.join('?' * len(values))}) RETURNING id"
    return int(db.execute(query, values).fetchall()[0][0])


def begin(db: Connection, row: Row) -> int:
    """It takes the place of its plan, if it had one."""
    db.execute(
        "DELETE FROM queries WHERE source = ? AND key = ? AND state = 'planned'", (row.source, row.key)
    )
    return add(db, row)


def end(db: Connection, number: int, state: State, found: int = 0) -> None:
    db.execute("UPDATE queries SET state = ?, found = ? WHERE id = ?", (state, found, number))


def credit(db: Connection, numbers: Sequence[int], admitted: Sequence[int]) -> None:
    """For those that found anything, once the sieve has spoken."""
    db.executemany(
        "UPDATE queries SET admitted = ?1, state = iif(?1, 'fruitful', 'barren') WHERE id = ?2",
        zip(admitted, numbers, strict=True),
    )


def admitted_by(db: Connection, numbers: Sequence[int], since_s: float) -> list[int]:
    """Those that were served a moment later count too."""
    counts = dict(
        db.execute(
            "SELECT json_extract(route, '$.query') AS query, count(*) FROM ("
            "SELECT route FROM pool WHERE admitted_s >= :since UNION ALL "
            "SELECT route FROM (SELECT route, served_s FROM recommendations ORDER BY id DESC LIMIT 500) "
            "WHERE served_s >= :since) WHERE query IN (SELECT value FROM json_each(:numbers)) GROUP BY query",
            {"since": since_s, "numbers": json.dumps(numbers)},
        )
    )
    return [counts.get(number, 0) for number in numbers]


def any_running(db: Connection, source: str) -> bool:
    return bool(
        db.execute("SELECT 1 FROM queries WHERE source = ? AND state = 'running'", (source,)).fetchone()
    )


def tidy(db: Connection, source: str, now_s: float) -> None:
    """Between a source's rounds: one that is still running was cut short, and plans go stale."""
    db.execute(
        "UPDATE queries SET state = iif(state = 'running', 'failed', 'expired') "
        "WHERE source = ? AND (state = 'running' OR (state = 'planned' AND abs(? - at_s) > ?))",
        (source, now_s, PLANNED_FOR_S),
    )
    db.execute("DELETE FROM queries WHERE source = ? AND at_s < ?", (source, now_s - KEPT_FOR_S))


def forget_words(db: Connection) -> None:
    """The numbers stay, since they say nothing of the user."""
    db.execute("DELETE FROM queries WHERE state = 'planned'")
    db.execute("UPDATE queries SET key = '', subject = '', interest = '' WHERE key != ''")


def load(db: Connection, since_s: float, source: str | None = None) -> list[Row]:
    """Oldest first."""
    rows = db.execute(
        f"SELECT {_COLUMNS}, id FROM queries WHERE source = coalesce(?, source) AND at_s >= ? ORDER BY id",
        (source, since_s),
    )
    return [Row(*row[:4], Origin(row[4]), row[5], State(row[6]), *row[7:]) for row in rows]  # type: ignore[call-arg]


def runs(rows: Sequence[Row], now_s: float) -> dict[str, Run]:
    """By key. One that failed has not been run."""
    found: dict[str, Run] = {}
    begun_s: dict[str, float] = {}
    for row in rows:
        if row.state not in (State.PLANNED, State.EXPIRED, State.FAILED):
            begun_s[row.key] = row.at_s if row.page == 1 else begun_s.get(row.key, row.at_s)
            is_fresh = 0 <= now_s - begun_s[row.key] < PAGED_FOR_S
            found[row.key] = Run(row.at_s, row.page, row.state is State.EMPTY) if is_fresh else Run(row.at_s)
    return found


def records(db: Connection, rows: Sequence[Row]) -> list[tuple[Row, Record]]:
    """Of those that were sent."""
    responses = {
        number: counts
        for number, *counts in db.execute(
            f"SELECT query, {_RESPONSE} FROM recommendations WHERE query >= ? GROUP BY query",
            (min((row.id for row in rows), default=2**62),),
        )
    }
    sent = (row for row in rows if row.state not in (State.PLANNED, State.EXPIRED))
    return [(row, Record(1, row.found, row.admitted, *responses.get(row.id, ()))) for row in sent]


def source_records(db: Connection, since_s: float) -> dict[str, Record]:
    """By source: how the user took the cards served since then, whether or not a query found them."""
    rows = db.execute(
        f"SELECT source, {_RESPONSE} FROM recommendations WHERE served_s >= ? GROUP BY source", (since_s,)
    )
    return {source: Record(0, 0, 0, *counts) for source, *counts in rows}


def creator_records(db: Connection, platform: str) -> dict[str, Record]:
    """By the creator's id: how the user took their cards, however those were found."""
    rows = db.execute(
        f"SELECT author_id, {_RESPONSE} "
        "FROM (SELECT item_key, verdict FROM recommendations ORDER BY id DESC LIMIT 5000) AS recommendations "
        "JOIN items ON key = item_key WHERE platform = ? AND author_id != '' GROUP BY author_id",
        (platform,),
    )
    return {author_id: Record(0, 0, 0, *counts) for author_id, *counts in rows}
