"""Ending a process that `World.spawn` started."""

from contextlib import suppress

import trio


async def end(process: trio.Process) -> None:
    """Kills it and closes its pipes, also when cancelled."""
    assert process.stdio
    with trio.CancelScope(shield=True):
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
        await process.stdio.aclose()
