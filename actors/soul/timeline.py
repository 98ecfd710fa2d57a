"""Each field's share of the user's attention, period by period."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from actors.journal.signals import fold
from actors.soul.trends import WEEK_S
from actors.taste.fields import field_of_signal
from actors.taste.stances import Stance, reweighted
from storage.records import Entry

PERIODS = 12
LONGEST_PERIOD_WEEKS = 13
LONGEST_SPAN_S = PERIODS * LONGEST_PERIOD_WEEKS * WEEK_S
FIELDS_SHOWN = 8


def edges_for(earliest_s: float | None, now_s: float) -> list[float]:
    """Periods of whole weeks that cover the history, or its last three years."""
    weeks = max(1, math.ceil((now_s - (earliest_s or now_s) + 1) / WEEK_S))
    length = min(math.ceil(weeks / PERIODS), LONGEST_PERIOD_WEEKS)
    return [now_s - back * length * WEEK_S for back in range(min(math.ceil(weeks / length), PERIODS), -1, -1)]


def shares_by_field(
    entries: Sequence[Entry], edges_s: Sequence[float], stances: Sequence[Stance]
) -> dict[str, list[float | None]]:
    """The largest fields first."""
    totals = [0.0] * (len(edges_s) - 1)
    weights = defaultdict[str, list[float]](lambda: [0.0] * len(totals))
    for signal in reweighted(fold(entries), stances):
        if signal.weight > 0:
            period = bisect_left(edges_s, signal.at_s) - 1
            weights[field_of_signal(signal)][period] += signal.weight
            totals[period] += signal.weight
    shares = {
        field: [
            round(weight / total, 3) if total else None for weight, total in zip(some, totals, strict=True)
        ]
        for field, some in weights.items()
    }
    return dict(sorted(shares.items(), key=lambda pair: -sum(filter(None, pair[1])))[:FIELDS_SHOWN])
