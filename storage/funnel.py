"""How much of what was fetched went on to be kept, shown, opened and liked, from what the other tables hold."""

from sqlite3 import Connection

from attrs import frozen


@frozen
class Counts:
    # What queries returned, repeats included, and the entries that were new in a subscribed feed.
    fetched: int
    # What entered the pool. Of what no query found, only that which is still there or was served left a record.
    kept: int
    shown: int
    # These two are of the cards shown, and neither is part of the other.
    opened: int
    liked: int


_BY_SOURCE = """
    WITH steps (source, fetched, kept, shown, opened, liked) AS (
        SELECT source, found, admitted, 0, 0, 0 FROM queries WHERE at_s >= :since AND found > 0
        UNION ALL
        SELECT source, 1, 0, 0, 0, 0 FROM subscription_items JOIN subscriptions ON id = subscription_id
        WHERE first_seen_s >= :since
        UNION ALL
        SELECT source, 0, 1, 0, 0, 0 FROM pool
        WHERE admitted_s >= :since AND json_extract(route, '$.query') IS NULL
        UNION ALL
        SELECT source, 0, query IS NULL, 1,
            EXISTS (SELECT 1 FROM events WHERE item_key = card.item_key AND +kind IN ('click', 'view')),
            verdict IS 'like'
        FROM recommendations AS card WHERE served_s >= :since
    )
    SELECT source, sum(fetched), sum(kept), sum(shown), sum(opened), sum(liked) FROM steps
    GROUP BY source ORDER BY sum(shown) DESC, sum(kept) DESC, source
"""


def by_source(db: Connection, since_s: float) -> dict[str, Counts]:
    """Most shown first."""
    return {source: Counts(*counts) for source, *counts in db.execute(_BY_SOURCE, {"since": since_s})}
