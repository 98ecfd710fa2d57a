"""Reads a page in a process of its own, which can be stopped and takes its memory with it."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import trio

from actors.contracts.world import World
from actors.library.archive.extracted import Extracted
from storage.packing import unpack
from storage.wording import Refusal, Text

TIMEOUT_S = 60.0

_PACKAGES = str(Path(__file__).parents[3])
_UNREADABLE = Text(
    "这个页面太大或太复杂，没能读出正文。", "The page is too large or too tangled for its text to be read."
)


async def extracted(world: World, html: str, url: str) -> Extracted:
    """Raises `Refusal`."""
    with trio.move_on_after(TIMEOUT_S):
        try:
            worker = await _spawn(world)
        except OSError:
            # Where no process may be started, a thread has to do.
            return await world.blocking(lambda: _read_here(html, url), abandon_on_cancel=True)
        if answer := await _ask(worker, f"{url}\n{html}".encode(errors="replace")):
            return unpack(answer.decode(), Extracted)
    raise Refusal(_UNREADABLE)


async def _spawn(world: World) -> trio.Process:
    # -P keeps the current folder off the import path, on which this very code comes first.
    path = os.pathsep.join(filter(None, (_PACKAGES, os.environ.get("PYTHONPATH"))))
    command = [sys.executable, "-P", "-W", "ignore", "-m", "actors.library.archive.reading"]
    return await world.spawn(command, {"PYTHONPATH": path})


async def _ask(worker: trio.Process, order: bytes) -> bytes:
    """Nothing, if it died."""
    assert worker.stdin
    assert worker.stdout
    try:
        with suppress(trio.BrokenResourceError):
            await worker.stdin.send_all(order)
        await worker.stdin.aclose()
        answer = b"".join([received async for received in worker.stdout])
        return b"" if await worker.wait() else answer
    finally:
        with trio.CancelScope(shield=True):
            with suppress(ProcessLookupError):
                worker.kill()
            await worker.wait()
            await worker.stdin.aclose()
            await worker.stdout.aclose()


def _read_here(html: str, url: str) -> Extracted:
    from actors.library.archive.reading import read_page

    return read_page(html, url)
