"""The only writer of the settings and the secrets. Everyone else reads its snapshots."""

import math
from collections.abc import Callable
from functools import partial
from typing import assert_never

import trio
from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.surroundings import Surroundings
from actors.settings.keys import Secrets, in_force
from actors.settings.reading import Flaw, Reading, mend, read_files, stamp_of
from actors.settings.revision import revise, save
from storage.home import Home
from storage.secrets import Secret, load_secrets, save_secrets
from storage.settings import KeyPath, Settings
from storage.settings_edits import Changes
from supervision.latest import Latest, wait_until
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

# Every request looks for edits by hand. This is for a daemon that gets none.
LOOK_EVERY_S = 300.0
# An editor may empty or remove a file before it writes it, and an empty file would turn every source off.
SETTLE_S = 0.2
RELOAD_TIMEOUT_S = 25 * 60.0


@frozen
class _Write:
    work: Callable[[], None]
    reply: Reply[None]


@frozen
class _Look:
    reply: Reply[None]


class SettingsKeeper:
    def __init__(self, around: Surroundings, home: Home) -> None:
        self.mailbox = Mailbox[_Write | _Look](8)
        self.secrets = Latest[Secrets]({})
        # While there are any, the last good settings stay in force.
        self.flaws = Latest[tuple[Flaw, ...]](())
        # There have been no good settings since the start, so the defaults only stand in.
        self.is_degraded = True
        # The settlement worker sets this while it has work, so that no job sees two sets of settings.
        self.held = Latest(False)
        self._around = around
        self._home = home
        self._good_settings, self._good_secrets = Settings(), self.secrets.value
        self._adopt(read_files(home))

    async def save(self, changes: Changes) -> None:
        """All of them or none. An `api_key` goes to the secrets."""
        await self._write(partial(save, self._home, changes))

    async def change(self, path: KeyPath, value: object) -> None:
        await self.save({path: value})

    async def draft(self, changes: Changes) -> tuple[Settings, Secrets]:
        """What would be in force after saving these."""
        revision = await self._around.world.blocking(partial(revise, self._home, changes))
        return in_force(revision.settings, revision.secrets)

    async def switch_source(self, name: str, *, on: bool) -> None:
        if self._around.settings.value.source(name).enabled is not on:
            await self.change(("sources", name, "enabled"), on)

    async def keep_secret(self, name: str, secret: Secret | None) -> None:
        def keep() -> None:
            secrets = {**load_secrets(self._home), name: secret}
            save_secrets(self._home, {key: kept for key, kept in secrets.items() if kept})

        await self._write(keep)

    async def mend(self, file_name: str, line: int, replacement: str) -> None:
        await self._write(partial(mend, self._home, file_name, line, replacement))

    async def notice_edits(self) -> None:
        """Costs two `stat` calls, unless a file has been edited."""
        if stamp_of(self._home) != self._stamp and not self.held.value:
            await self.mailbox.ask(_Look)

    async def run(self, started: Started) -> None:
        started()
        while True:
            message = None
            with trio.move_on_after(LOOK_EVERY_S if self._around.scheduled else math.inf):
                message = await anext(self.mailbox)
            match message:
                case _Write(work, reply):
                    await answer(reply, self._read_after(work))
                case _Look(reply):
                    await answer(reply, self._look())
                case None:
                    await answer(Reply[None](), self._look())
                case _:
                    assert_never(message)

    async def _write(self, work: Callable[[], None]) -> None:
        await self.mailbox.ask(partial(_Write, work), RELOAD_TIMEOUT_S)

    async def _read_after(self, work: Callable[[], None]) -> None:
        def write_and_read() -> Reading:
            work()
            return read_files(self._home)

        await self._adopt_when_free(await self._around.world.blocking(write_and_read))

    async def _look(self) -> None:
        if (seen := stamp_of(self._home)) == self._stamp:
            return
        await trio.sleep(SETTLE_S)
        reading = await self._around.world.blocking(partial(read_files, self._home))
        if reading.stamp == seen == stamp_of(self._home):
            await self._adopt_when_free(reading)

    async def _adopt_when_free(self, reading: Reading) -> None:
        if self.held.value:
            await wait_until(lambda: not self.held.value, self.held)
        self._adopt(reading)

    def _adopt(self, reading: Reading) -> None:
        self._stamp = reading.stamp
        self.is_degraded &= bool(reading.flaws)
        self._good_settings = reading.settings or self._good_settings
        self._good_secrets = self._good_secrets if reading.secrets is None else reading.secrets
        settings, secrets = in_force(self._good_settings, self._good_secrets)
        self.secrets.publish_if_changed(secrets)
        self._around.settings.publish_if_changed(settings)
        self.flaws.publish_if_changed(reading.flaws)
