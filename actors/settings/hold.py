"""Degraded mode. Actors start in order, so one that is never ready keeps all after it from acting on defaults."""

import trio

from actors.settings.keeper import SettingsKeeper
from storage.wording import Cause, Refusal, Text
from supervision.latest import Latest, wait_until
from supervision.supervisor import Child, Started, Supervisor

_UNREADABLE = Text(
    "设置读不了，所以暂停了工作。{flaw}改好文件，或打开页面修复，就会自动继续。",
    "Work is on hold, because the settings cannot be read. {flaw} Correct the file, or open the page to mend it.",
)


class Degraded(Refusal):
    pass


class Hold:
    def __init__(self, keeper: SettingsKeeper) -> None:
        self._keeper = keeper
        # From a start with unreadable settings until every actor is running.
        self._is_on = Latest(keeper.is_degraded)

    def children(self) -> list[Child]:
        return [Child("hold", self._run)] if self._is_on.value else []

    def over(self, core: Supervisor) -> Child:
        """The core as a child that counts as started while it is held, so that the server can answer."""

        async def run(started: Started) -> None:
            def all_started() -> None:
                self._is_on.publish(False)
                started()

            if self._is_on.value:
                started()
            await core.run(all_started)

        return Child(core.name, run, subtree=core)

    async def released(self) -> None:
        """Refuses while the settings are unreadable. Just after they are mended, waits for the actors."""
        if self._keeper.is_degraded:
            raise Degraded(_UNREADABLE.fill(flaw=self._keeper.flaws.value[0].told), Cause.UNAVAILABLE)
        if self._is_on.value:
            await wait_until(lambda: not self._is_on.value, self._is_on)

    async def _run(self, started: Started) -> None:
        await wait_until(lambda: not self._keeper.is_degraded, self._keeper.flaws)
        started()
        await trio.sleep_forever()
