import sqlite3
from contextlib import closing

import pytest
from sqlite_utils import Database

from storage import card_history
from storage.migrations import migrations

EVENTS = 100_000
# Of 20,000 cards, all within the month. Nobody is this busy.
BUSY_MONTH = f"""
    CREATE TEMP TABLE numbers AS
    WITH RECURSIVE up(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up LIMIT {EVENTS}) SELECT n FROM up;
    INSERT INTO items SELECT 'web:' || n, 'web', n, '', 'video', 'title ' || n, '', '[]', '', '', '', NULL, NULL,
        '{{}}', 1, '' FROM numbers WHERE n < 20000;
    INSERT INTO recommendations (item_key, source, evidence, served_s, page, journal_position, route, written)
        SELECT key, '', '{{}}', rowid, 0, 0, '{{}}', '{{}}' FROM items;
    INSERT INTO events SELECT NULL, n, CASE n % 5 WHEN 0 THEN 'click' WHEN 1 THEN 'favorite' WHEN 2 THEN 'feedback'
        ELSE 'view' END, 'feed', n, n, 'web:' || (n / 5), '', iif(n % 5 = 2, 'dismiss', NULL),
        iif(n % 5 = 1, '{{"favorite": true}}', '{{}}') FROM numbers;
"""


@pytest.fixture(scope="module")
def db():
    with closing(sqlite3.connect(":memory:")) as connection:
        migrations.apply(Database(connection))
        connection.executescript(BUSY_MONTH)
        yield connection


@pytest.mark.parametrize("category", ["clicked", "shown", "removed"])
def test_the_work_is_in_proportion_to_the_journal(db, category):
    """Counted in SQLite's own steps. A query that took the wrong index would be interrupted."""
    db.set_progress_handler(lambda: True, 100 * EVENTS)
    assert card_history.count(db, category, 0) == 20_000
    assert [row.item.key for row in card_history.page(db, category, 0, None, 2)] == ["web:19999", "web:19998"]
