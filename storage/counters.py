"""The last number that each table has given out. None may be given twice, even once its row has gone."""

from sqlite3 import Connection


def advance(db: Connection, table: str, number: int) -> None:
    raising = "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?"
    if not db.execute(raising, (number, table)).rowcount:
        db.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, number))
