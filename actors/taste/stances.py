"""The user's own word on a subject, which outranks whatever their history suggests."""

from collections.abc import Iterable, Sequence

from attrs import evolve, frozen

from actors.journal.signals import Signal
from actors.taste.fields import Subject
from storage.claims import Claim, Kind
from storage.records import Basis

TREES = ("likes", "dislikes")


@frozen
class Stance:
    # Which tree was edited, and whether by "add", "remove" or "set".
    target: str
    op: str
    subject: Subject
    # The weight to show, and what the history's signals about it are multiplied by.
    weight: float
    factor: float
    position: int
    # Whether the user gave that weight.
    pins: bool

    @property
    def avoids(self) -> bool:
        return self.target == "dislikes" and self.op != "remove"

    def outranks(self, signal: Signal) -> bool:
        """An interest that was typed afterwards is the user's word too, and the later one."""
        about_dislikes = self.target == "dislikes" and self.op == "remove"
        if (signal.weight < 0) != about_dislikes or (
            signal.basis is Basis.INTEREST and signal.position > self.position
        ):
            return False
        return self.subject.covers_signal(signal)


def stances_in(claims: Iterable[Claim]) -> tuple[Stance, ...]:
    edits = (claim for claim in claims if claim.kind is Kind.EDIT and claim.details["target"] in TREES)
    return tuple(
        Stance(
            d["target"],
            d["op"],
            Subject(d["field"], d["name"]),
            d["weight"],
            d["factor"],
            max(cited),
            d["pins"],
        )
        for d, cited in ((claim.details, claim.cited) for claim in edits)
    )


def reweighted(signals: Iterable[Signal], stances: Sequence[Stance]) -> list[Signal]:
    """Signals about what the user struck out are left out."""
    kept = []
    telling = [stance for stance in stances if stance.factor != 1]
    for signal in signals:
        weight = signal.weight
        for stance in telling:
            weight *= stance.factor if stance.outranks(signal) else 1
        if weight:
            kept.append(signal if weight == signal.weight else evolve(signal, weight=weight))
    return kept
