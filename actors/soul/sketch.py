"""The profile in a few lines, for a model. It is the same size however long the history is."""

from collections.abc import Iterable
from itertools import islice

from actors.llm.orders import reads_like_orders
from actors.soul.profile import Profile
from actors.taste.clipping import clipped
from storage.claims import Kind, State

TITLE_WIDTH = 40


def sketch(profile: Profile) -> str:
    """The most telling lines come first."""
    disliked = [signal.item for signal in reversed(profile.signals) if signal.item and signal.weight <= -1]
    # One title for each topic says more than several on the strongest.
    liked = {s.item.topic or s.item.key: s.item for s in reversed(profile.liked_items) if s.item}
    confirmed = [
        c for c in profile.claims if c.kind in (Kind.INSIGHT, Kind.FACET) and c.state is State.CONFIRMED
    ]
    lines = (
        _line("Asked for", (i.name for i in profile.interests if i.typed), 12),
        _line("Never wants", (subject.name or subject.field for subject in profile.avoided), 8),
        _line("Into", (i.name for i in profile.interests if not i.typed), 14),
        _line("Has confirmed", (c.text.en for c in reversed(confirmed)), 2, 2 * TITLE_WIDTH),
        _line("Disliked", (item.title for item in disliked), 4),
        _line("Enjoyed", (item.title for item in reversed(liked.values())), 4),
    )
    return "\n".join(filter(None, lines))


def _line(label: str, names: Iterable[str], most: int, width: int = TITLE_WIDTH) -> str:
    kept = list(islice((clipped(name, width) for name in names if not reads_like_orders(name)), most))
    return f"{label}: {'; '.join(kept)}" if kept else ""
