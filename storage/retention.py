"""Bounds on the files of a home that no actor looks after. They are applied whenever it is opened."""

import os
import shutil
import time
from contextlib import suppress

from storage import runs
from storage.home import Home

AUTOMATIC_BACKUPS_KEPT = 3
REPLACED_KEPT = 3
# However many there are. Someone who tries several backups in a row must not lose what they began with.
REPLACED_KEPT_FOR_S = 30 * 86_400
LONGEST_START_LOG_BYTES = 2**20


def apply(home: Home, now_s: float) -> None:
    """What cannot be removed now, as when it is open on Windows, goes the next time."""
    clear_leftovers(home)
    runs.prune(home.runs, now_s)
    for backup in home.automatic_backups()[AUTOMATIC_BACKUPS_KEPT:]:
        with suppress(OSError):
            backup.unlink()
    cutoff = home.replaced(time.strftime("%Y-%m-%d", time.localtime(now_s - REPLACED_KEPT_FOR_S)))
    for folder in home.replaced_folders()[REPLACED_KEPT:]:
        if folder < cutoff:
            shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        # launchd appends to it for ever.
        if home.start_log.stat().st_size > LONGEST_START_LOG_BYTES:
            os.truncate(home.start_log, 0)


def clear_leftovers(home: Home) -> None:
    """Of a process that was killed."""
    shutil.rmtree(home.scratch, ignore_errors=True)
    written = (home.settings, home.secrets, home.access, home.profile, home.daemon_address)
    drafts = [draft for path in written for draft in home.root.glob(f".{path.name}.????????")]
    for draft in (*drafts, *home.backup_drafts()):
        with suppress(OSError):
            draft.unlink()
