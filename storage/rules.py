"""Hard rules, and the latest items that each has hidden."""

from collections.abc import Sequence
from sqlite3 import Connection

from storage.bulk import insert_rows
from storage.records import Hidden, Rule, RuleKind

HIDDEN_KEPT = 30


def add(db: Connection, rule: Rule) -> int:
    """Adding a rule again only changes when it ends. Returns its id."""
    added = db.execute(
        "INSERT INTO rules VALUES (NULL, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET until_s = excluded.until_s "
        "RETURNING id",
        (rule.kind, rule.value, rule.scope, rule.until_s),
    )
    return int(added.fetchall()[0][0])


def remove(db: Connection, number: int) -> bool:
    return db.execute("DELETE FROM rules WHERE id = ?", (number,)).rowcount == 1


def load(db: Connection) -> tuple[Rule, ...]:
    rows = db.execute("SELECT kind, value, scope, until_s, id FROM rules ORDER BY id")
    return tuple(Rule(RuleKind(kind), *rest) for kind, *rest in rows)


def note_hidden(db: Connection, number: int, hidden: Sequence[Hidden]) -> None:
    if db.execute("SELECT 1 FROM rules WHERE id = ?", (number,)).fetchone():
        insert_rows(
            db, "INSERT OR IGNORE INTO hidden", [(number, h.item_key, h.title, h.url) for h in hidden]
        )
        db.execute(
            "DELETE FROM hidden WHERE rowid IN "
            "(SELECT rowid FROM hidden WHERE rule_id = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            (number, HIDDEN_KEPT),
        )


def hidden_by(db: Connection, number: int) -> list[Hidden]:
    rows = db.execute(
        "SELECT item_key, title, url FROM hidden WHERE rule_id = ? ORDER BY rowid DESC", (number,)
    )
    return [Hidden(*row) for row in rows]
