"""Puts an unpacked backup in the home's place. Once begun, it is finished by whoever next owns the home.

The name of the unpacked folder says how far it has come, so every step is one rename.
"""

import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from attrs import frozen

from storage.backups.manifest import DATABASE, NAME, Origin
from storage.home import Home, write_private
from storage.packing import pack, unpack
from storage.wording import Cause, Refusal, Text

_PLAN = "plan.json"
_UNFINISHED = Text(
    "恢复还没有完成，因为无法移动 {path}（{why}）：请关掉正在使用它的程序，再启动 OpenBiliClaw，它会接着完成。",
    "The restore is unfinished, because {path} could not be moved ({why}): close whatever is using it "
    "and start OpenBiliClaw, which will finish the job.",
)


@frozen
class _Plan:
    names: tuple[str, ...]
    # Under the home's backups.
    kept_in: str
    origin: Origin


def begin(home: Home, staged: Home, parts: Sequence[str], now_s: float) -> Path:
    """Returns where what is replaced will be kept. Raises OSError, having changed nothing."""
    # An old log must never meet another database.
    with_database = (f"{DATABASE}-wal", f"{DATABASE}-shm", f"{DATABASE}-journal", home.profile.name)
    origin = Origin(now_s, tuple(parts))
    while (kept := home.replaced(time.strftime("%Y-%m-%d-%H%M%S", time.localtime(now_s)))).exists():
        now_s += 1
    write_private(staged.root / _PLAN, pack(_Plan((*with_database, *parts), kept.name, origin)))
    staged.root.rename(_clearing(home))
    return kept


def finish(home: Home) -> None:
    """Does nothing unless a restore has begun."""
    clearing, placing = _clearing(home), home.root / "restore-placing"
    try:
        if clearing.exists():
            plan = unpack((clearing / _PLAN).read_text(encoding="utf-8"), _Plan)
            kept = home.backups / plan.kept_in
            for name in (name for name in plan.names if os.path.lexists(home.root / name)):
                home.backups.mkdir(mode=0o700, exist_ok=True)
                kept.mkdir(mode=0o700, exist_ok=True)
                (home.root / name).replace(kept / name)
            # So that undoing the restore also takes away the parts that it brought.
            if kept.exists():
                write_private(kept / NAME, pack(plan.origin))
            clearing.rename(placing)
        if placing.exists():
            for path in [path for path in placing.iterdir() if path.name != _PLAN]:
                path.replace(home.root / path.name)
            shutil.rmtree(placing)
    except OSError as error:
        why = _UNFINISHED.fill(path=error.filename or home.root, why=error.strerror)
        raise Refusal(why, Cause.UNAVAILABLE) from error


def _clearing(home: Home) -> Path:
    return home.root / "restore-clearing"
