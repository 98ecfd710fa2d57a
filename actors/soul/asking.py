"""Putting guesses to the user one at a time, through an agent that asks for the next."""

from collections.abc import Sequence
from sqlite3 import Connection

from attrs import field, frozen

from actors.contracts.world import HOUR_S
from storage import notes
from storage.claims import Claim, Kind
from storage.wording import Text

NOTE = "probes:asked"
ASKED_AGAIN_AFTER_S = 12 * HOUR_S


@frozen
class _Note:
    # When, by the claim's number. It holds no words, so forgetting has nothing to take from it.
    asked_s: dict[int, float] = field(factory=dict)


def question_of(probe: Claim) -> Text:
    asking = (
        Text("你会喜欢“{name}”吗？", "Would you like {name}?")
        if probe.kind is Kind.PROBE
        else Text("要避开“{name}”吗？", "Shall I avoid {name}?")
    )
    return asking.fill(name=probe.text)


def take_next(db: Connection, waiting: Sequence[Claim], now_s: float) -> Claim | None:
    """The first that has not been asked lately, which from now on it has."""
    asked_s = notes.load(db, NOTE, _Note).asked_s
    lately = {number: at_s for number, at_s in asked_s.items() if abs(now_s - at_s) < ASKED_AGAIN_AFTER_S}
    probe = next((probe for probe in waiting if probe.id not in lately), None)
    if probe:
        notes.save(db, NOTE, _Note(lately | {probe.id: now_s}))
    return probe
