"""Feeds and catalogues that the user added, and the entries last read from each feed."""

import json
from collections.abc import Sequence
from sqlite3 import Connection

from attrs import evolve

from storage.forgetting.tombstones import without_barred
from storage.packing import pack, unpack
from storage.records import Item, Subscription
from storage.wording import Text

ITEMS_KEPT = 100


def add(db: Connection, subscription: Subscription) -> bool:
    """False if it was there already."""
    return (
        db.execute(
            "INSERT OR IGNORE INTO subscriptions VALUES (NULL, ?, ?, ?, ?, NULL)",
            (subscription.source, subscription.address, subscription.title, json.dumps(subscription.state)),
        ).rowcount
        == 1
    )


def add_checked(db: Connection, subscription: Subscription) -> bool:
    """As `add`, for an address that has just been seen to work: any old failure of its is forgotten."""
    db.execute(
        "UPDATE subscriptions SET state = ?, problem = NULL WHERE source = ? AND address = ?",
        (json.dumps(subscription.state), subscription.source, subscription.address),
    )
    return add(db, subscription)


def update(db: Connection, subscription: Subscription) -> None:
    db.execute(
        "UPDATE subscriptions SET title = ?, state = ?, problem = ? WHERE id = ?",
        (
            subscription.title,
            json.dumps(subscription.state),
            subscription.problem and pack(subscription.problem),
            subscription.id,
        ),
    )
    # A feed may have moved to an address that the user also subscribes to.
    db.execute(
        "UPDATE OR IGNORE subscriptions SET address = ? WHERE id = ?", (subscription.address, subscription.id)
    )


def remove(db: Connection, number: int) -> bool:
    return db.execute("DELETE FROM subscriptions WHERE id = ?", (number,)).rowcount == 1


def load(db: Connection, source: str | None = None) -> list[Subscription]:
    rows = db.execute(
        "SELECT source, address, title, id, state, problem FROM subscriptions "
        "WHERE source = coalesce(?, source) ORDER BY id",
        (source,),
    )
    return [
        Subscription(name, address, title, number, json.loads(state), problem and unpack(problem, Text))
        for name, address, title, number, state, problem in rows
    ]


def keep_items(db: Connection, number: int, entries: Sequence[Item], now_s: float) -> None:
    """Keep a feed's newest entries, so that those not wanted today are still there after a 304."""
    db.executemany(
        "INSERT INTO subscription_items SELECT id, ?, ?, ? FROM subscriptions WHERE id = ? "
        "ON CONFLICT DO UPDATE SET item = excluded.item",
        [(item.key, pack(item), now_s, number) for item in without_barred(db, entries[:ITEMS_KEPT])],
    )
    db.execute(
        "DELETE FROM subscription_items WHERE rowid IN (SELECT rowid FROM subscription_items "
        "WHERE subscription_id = ? ORDER BY first_seen_s DESC, rowid LIMIT -1 OFFSET ?)",
        (number, ITEMS_KEPT),
    )


def unseen_items(db: Connection, source: str, limit: int) -> list[tuple[int, Item]]:
    """Kept entries with their subscription's id, newest first. An undated one dates from its first sight."""
    rows = db.execute(
        "SELECT subscription_id, item, coalesce(json_extract(item, '$.published_s'), first_seen_s) AS published_s "
        "FROM subscription_items JOIN subscriptions ON id = subscription_id "
        "WHERE source = ? AND item_key NOT IN (SELECT item_key FROM seen) ORDER BY published_s DESC LIMIT ?",
        (source, limit),
    )
    return [(number, evolve(unpack(item, Item), published_s=at_s)) for number, item, at_s in rows]
