"""Places in the pool for each topic in the history. By merit alone, the strongest taste would take nearly all."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from actors.pool.diversity import UNKNOWN_TOPIC, topic_shares
from actors.taste.features import Floats
from actors.taste.ranker import Appraisal, Taste
from storage.records import Candidate

# A topic is sure of this much of the share that it has of the history.
ASSURED = 0.5


def places_by_topic(taste: Taste, target: int) -> Counter[str]:
    shares = topic_shares(taste.signals)
    return +Counter(
        {t: int(ASSURED * share * target) for t, share in shares.items() if t not in ("", UNKNOWN_TOPIC)}
    )


def filling(
    places: Mapping[str, int], candidates: Sequence[Candidate], appraisal: Appraisal, merit: Floats
) -> list[int]:
    """The best rows for those places. One that does not fit the user takes none."""
    left, rows = Counter(places), []
    fitting = np.flatnonzero((appraisal.group >= 0) & (merit > 0)) if places else np.zeros(0, np.intp)
    for row in fitting[np.argsort(-merit[fitting], kind="stable")].tolist():
        if left[topic := candidates[row].item.topic] > 0:
            left[topic] -= 1
            rows.append(row)
    return rows
