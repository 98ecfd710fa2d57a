"""The backup that is made before a migration."""

import time

from storage.backups.making import Backup
from storage.backups.manifest import DATABASE
from storage.damage import Damaged
from storage.home import Home, cannot_write
from storage.wording import Cause, Refusal, Text

_NOT_MIGRATED = Text(
    "升级数据库之前的备份没有成功，所以数据库未作任何改动：{why}",
    "The database needs upgrading, but was left untouched because it could not be backed up first. {why}",
)


def before_migration(home: Home, found_format: int) -> None:
    """One for each format, so that a migration that keeps failing does not push the older ones out."""
    backup = Backup(home, time.time(), parts=(DATABASE,), is_automatic=True)
    try:
        try:
            home.backups.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise cannot_write(home.backups, error) from error
        for _ in backup.save(home.automatic_backup(found_format)):
            pass
    except Damaged:
        raise
    except Refusal as refusal:
        raise Refusal(_NOT_MIGRATED.fill(why=refusal.text), Cause.UNAVAILABLE) from refusal
