"""Listing, making and switching skills. These run in the asker's task, so a skill that hangs keeps no actor waiting."""

from collections.abc import Mapping
from functools import partial
from sqlite3 import Connection

import trio
from attrs import frozen

from actors.contracts.news import FeedChanged, LibraryChanged, Progress
from actors.contracts.surroundings import Surroundings
from actors.memory.lessons.keeper import Lessons
from actors.pool.keeper import PoolKeeper
from actors.pool.maintainer import Maintainer
from actors.settings.keeper import SettingsKeeper
from actors.skills.finding import Found, find
from actors.skills.listing import Listed, listed
from actors.skills.manifest import check_name
from actors.skills.process import Misbehaved, Place, Process
from actors.skills.roster import NOTE, TAKEN, Choices, Grant, Roster, Sockets
from actors.skills.runner import forget_why
from actors.skills.template import write_template
from storage import notes, recommendations, remarks
from storage.forgetting.selection import Selection
from storage.forgetting.words import Words
from storage.home import Home
from storage.records import clean_text
from storage.wording import Cause, Refusal, Text

REMARKS_PER_WRITE = 50

_UNKNOWN = Text(
    "没有叫“{name}”的技能。可用的有：{names}。", "There is no skill called “{name}”. Choose from: {names}."
)
_NOT_ENABLED = Text("没能启用 {name}。{why}", "{name} could not be enabled. {why}")
_LOADING = Text("正在启用技能 {name}…", "Enabling the skill {name}…")


@frozen
class Affected:
    """Those who have to hear that a skill was switched."""

    settings: SettingsKeeper
    keeper: PoolKeeper
    maintainer: Maintainer
    lessons: Lessons


class Skills:
    def __init__(self, around: Surroundings, home: Home, sockets: Sockets, others: Affected) -> None:
        self.roster = Roster(around, home, sockets)
        self._around, self._home, self._others = around, home, others
        self._loading = trio.CapacityLimiter(2)

    async def listing(self) -> list[Listed]:
        found = await self._around.world.blocking(partial(find, self._home.skills))
        return listed(self._around, self.roster, found)

    async def named(self, name: str) -> Listed:
        entries = await self.listing()
        if entry := next((one for one in entries if one.found.name == name), None):
            return entry
        names = ", ".join(dict.fromkeys(one.found.name for one in entries))
        raise Refusal(_UNKNOWN.fill(name=clean_text(name, 60), names=names), Cause.MISSING)

    async def create(self, name: str) -> Listed:
        check_name(name)
        if self.roster.is_reserved(name) or any(one.found.name == name for one in await self.listing()):
            raise Refusal(TAKEN.fill(name=name), Cause.CONFLICT)
        await self._around.world.blocking(partial(write_template, self._home.skills / name))
        self._around.news.publish(LibraryChanged("skills"))
        return await self.named(name)

    async def switch(self, name: str, *, on: bool) -> None:
        """Enabling one that is enabled loads its code afresh, and ends any parking."""
        if name in self.roster.choices.enabled and not on:
            await self._disable(name)
        elif (entry := await self.named(name)).is_built_in:
            await self.roster.switch(name, on=on)
        elif on:
            with self._around.work.track() as report:
                report(Progress("skills", _LOADING.fill(name=name)))
                await self._enable(entry)

    async def forget(self, selection: Selection, said: Words) -> None:
        for name in self.roster.choices.enabled:
            await self._around.database.write(partial(forget_why, name=name))

    async def _disable(self, name: str) -> None:
        await self.roster.switch(name, on=False)
        await self._refresh_cards()
        await self._others.maintainer.sweep()
        await self._others.lessons.withdraw_skill(name)

    async def _enable(self, entry: Listed) -> None:
        found, name = entry.found, entry.found.name
        try:
            if entry.state == "unusable" and entry.problem:
                raise Refusal(entry.problem)
            grant = await self._load(found)
            await self.roster.switch(name, on=True, grant=grant)
        except Refusal as refusal:
            raise Refusal(_NOT_ENABLED.fill(name=name, why=refusal.text), refusal.cause) from refusal
        if grant.declared.site:
            await self._others.settings.switch_source(name, on=True)
        await self._present_what_is_here(name)
        await self._refresh_cards()
        await self._others.lessons.share_skill(name, found.manifest.document)

    async def _load(self, found: Found) -> Grant:
        """The first time that any of its code runs."""
        process = Process(self._around, Place(self._home.skills / found.name, found.package))
        async with self._loading:
            try:
                return Grant(found.package, found.manifest, await process.start())
            except Misbehaved as failure:
                raise Refusal(failure.why) from failure
            finally:
                await process.close()

    async def _present_what_is_here(self, name: str) -> None:
        if (present := self._around.skills.value.presentations.get(name)) is None:
            return
        database = self._around.database
        shown = await database.read(lambda db: recommendations.latest_items(db, remarks.LATEST_CARDS))
        waiting = (candidate.item for candidate in self._others.keeper.shelf.value.waiting)
        said = list((await present([*shown, *waiting])).items())
        for start in range(0, len(said), REMARKS_PER_WRITE):
            await database.write(partial(_remark, name, dict(said[start : start + REMARKS_PER_WRITE])))

    async def _refresh_cards(self) -> None:
        await self._others.keeper.restock()
        self._around.news.publish(FeedChanged())


def _remark(name: str, said: Mapping[str, str], db: Connection) -> None:
    if name in notes.load(db, NOTE, Choices).enabled:
        remarks.add(db, name, said)
