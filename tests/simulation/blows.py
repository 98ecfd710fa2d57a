"""Blows that fall at a chosen step of a piece of work, so that a test can try every step in turn."""

import trio

from tests.standins.network import run_inline


def make_disk(app, *, read_only):
    app.tree.around.database._writer.execute(f"PRAGMA query_only = {int(read_only)}")


def strike(app, blow, process):
    """A blow is "process", "disk", or the name of an actor to kill."""
    source, _, actor = blow.partition(".")
    if blow == "process":
        process.cancel()
    elif blow == "disk":
        make_disk(app, read_only=True)
    else:
        (app.tree.supplies.get(source, app.tree) if actor else app.tree).supervisor.kill(blow)


class Fuse:
    """A step is the moment before or after a transaction, a file's change or a request."""

    def __init__(self):
        self._steps_left, self._strike = -1, None

    def light(self, steps, strike):
        self._steps_left, self._strike = steps, strike

    def put_out(self):
        """Returns whether the work ended before the blow could fall."""
        was_spared, self._steps_left = self._steps_left >= 0, -1
        return was_spared

    async def work(self, work, **options):
        """To be the world's `blocking`."""
        self._step()
        result = await run_inline(work, **options)
        self._step()
        return result

    def before(self, site):
        async def stepping(scope, receive, send):
            self._step()
            await trio.sleep(0.1)
            await site(scope, receive, send)
            self._step()
            await trio.sleep(0.1)

        return stepping

    def _step(self):
        self._steps_left -= 1
        if self._steps_left == -1:
            self._strike()
