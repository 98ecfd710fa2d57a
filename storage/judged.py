"""What a model made of each candidate. It outlasts the pool entry, so that nothing is paid for twice."""

import json
from collections.abc import Collection, Mapping
from sqlite3 import Connection

from storage import pool
from storage.bulk import AMONG, insert_rows
from storage.records import PASS_MARK


def record(db: Connection, scores: Mapping[str, float], withheld: Collection[str], now_s: float) -> None:
    """Those that fail leave the pool. For the withheld, which no model can be asked about, a pass stands in."""
    rows = [(key, score, False, now_s) for key, score in scores.items()]
    insert_rows(db, "INSERT OR REPLACE INTO judged", rows + [(k, PASS_MARK, True, now_s) for k in withheld])
    for key, score in scores.items():
        if score < PASS_MARK:
            pool.remove(db, key)


def failed(db: Connection) -> dict[str, float]:
    """When each was failed."""
    return dict(db.execute("SELECT item_key, at_s FROM judged WHERE score < ?", (PASS_MARK,)).fetchall())


def pardon(db: Connection, keys: Collection[str]) -> None:
    db.execute(f"DELETE FROM judged WHERE item_key {AMONG}", (json.dumps(list(keys)),))


def any_passed(db: Connection) -> bool:
    query = "SELECT 1 FROM judged WHERE score >= ? AND NOT withheld"
    return db.execute(query, (PASS_MARK,)).fetchone() is not None


def failed_and_served_since(db: Connection, since_s: float) -> tuple[int, int]:
    failed, served = db.execute(
        "SELECT (SELECT count(*) FROM judged WHERE at_s >= :since AND score < :mark), "
        "(SELECT count(*) FROM (SELECT served_s FROM recommendations ORDER BY id DESC LIMIT 10000) "
        "WHERE served_s >= :since)",
        {"since": since_s, "mark": PASS_MARK},
    ).fetchone()
    return failed, served


def lapse(db: Connection, cutoff_s: float, limit: int) -> int:
    return db.execute(
        "DELETE FROM judged WHERE item_key IN (SELECT item_key FROM judged WHERE at_s < ? "
        "AND item_key NOT IN (SELECT item_key FROM pool) LIMIT ?)",
        (cutoff_s, limit),
    ).rowcount
