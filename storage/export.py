"""Everything the user owns, a page of plain objects at a time."""

import json
from sqlite3 import Connection
from typing import Any

PAGE = 1000
# Each query gives a rising number first, and continues after one.
_SECTIONS = {
    "event": "SELECT position, * FROM events WHERE position > ? ORDER BY position",
    "item": "SELECT rowid, * FROM items WHERE rowid > ? AND (key IN (SELECT item_key FROM seen) "
    "OR EXISTS (SELECT 1 FROM events WHERE item_key = key)) ORDER BY rowid",
    "recommendation": "SELECT id, * FROM recommendations WHERE id > ? ORDER BY id",
    "delivery": "SELECT id, id, kind, day, made_s, score, written, (SELECT json_group_array(recommendation_id) "
    "FROM delivered WHERE delivery_id = id) AS recommendations FROM deliveries WHERE id > ? ORDER BY id",
    "claim": "SELECT id, * FROM claims WHERE id > ? ORDER BY id",
    "change": "SELECT id, id, at_s, author, summary, why, undone FROM changes WHERE id > ? ORDER BY id",
    "saved": "SELECT position, * FROM saved WHERE position > ? ORDER BY position",
    "archive": "SELECT id, id, position, url, status, added_s, archived_s, title, topic, "
    "json_quote(summary) AS summary, task, body FROM archives WHERE id > ? ORDER BY id",
    "write": "SELECT number, write FROM writes WHERE number > ? ORDER BY number",
    "lesson": "SELECT id, * FROM lessons WHERE id > ? ORDER BY id",
    "turn": "SELECT number, number, turn_id, status, turn FROM turns WHERE number > ? ORDER BY number",
    "rule": "SELECT id, * FROM rules WHERE id > ? ORDER BY id",
    "subscription": "SELECT id, id, source, address, title, state FROM subscriptions WHERE id > ? ORDER BY id",
}
_JSON_COLUMNS = (
    "tags",
    "counters",
    "details",
    "evidence",
    "route",
    "state",
    "written",
    "claim",
    "summary",
    "why",
    "turn",
    "task",
    "write",
    "lesson",
    "recommendations",
)
SECTIONS = tuple(_SECTIONS)


def page(db: Connection, section: str, after: int) -> tuple[list[dict[str, Any]], int]:
    """Up to a page of one section, and the number to continue after. An empty page ends the section."""
    cursor = db.execute(f"{_SECTIONS[section]} LIMIT {PAGE}", (after,))
    names = [column[0] for column in cursor.description][1:]
    records = []
    for number, *values in cursor:
        record = {n: json.loads(v) if n in _JSON_COLUMNS else v for n, v in zip(names, values, strict=True)}
        records.append({"type": section, **record})
        after = number
    return records, after
