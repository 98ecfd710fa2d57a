import numpy as np
import pytest

from actors.pool.diversity import Shortlist, pick_diverse
from actors.taste.features import Document, Terms
from tests.samples import item

ITEMS = [
    item(1, "braised pork belly", tags=["food"], author="cook"),
    item(2, "braised pork belly", tags=["food"], author="cook"),
    item(3, "saturn rings", tags=["space"], author="stargazer"),
]


def picked(shown, count, shares=None):
    terms = Terms.of([Document.of(one) for one in ITEMS])
    shortlist = Shortlist(
        np.array([1.0, 0.99, 0.9], np.float32),
        terms.vectors(terms.rarity()),
        np.arange(3),
        [one.topic for one in ITEMS],
        np.zeros(3, bool),
        [one.author for one in ITEMS],
    )
    return pick_diverse(shortlist, shares or {}, shown, count)


def test_a_near_copy_gives_way_to_something_slightly_less_relevant():
    assert picked([], 3) == [0, 2, 1]


@pytest.mark.parametrize(
    ("shown", "shares", "first"),
    [
        ([item(9, author="cook")] * 3, None, 2),
        ([item(9, tags=["food"])] * 12, None, 2),
        ([item(9, tags=["food"])] * 12, {"food": 1.0}, 0),
    ],
)
def test_a_creator_or_topic_shown_a_lot_lately_rests_unless_it_is_all_that_the_user_likes(
    shown, shares, first
):
    assert picked(shown, 1, shares) == [first]
