"""The faults that a simulated life can meet. Each is a step, and most strike during the steps that follow."""

import os

import tomlkit
import trio
from attrs import frozen

from actors.contracts.world import HOUR_S
from tests.simulation import invariants
from tests.standins.network import EPOCH_S

_TYPO = "\n[pool\n"


@frozen
class Kill:
    """An actor dies some checkpoints into whatever happens next."""

    actor: str
    checkpoints: int

    async def happen(self, life, app):
        _after(life, self.checkpoints, lambda: app.tree and app.tree.supervisor.kill(self.actor))


@frozen
class Restart:
    """The whole tree stops wherever it is, and starts again from the home folder."""

    async def happen(self, life, app):
        app.stop()


@frozen
class PowerCut:
    checkpoints: int

    async def happen(self, life, app):
        _after(life, self.checkpoints, app.cut_power)


@frozen
class DiskFills:
    checkpoints: int
    seconds: int

    async def happen(self, life, app):
        _after(life, self.checkpoints, lambda: setattr(app, "is_full", True))
        _later(life, self.seconds, lambda: setattr(app, "is_full", False))


@frozen
class Sleep:
    """Until this hour of the life, with the lid shut on whatever was going on or the daemon stopped."""

    until_hour: float
    shuts_down: bool = False

    async def happen(self, life, app):
        sleep(life, max(0, EPOCH_S + self.until_hour * HOUR_S - app.true_now()))
        if self.shuts_down:
            app.stop()


@frozen
class SetClock:
    """The computer's clock is from now on this far ahead of the true time."""

    skew_s: int

    async def happen(self, life, app):
        if self.skew_s != app.skew_s:
            invariants.check_always(life)
            app.skew_s = self.skew_s
            # Gaps and cool-downs are measured by that clock, so a jump may shorten the current ones.
            life.cool_downs.clear()
            life.audit.last_request_s = 0
            life.audit.jumps_s.add(app.true_now())


@frozen
class EditSettings:
    """By hand, while the daemon runs."""

    key: str
    value: int | str

    async def happen(self, life, app):
        _edit(life, self.key, self.value)
        if self.key == "pool.target":
            life.largest_target = max(life.largest_target, self.value)


@frozen
class BreakSettings:
    seconds: int

    async def happen(self, life, app):
        _write_settings(life, _settings(life) + _TYPO)
        _later(life, self.seconds, lambda: _write_settings(life, _settings(life)))


@frozen
class BilibiliFails:
    fault: str
    times: int

    async def happen(self, life, app):
        life.bilibili.misbehave(self.fault, self.times)


@frozen
class SiteFails:
    source: str
    fault: str
    times: int

    async def happen(self, life, app):
        life.outside.sites[self.source].faults += [self.fault] * self.times


@frozen
class BrowserFails:
    mishap: str
    times: int

    async def happen(self, life, app):
        life.extension.mishaps += [self.mishap] * self.times


@frozen
class ModelFails:
    fault: str | int
    times: int

    async def happen(self, life, app):
        life.model.misbehave(self.fault, self.times)


@frozen
class ModelSlows:
    """Calls then pile up at the gate."""

    seconds: int

    async def happen(self, life, app):
        life.model.delay_s = self.seconds


@frozen
class EmbedderFails:
    fault: str

    async def happen(self, life, app):
        life.outside.vectors.misbehave(self.fault, 3)


@frozen
class BlogChanges:
    fault: str | None

    async def happen(self, life, app):
        life.outside.blog.publish(f"天文 post {life.world.new_id()}")
        if self.fault:
            life.outside.blog.misbehave(self.fault)


def sleep(life, seconds):
    life.machine.slept_s += seconds
    life.audit.jumps_s.add(life.machine.true_now())


def end_troubles(life):
    life.outside.behave()
    life.extension.mishaps.clear()
    life.machine.is_full = False
    _edit(life, "pool.target", life.target)


def _after(life, checkpoints, strike):
    async def wait():
        for _ in range(checkpoints):
            await trio.lowlevel.checkpoint()
        strike()

    life.background.start_soon(wait)


def _later(life, seconds, mend):
    async def wait():
        await trio.sleep(seconds)
        mend()

    life.background.start_soon(wait)


def _settings(life):
    return life.home.settings.read_text(encoding="utf-8").replace(_TYPO, "")


def _edit(life, key, value):
    *tables, name = key.split(".")
    document = table = tomlkit.parse(_settings(life)).unwrap()
    for part in tables:
        table = table.setdefault(part, {})
    table[name] = value
    _write_settings(life, tomlkit.dumps(document))


def _write_settings(life, text):
    life.home.settings.write_text(text, encoding="utf-8")
    # Two edits may fall within one tick of the real clock, and then the second would only sometimes be noticed.
    life.tally["edits"] += 1
    os.utime(life.home.settings, (0, life.tally["edits"]))
