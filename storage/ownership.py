"""One process owns a home. A daemon that owns it leaves its address for everyone else."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager

from attrs import asdict, field, frozen
from filelock import FileLock, Timeout

from storage.home import Home, cannot_write, write_private
from storage.wording import Cause, Refusal, Text

WAIT_S = 20.0


@frozen
class DaemonAddress:
    url: str
    token: str = field(repr=False)


@contextmanager
def claim(home: Home) -> Iterator[DaemonAddress | None]:
    """Own the home for this block and yield None, or yield the address of the daemon that owns it."""
    home.create()
    lock = FileLock(home.lock)
    daemon = _acquire(lock, home)
    if daemon is not None:
        yield daemon
        return
    try:
        # The lock is the truth: an address found now was left by a daemon that was killed.
        home.daemon_address.unlink(missing_ok=True)
        yield None
    finally:
        home.daemon_address.unlink(missing_ok=True)
        lock.release()


def announce(home: Home, address: DaemonAddress) -> None:
    write_private(home.daemon_address, json.dumps(asdict(address)))


def _acquire(lock: FileLock, home: Home) -> DaemonAddress | None:
    deadline = time.monotonic() + WAIT_S
    while time.monotonic() < deadline:
        try:
            lock.acquire(timeout=0.05)
        except Timeout:
            try:
                return DaemonAddress(**json.loads(home.daemon_address.read_text(encoding="utf-8")))
            except (OSError, ValueError, TypeError):
                continue  # A short command holds it, or a daemon that is still starting.
        except OSError as error:
            raise cannot_write(home.lock, error) from error
        return None
    raise Refusal(
        Text(
            f"另一条 openbiliclaw 命令正在使用 {home.root}，请等它结束后再试。",
            f"Another openbiliclaw command is using {home.root}. Try again when it has finished.",
        ),
        Cause.UNAVAILABLE,
    )
