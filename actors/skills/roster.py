"""The owner of which skills are enabled. It keeps the running skills, and their sources, in step with that."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from functools import partial
from sqlite3 import Connection

from attrs import evolve, field, frozen

from actors.contracts.answering import answer
from actors.contracts.news import LibraryChanged
from actors.contracts.platforms import WEB
from actors.contracts.skill import Abilities, Tool
from actors.contracts.source import Source
from actors.contracts.surroundings import Surroundings
from actors.skills import hooks
from actors.skills.built_in import BUILT_IN
from actors.skills.declaration import Declaration
from actors.skills.manifest import Manifest
from actors.skills.platform import source_of
from actors.skills.process import Place
from actors.skills.runner import PREFIX, Runner
from storage import notes, remarks
from storage.home import Home
from storage.wording import Cause, Refusal, Text
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Child, Started, Supervisor

NOTE = "skills"
MOST_ENABLED = 20
SOURCES_REMEMBERED = 100
PARKED_S = 60.0

TAKEN = Text("名字 {name} 已被占用，请换一个。", "The name {name} is taken. Give it another.")
_TOO_MANY = Text("最多同时启用 20 个第三方技能。", "At most 20 third-party skills can be enabled at once.")


@frozen
class Grant:
    """A skill as it was when the user enabled it."""

    # Empty for a folder in the home. Another skill that takes its name later is not enabled by that.
    package: str
    manifest: Manifest
    declared: Declaration


@frozen
class Choices:
    """In the database, and not in config.toml, which more clients may write."""

    off: tuple[str, ...] = ()
    enabled: Mapping[str, Grant] = field(factory=dict)
    # Those that config.toml may still name.
    past_sources: tuple[str, ...] = ()


@frozen
class Running:
    grant: Grant
    runner: Runner
    source: Source | None
    tools: Sequence[Tool]


@frozen
class Sockets:
    """Where a skill plugs into the tree."""

    add_source: Callable[[Source], None]
    remove_source: Callable[[str], Awaitable[None]]
    # Has a forgetting stop this actor, and so end a process that may remember what it was shown.
    deriving: Callable[[Child], Child]
    actor_names: Callable[[], Collection[str]]


@frozen
class _Switch:
    name: str
    on: bool
    # For enabling a third party's.
    grant: Grant | None
    reply: Reply[None]


class Roster:
    def __init__(self, around: Surroundings, home: Home, sockets: Sockets) -> None:
        self.mailbox = Mailbox[_Switch](8)
        self.choices = Choices()
        self.running: dict[str, Running] = {}
        # Why one that is enabled is not running, as when a later release has taken its name.
        self.clashes: dict[str, Text] = {}
        self._around, self._home, self._sockets = around, home, sockets
        self._runners = Supervisor("skills", [])

    def children(self) -> list[Child]:
        return [Child("roster", self._run, self.mailbox), self._runners.as_child()]

    async def switch(self, name: str, *, on: bool, grant: Grant | None = None) -> None:
        await self.mailbox.ask(partial(_Switch, name, on, grant))

    def is_reserved(self, name: str) -> bool:
        ours = self._around.platforms.canonical_name(name) and not self._has_source(name)
        return bool(ours) or name in (*BUILT_IN, WEB, *self._sockets.actor_names())

    def _has_source(self, name: str) -> bool:
        return name in self.running and self.running[name].source is not None

    async def _run(self, started: Started) -> None:
        self.choices = await self._around.database.read(lambda db: notes.load(db, NOTE, Choices))
        await self._follow()
        started()
        async for message in self.mailbox:
            await answer(message.reply, self._switch(message.name, message.on, message.grant))

    async def _switch(self, name: str, on: bool, grant: Grant | None) -> None:
        choices = self.choices
        others = {other: one for other, one in choices.enabled.items() if other != name}
        if grant:
            self._check(name, grant)
            if len(others) >= MOST_ENABLED:
                raise Refusal(_TOO_MANY, Cause.CONFLICT)
            past = dict.fromkeys((*choices.past_sources, *([name] if grant.declared.site else [])))
            choices = Choices(choices.off, {**others, name: grant}, tuple(past)[-SOURCES_REMEMBERED:])
        elif name in choices.enabled and not on:
            choices = evolve(choices, enabled=others)
        elif name in BUILT_IN:
            choices = evolve(
                choices, off=tuple(sorted({*choices.off} - {name} if on else {*choices.off, name}))
            )
        try:
            # First, so that it cannot note a failure after that has been cleared.
            await self._stop(name)
            await self._around.database.write(partial(_save, choices, name), urgent=True)
            self.choices = choices
        except Refusal:
            await self._follow()
            raise
        await self._follow()

    def _check(self, name: str, grant: Grant) -> None:
        if self.is_reserved(name):
            raise Refusal(TAKEN.fill(name=name), Cause.CONFLICT)
        grant.declared.check(one for one in self._around.platforms.sources.values() if one.name != name)

    async def _follow(self) -> None:
        self.clashes = {}
        for name, grant in self.choices.enabled.items():
            if name not in self.running:
                try:
                    self._check(name, grant)
                    await self._start(name, grant)
                except Refusal as refusal:
                    self.clashes[name] = refusal.text
        self._publish()

    async def _start(self, name: str, grant: Grant) -> None:
        runner = Runner(self._around, name, Place(self._home.skills / name, grant.package))
        await runner.load()
        source = source_of(self._around, runner, grant.declared, grant.manifest.description)
        tools = [hooks.SkillTool(runner, tool) for tool in grant.declared.tools]
        self._runners.add(self._sockets.deriving(Child(PREFIX + name, runner.run, runner.mailbox, PARKED_S)))
        self.running[name] = Running(grant, runner, source, tools)
        if source:
            self._sockets.add_source(source)

    async def _stop(self, name: str) -> None:
        """Neither wait can be cancelled, so a skill is never left half stopped."""
        if stopping := self.running.pop(name, None):
            self._publish()
            if stopping.source:
                await self._sockets.remove_source(name)
            await self._runners.remove(PREFIX + name)

    def _publish(self) -> None:
        def having(hook: str) -> list[Running]:
            return [one for one in self.running.values() if hook in one.grant.declared.hooks]

        self._around.skills.publish(
            Abilities(
                frozenset(self.choices.off),
                [hooks.strategy_of(one.runner, one.grant.manifest.title) for one in having("strategy")],
                [partial(hooks.evaluate, one.runner) for one in having("evaluator")],
                {one.runner.name: partial(hooks.present, one.runner) for one in having("presentation")},
            )
        )
        self._around.news.publish(LibraryChanged("skills"))


def _save(choices: Choices, switched: str, db: Connection) -> None:
    before = notes.load(db, NOTE, Choices).enabled.get(switched)
    if before and "presentation" in before.declared.hooks:
        remarks.remove(db, switched)
    notes.drop(db, PREFIX + switched)
    notes.save(db, NOTE, choices)
