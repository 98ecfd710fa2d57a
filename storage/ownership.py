"""One process owns a home. A daemon that owns it leaves its address for everyone else."""

import json
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path

import trio
from attrs import asdict, field, frozen
from filelock import FileLock, Timeout

from storage.home import Home, cannot_write, write_private
from storage.patience import patiently
from storage.wording import Cause, Refusal, Text

WAIT_S = 20.0
TRY_EVERY_S = 0.05

# The homes that this process owns just now.
_owned: set[Path] = set()


@frozen
class DaemonAddress:
    url: str
    token: str = field(repr=False)


@contextmanager
def claim(home: Home) -> Iterator[DaemonAddress | None]:
    """Own the home for this block and yield None, or yield the address of the daemon that owns it."""
    with closing(_Claim(home)) as claiming:
        while not claiming.attempt():
            time.sleep(TRY_EVERY_S)
        yield claiming.daemon


@asynccontextmanager
async def claim_in_turn(home: Home) -> AsyncIterator[DaemonAddress | None]:
    """As `claim`, for a process with several things to do at once. They wait for each other however long it takes."""
    with closing(_Claim(home)) as claiming:
        # A client that is never idle would otherwise always be ahead of a daemon that wants to start.
        while claiming.stands_back() or not claiming.attempt():  # noqa: ASYNC110
            await trio.sleep(TRY_EVERY_S)
        yield claiming.daemon


def announce(home: Home, address: DaemonAddress) -> None:
    write_private(home.daemon_address, json.dumps(asdict(address)))


def announced(home: Home) -> DaemonAddress | None:
    """It may have been left by a daemon that was killed. Only a claim can tell."""
    try:
        return DaemonAddress(**json.loads(home.daemon_address.read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError):
        return None


class _Claim:
    def __init__(self, home: Home) -> None:
        home.create()
        self.daemon: DaemonAddress | None = None
        self._home, self._lock = home, FileLock(home.lock)
        # Held by whoever is next, so that an owner that lets go and comes straight back is behind them.
        self._next_in_line = FileLock(home.lock.with_name("next-owner.lock"))
        self._deadline = time.monotonic() + WAIT_S

    def stands_back(self) -> bool:
        """While this process is the owner, it keeps no place in the line, and its patience is not spent."""
        if self._home.root not in _owned or announced(self._home):
            return False
        self._next_in_line.release()
        self._deadline = time.monotonic() + WAIT_S
        return True

    def attempt(self) -> bool:
        """Whether the wait is over. It goes on while a command holds the home, or a daemon that is still starting."""
        home = self._home
        if self._holds(self._next_in_line) and self._holds(self._lock):
            _owned.add(home.root)
            # The lock is the truth: an address found now was left by a daemon that was killed.
            patiently(lambda: home.daemon_address.unlink(missing_ok=True))
        elif self._next_in_line.is_locked:
            self.daemon = announced(self._home)
        if self._lock.is_locked or self.daemon:
            self._next_in_line.release()
            return True
        if time.monotonic() < self._deadline:
            return False
        raise Refusal(
            Text(
                f"另一条 openbiliclaw 命令正在使用 {home.root}，请等它结束后再试。",
                f"Another openbiliclaw command is using {home.root}. Try again when it has finished.",
            ),
            Cause.UNAVAILABLE,
        )

    def close(self) -> None:
        self._next_in_line.release()
        if self._lock.is_locked:
            patiently(lambda: self._home.daemon_address.unlink(missing_ok=True))
            _owned.discard(self._home.root)
            self._lock.release()

    def _holds(self, lock: FileLock) -> bool:
        try:
            if not lock.is_locked:
                lock.acquire(blocking=False)
        except Timeout:
            return False
        except OSError as error:
            raise cannot_write(self._home.lock, error) from error
        return True
