"""Room for a large transaction, which otherwise writes and reads the same index pages over and over."""

from sqlite3 import Connection

LARGE_KB = 96 * 1024


def enlarge(db: Connection) -> None:
    """For as long as the connection lasts. Memory is taken only as pages are used."""
    db.execute(f"PRAGMA cache_size = -{LARGE_KB}")
