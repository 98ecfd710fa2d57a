"""The home's other files that can hold what the user did."""

import shutil
from pathlib import Path

from storage import runs
from storage.forgetting.words import Words
from storage.home import Home, cannot_write


def count_backups(home: Home) -> int:
    return len(home.automatic_backups()) + len(home.replaced_folders())


def wipe(home: Home, said: Words) -> None:
    runs.wipe(home.runs)
    try:
        for folder in filter(Path.exists, (*home.replaced_folders(), home.scratch)):
            shutil.rmtree(folder)
        # By name, because the user may have put files of their own beside them.
        for backup in (*home.automatic_backups(), *home.backup_drafts()):
            backup.unlink(missing_ok=True)
        for log in home.root.glob(f"{home.log.name}*"):
            _drop_lines(log, said)
        for upload in home.uploads.glob("*"):
            upload.unlink(missing_ok=True)
        # What a crash left of writing the mirror.
        for draft in home.root.glob(f".{home.profile.name}.*"):
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(Path(error.filename or home.root), error) from error


def _drop_lines(path: Path, said: Words) -> None:
    """In place, because the logger has the file open."""
    with path.open("r+b") as file:
        lines = file.readlines()
        kept = [line for line in lines if not said.echo_in([line.decode(errors="replace")])]
        if len(kept) < len(lines):
            file.seek(0)
            file.writelines(kept)
            file.truncate()
