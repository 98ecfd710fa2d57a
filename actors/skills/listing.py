"""Every skill as the user sees it, from the folders and from what has been enabled."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

from attrs import evolve, frozen

from actors.contracts.surroundings import Surroundings
from actors.skills.built_in import BUILT_IN, manifest_of
from actors.skills.declaration import Kind
from actors.skills.finding import Found
from actors.skills.roster import TAKEN, Roster
from storage.wording import Text

State: TypeAlias = Literal["off", "on", "parked", "unavailable", "unusable"]

_GONE = Text("找不到它了。请把它放回去，或者停用它。", "It is no longer there. Put it back, or disable it.")
_PARKED = Text(
    "{why}{minutes} 分钟后会自动重试，重新启用则马上重试。",
    "{why} It will be tried again in {minutes} min, or at once if you enable it again.",
)
_FAILED_LAST = Text(
    "上次没有成功，下次用到时会再试。{why}", "It failed last time, and will be tried when next needed. {why}"
)


@frozen
class Listed:
    found: Found
    is_built_in: bool
    is_enabled: bool
    state: State
    # A third party's are known only once its code has run.
    kinds: Sequence[Kind] = ()
    problem: Text | None = None
    details: str = ""


def listed(around: Surroundings, roster: Roster, found: Sequence[Found]) -> list[Listed]:
    return [*_built_in(around, roster), *_third_parties(roster, found)]


def _built_in(around: Surroundings, roster: Roster) -> Iterator[Listed]:
    for name, skill in BUILT_IN.items():
        is_on = name not in roster.choices.off
        lack = skill.lacks(around) if is_on else None
        state: State = "unavailable" if lack else "on" if is_on else "off"
        yield Listed(Found(name, "", None, manifest_of(name)), True, is_on, state, skill.kinds, lack)


def _third_parties(roster: Roster, found: Sequence[Found]) -> Iterator[Listed]:
    """Of several with one name, the one that is enabled has it, or else the first."""
    unlisted = list(found)
    entries = []
    for name, grant in roster.choices.enabled.items():
        own = next((one for one in found if (one.name, one.package) == (name, grant.package)), None)
        unlisted = [one for one in unlisted if one is not own]
        entries.append(_enabled(roster, own or Found(name, grant.package, None, grant.manifest, _GONE)))
    for one in unlisted:
        is_taken = roster.is_reserved(one.name) or any(entry.found.name == one.name for entry in entries)
        flaw = TAKEN.fill(name=one.name) if is_taken else one.flaw
        entries.append(Listed(one, False, False, "unusable" if flaw else "off", problem=flaw))
    yield from sorted(entries, key=lambda entry: entry.found.name)


def _enabled(roster: Roster, found: Found) -> Listed:
    entry = Listed(found, False, True, "on", roster.choices.enabled[found.name].declared.kinds)
    if flaw := roster.clashes.get(found.name) or found.flaw:
        return evolve(entry, state="unusable", problem=flaw)
    running = roster.running.get(found.name)
    if running is None or (parking := running.runner.parking).why is None:
        return entry
    if left_s := running.runner.parked_for_s:
        problem = _PARKED.fill(why=parking.why, minutes=math.ceil(left_s / 60))
        return evolve(entry, state="parked", problem=problem, details=parking.details)
    return evolve(entry, problem=_FAILED_LAST.fill(why=parking.why), details=parking.details)
