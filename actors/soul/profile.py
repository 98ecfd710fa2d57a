"""The profile: a function of the taste, the standing claims and the time, and of nothing else."""

from collections.abc import Mapping, Sequence

from attrs import field, frozen

from actors.journal.signals import Signal
from actors.soul.habits import Habit, habits_of
from actors.soul.interests import Gathering, Interest
from actors.soul.preferences import Branch, dislikes_tree, liked_interests, likes_tree, refiled
from actors.taste.fields import Subject
from actors.taste.ranker import Taste
from actors.taste.stances import stances_in
from storage.claims import Claim, Kind
from storage.records import Basis

SEEDS_KEPT = 60
CREATORS = "interest.favorite_up_users"


@frozen
class Profile:
    position: int = 0
    # The forgetting epoch of the events that it was drawn from.
    epoch: int = 0
    # Each is strongest first, and follows the user's edits.
    interests: tuple[Interest, ...] = ()
    creators: tuple[Interest, ...] = ()
    liked_items: tuple[Signal, ...] = ()
    likes: tuple[Branch, ...] = ()
    dislikes: tuple[Branch, ...] = ()
    # What the user has said they do not want. Nothing that one of these covers is served.
    avoided: tuple[Subject, ...] = ()
    habits: Mapping[str, Habit] = field(factory=dict)
    claims: tuple[Claim, ...] = ()
    # Oldest first.
    signals: tuple[Signal, ...] = ()
    field_by_key: Mapping[str, str] = field(factory=dict)
    withdrawn: frozenset[int] = frozenset()
    # Whether the signals reach each corner of a field. Guessing fills it in, since every round asks the same.
    tried: dict[tuple[str, str], bool] = field(factory=dict, init=False, eq=False, repr=False)

    def change_since(self, position: int) -> float:
        """How far the taste has moved: one for a typed interest or an edit, five likes or about fifteen views."""
        newer = (signal for signal in self.signals if signal.position > position)
        edits = sum(stance.position > position for stance in stances_in(self.claims))
        return edits + sum(
            1.0 if signal.basis is Basis.INTEREST else abs(signal.weight) / 5 for signal in newer
        )

    def of_kind(self, kind: Kind) -> list[Claim]:
        return [claim for claim in self.claims if claim.kind is kind]


def draw_profile(taste: Taste, claims: Sequence[Claim], now_s: float) -> Profile:
    stances = stances_in(claims)
    gathering = Gathering(taste, refiled(claims), now_s)
    interests = liked_interests(gathering, claims, stances)
    liked = [signal for signal in taste.signals if signal.item and signal.weight > 0]
    edits = [claim.details for claim in claims if claim.kind is Kind.EDIT]
    struck = {
        edit["value"].casefold() for edit in edits if (edit["target"], edit["op"]) == (CREATORS, "remove")
    }
    return Profile(
        position=taste.position,
        epoch=taste.epoch,
        interests=tuple(interests),
        creators=tuple(one for one in gathering.creators() if one.name.casefold() not in struck),
        liked_items=tuple(sorted(liked, key=lambda signal: -signal.weight_at(now_s))[:SEEDS_KEPT]),
        likes=likes_tree(gathering, interests, stances),
        dislikes=dislikes_tree(gathering, stances),
        avoided=tuple(stance.subject for stance in stances if stance.avoids),
        habits=habits_of(taste.signals, gathering.field_by_key),
        claims=tuple(claims),
        signals=taste.signals,
        field_by_key=gathering.field_by_key,
        withdrawn=taste.withdrawn,
    )
