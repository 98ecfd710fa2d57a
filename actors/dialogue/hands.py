"""The handle that makes dialogue's changes. The tree gives it to the settlement worker, and to nobody else."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from attrs import evolve, frozen

from actors.contracts.news import SavedChanged
from actors.contracts.surroundings import Surroundings
from actors.dialogue import granting, outgoing
from actors.dialogue.dispatch import Dispatch
from actors.dialogue.jobs import Decision
from actors.dialogue.stage import Stage
from actors.dialogue.warrant import FILES
from actors.dialogue.workspace import Workspace
from actors.library.wiring import Library
from actors.pool.rulebook import Rulebook
from actors.soul.edits import Pen
from actors.soul.profile import Profile
from actors.soul.profiler import Profiler
from actors.taste.words import folded
from storage import turns
from storage.turns import Action, Deed, Outcome, Wish
from storage.wording import Cause, Refusal, Text
from supervision.latest import wait_for_change

T = TypeVar("T")

_SAVES = (Action.FAVORITE, Action.WATCH_LATER)
_MEMORIES = (Action.REMEMBER, Action.USEFUL, Action.FORGET)

_FOR_GOOD = Text("这一项不能撤销。", "That cannot be undone.")
_EXISTS = Text("{path} 已经存在，没有覆盖。", "{path} exists already, and was left as it is.")
_CHANGED = Text("{path} 后来又改过，所以没有撤销。", "{path} has been changed since, so this was not undone.")


@frozen
class Aftermath:
    """What other actors do about a change."""

    # Refits the ranker, clears the pool and looks for more.
    follow_edit: Callable[[], Awaitable[None]]
    # Has the forgetter take up the jobs in its table.
    start_forgetting: Callable[[], object]


class Hands:
    def __init__(
        self,
        around: Surroundings,
        stage: Stage,
        owners: tuple[Profiler, Rulebook],
        workspace: Workspace,
        aftermath: Aftermath,
        library: Library,
    ) -> None:
        self.dispatch = Dispatch(around, library.ledger, self.write)
        self._around, self._stage, self._workspace, self._aftermath = around, stage, workspace, aftermath
        self._profiler, self._rulebook = owners

    @property
    def profile(self) -> Profile:
        return self._profiler.profile.value

    async def write(self, change: Callable[[Pen], T]) -> T:
        result = await self._profiler.write(change)
        self._stage.moved()
        return result

    async def sent(self, turn_id: str, deed: Deed) -> Deed:
        """Waits until it is no longer being sent."""
        while deed.outcome is Outcome.SENDING:
            version = self._stage.version.value
            turn = await self._around.database.read(partial(turns.get, turn_id=turn_id))
            deed = _deed_for(turn.deeds, deed.wish) or deed
            if deed.outcome is Outcome.SENDING:
                await wait_for_change(self._stage.version, since=(version,))
        return deed

    async def follow_edit(self) -> None:
        await self._aftermath.follow_edit()

    async def recover(self) -> None:
        """The worker may have died between a commit and telling its owners."""
        self.dispatch.look_again()
        await self._rulebook.reread()
        self._aftermath.start_forgetting()

    async def decide(self, turn_id: str, decision: Decision) -> Deed:
        """A change and its record on the turn are one commit, so deciding the same again changes nothing."""
        action = decision.wish.action
        if action in FILES:
            return await self._decide_on_file(turn_id, decision)
        if action is Action.SEND:
            deed = await self.write(partial(_decide_on_sending, turn_id, decision))
            self.dispatch.look_again()
            return deed
        deed, is_new = await self.write(partial(self._decide, turn_id, decision))
        if action is Action.FORGET:
            self._aftermath.start_forgetting()
        elif action in _SAVES:
            self._around.news.publish(SavedChanged())
        elif is_new and action not in _MEMORIES and deed.outcome is not Outcome.OFFERED:
            await self._rulebook.reread()
            await self.follow_edit()
        return deed

    def _decide(self, turn_id: str, decision: Decision, pen: Pen) -> tuple[Deed, bool]:
        before = _deed_for(turns.get(pen.db, turn_id).deeds, decision.wish)
        if before and not _changes(before, decision):
            return before, False
        if decision.outcome is Outcome.DONE:
            deed = Deed(decision.wish, Outcome.DONE, *granting.grant(pen, self.profile, decision.wish))
        else:
            deed = _without_effect(before, decision)
            if before and before.outcome is Outcome.DONE:
                granting.take_back(pen, before)
        _record(turn_id, deed, pen)
        return deed, True

    async def _decide_on_file(self, turn_id: str, decision: Decision) -> Deed:
        """What the file held is committed before it is overwritten, so no crash can lose it."""
        wish, blocking, workspace = decision.wish, self._around.world.blocking, self._workspace
        turn = await self._around.database.read(partial(turns.get, turn_id=turn_id))
        before = _deed_for(turn.deeds, wish)
        held = await blocking(partial(workspace.existing, wish.subject))
        was_done = before is not None and before.outcome is Outcome.DONE
        previous = json.loads(before.undoing or "")["content"] if before and was_done else held
        if before and not _changes(before, decision):
            if was_done and held == previous:
                await blocking(partial(workspace.write, wish.subject, wish.content))
            return before
        if decision.outcome is Outcome.DONE:
            return await self._write_file(turn_id, wish, held)
        if was_done and held != previous:
            if not await blocking(partial(workspace.holds, wish.subject, wish.content)):
                raise Refusal(_CHANGED.fill(path=wish.subject), Cause.CONFLICT)
            restore = workspace.delete if previous is None else partial(workspace.write, content=previous)
            await blocking(partial(restore, wish.subject))
        deed = _without_effect(before, decision)
        await self.write(partial(_record, turn_id, deed))
        return deed

    async def _write_file(self, turn_id: str, wish: Wish, held: str | None) -> Deed:
        if wish.action is Action.CREATE_FILE and held is not None:
            raise Refusal(_EXISTS.fill(path=wish.subject), Cause.CONFLICT)
        undoing = json.dumps({"content": held}, ensure_ascii=False)
        deed = Deed(wish, Outcome.DONE, granting.summary_of(wish), undoing)
        await self.write(partial(_record, turn_id, deed))
        try:
            await self._around.world.blocking(partial(self._workspace.write, wish.subject, wish.content))
        except Refusal:
            await self.write(partial(_strike, turn_id, wish))
            raise
        return deed


def _decide_on_sending(turn_id: str, decision: Decision, pen: Pen) -> Deed:
    turn = turns.get(pen.db, turn_id)
    deed = outgoing.decided(pen, turn, _deed_for(turn.deeds, decision.wish), decision)
    _record(turn_id, deed, pen)
    return deed


def _is_same(one: Wish, other: Wish) -> bool:
    if one.intent or other.intent:
        return (one.outlet, one.intent) == (other.outlet, other.intent)
    if one.item and other.item:
        return (one.action, one.item.key) == (other.action, other.item.key)
    return (one.action, folded(one.subject), one.content) == (
        other.action,
        folded(other.subject),
        other.content,
    )


def _deed_for(deeds: tuple[Deed, ...], wish: Wish) -> Deed | None:
    return next((deed for deed in deeds if _is_same(deed.wish, wish)), None)


def _changes(before: Deed, decision: Decision) -> bool:
    """Only the user does again what they have undone."""
    if decision.outcome in (before.outcome, Outcome.OFFERED):
        return False
    return before.outcome is not Outcome.UNDONE or decision.is_users


def _without_effect(before: Deed | None, decision: Decision) -> Deed:
    if before and before.outcome is Outcome.DONE and before.undoing is None:
        raise Refusal(_FOR_GOOD, Cause.CONFLICT)
    if before:
        return evolve(before, outcome=decision.outcome, undoing=None)
    return Deed(decision.wish, decision.outcome, granting.summary_of(decision.wish))


def _record(turn_id: str, deed: Deed, pen: Pen) -> None:
    """In its old place, since clients name a deed by its index."""
    deeds = list(turns.get(pen.db, turn_id).deeds)
    at = next((at for at, other in enumerate(deeds) if _is_same(other.wish, deed.wish)), len(deeds))
    deeds[at : at + 1] = [deed]
    turns.update(pen.db, turn_id, pen.now_s, deeds=tuple(deeds))


def _strike(turn_id: str, wish: Wish, pen: Pen) -> None:
    kept = (deed for deed in turns.get(pen.db, turn_id).deeds if not _is_same(deed.wish, wish))
    turns.update(pen.db, turn_id, pen.now_s, deeds=tuple(kept))
