"""The eleven kinds of job that the settlement worker takes. Doing any of them twice is the same as once."""

from typing import TypeAlias

from attrs import frozen

from actors.soul.confusions import Attribution
from storage.turns import Outcome, Wish


@frozen
class Decision:
    """Bring a wish to this outcome."""

    wish: Wish
    outcome: Outcome = Outcome.DONE
    # The user pressed a button for this very thing.
    is_users: bool = False
    # When the user said, of this very thing, that it is to be sent. Nothing is sent without it.
    confirmed_s: float | None = None


@frozen
class Learn:
    """Carry out one decision that is part of a turn or, with none, read the completed turn for what it teaches."""

    turn_id: str
    decision: Decision | None = None


@frozen
class SettleHypothesis:
    ref: str
    agrees: bool


@frozen
class SettleConfusion:
    ref: str
    attribution: Attribution


@frozen
class DeferCard:
    ref: str


@frozen
class DiscussCard:
    ref: str


@frozen
class ReconcileCards:
    pass


@frozen
class EstablishAnchor:
    """Put a hypothesis to the user, and take their next reply to be about it."""

    ref: str
    session: str = ""
    unasked: bool = False


@frozen
class OpenConfusion:
    ref: str
    session: str = ""
    unasked: bool = False


@frozen
class ApplyProbeReply:
    turn_id: str


@frozen
class ApplyConfusionReply:
    turn_id: str


@frozen
class ReplayAttributions:
    """Try again, in order, the replies about confusions that could not be read."""


Job: TypeAlias = (
    Learn
    | SettleHypothesis
    | SettleConfusion
    | DeferCard
    | DiscussCard
    | ReconcileCards
    | EstablishAnchor
    | OpenConfusion
    | ApplyProbeReply
    | ApplyConfusionReply
    | ReplayAttributions
)
