"""The history as a model sees it: a fixed number of rows, from every field and every period."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from actors.contracts.world import DAY_S
from actors.journal.signals import Signal
from actors.llm.orders import reads_like_orders
from actors.soul.profile import Profile
from actors.taste.clipping import clipped
from actors.taste.fields import field_of_signal
from storage.records import Basis

ROWS = 32
TITLE_WIDTH = 48
# Where each period ends, in days ago.
PERIODS = (7, 30, 180, 730)

_DID = {
    Basis.LIKED: "liked",
    Basis.SAVED: "saved",
    Basis.WATCHED: "viewed",
    Basis.SEARCHED: "searched",
    Basis.INTEREST: "asked for",
    Basis.FOLLOWED: "followed",
    Basis.SAID: "said",
}


def period_edges(now_s: float) -> list[float]:
    return [0.0, *(now_s - days * DAY_S for days in reversed(PERIODS)), now_s]


def chosen(signals: Sequence[Signal], now_s: float) -> list[Signal]:
    """Clusters take turns, the largest first, and each gives its strongest signals."""
    clusters = defaultdict[tuple[str, int], list[Signal]](list)
    for signal in {signal.key: signal for signal in signals}.values():
        if signal.weight > 0 or signal.weight <= -1:
            period = sum(now_s - signal.at_s > days * DAY_S for days in PERIODS)
            theme = (
                "disliked" if signal.weight < 0 else field_of_signal(signal) if signal.item else signal.basis
            )
            clusters[theme, period].append(signal)
    turns = [
        (turn, -len(cluster), signal.position, signal)
        for cluster in clusters.values()
        for turn, signal in enumerate(sorted(cluster, key=lambda one: (-abs(one.weight), -one.at_s))[:ROWS])
    ]
    ordered = (signal for *_, signal in sorted(turns, key=lambda entry: entry[:3]))
    return [signal for signal in ordered if not reads_like_orders(signal.evidence.subject)][:ROWS]


def rows(sampled: Sequence[Signal], now_s: float) -> str:
    lines = ["Events (n|days ago|act|title):"]
    for number, signal in enumerate(sampled, 1):
        days, did = (
            max(0, int((now_s - signal.at_s) // DAY_S)),
            "disliked" if signal.weight < 0 else _DID[signal.basis],
        )
        lines.append(
            f"{number}|{days}|{did}|{clipped(signal.evidence.subject, TITLE_WIDTH).replace('|', '/')}"
        )
    return "\n".join(lines)


def clusters_of(profile: Profile) -> str:
    counts = Counter(profile.field_by_key[signal.key] for signal in profile.signals if signal.weight > 0)
    lines = (
        f"{branch.field} ({counts[branch.field]} events): "
        + "; ".join(
            clipped(leaf.name, 24) for leaf in branch.specifics[:5] if not reads_like_orders(leaf.name)
        )
        for branch in profile.likes[:10]
    )
    return "\n".join(("Their likes, by field:", *lines))
