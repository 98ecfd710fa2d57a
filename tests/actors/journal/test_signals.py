import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.contracts.world import DAY_S
from actors.journal.signals import decay, fold
from storage.records import Basis, EventKind, Verdict
from tests.samples import entry, item

ACTS = {
    "view": (EventKind.VIEW, {}),
    "bounce": (EventKind.CLICK, {"details": {"watch_seconds": 2}}),
    "save": (EventKind.FAVORITE, {}),
    "like": (EventKind.FEEDBACK, {"verdict": Verdict.LIKE}),
    "dislike": (EventKind.FEEDBACK, {"verdict": Verdict.DISLIKE}),
    "undo": (EventKind.FEEDBACK, {"verdict": Verdict.RETRACTION}),
    "unsave": (
        EventKind.FEEDBACK,
        {"verdict": Verdict.RETRACTION, "details": {"retracted_action": "favorite"}},
    ),
    "hover": (EventKind.HOVER, {}),
    "upvote": (EventKind.LIKE, {}),
    "unvote": (EventKind.FEEDBACK, {"verdict": Verdict.RETRACTION, "details": {"retracted_action": "vote"}}),
    "click": (EventKind.CLICK, {}),
    "glance": (EventKind.VIEW, {"details": {"visit": "a", "dwell_seconds": 2}}),
    "read-on": (EventKind.VIEW, {"details": {"visit": "a", "dwell_seconds": 40}}),
    "reread": (EventKind.VIEW, {"details": {"visit": "b", "dwell_seconds": 40}}),
}


def folded(names):
    subject = item(1, "为什么我不喜欢早起")
    return fold(
        entry(n, ACTS[name][0], subject, origin="client", **ACTS[name][1]) for n, name in enumerate(names, 1)
    )


@pytest.mark.parametrize(
    ("acts", "standing"),
    [
        ("view", [(Basis.WATCHED, 0.35)]),
        ("hover", []),
        ("bounce", [(Basis.WATCHED, -0.1)]),
        ("bounce view", [(Basis.WATCHED, 0.35 + 0.05)]),
        ("save unsave", [(Basis.WATCHED, 0.2)]),
        ("unsave", []),
        ("like undo", []),
        ("view like undo", [(Basis.WATCHED, 0.35)]),
        ("save dislike undo", [(Basis.SAVED, 1.0)]),
        ("like dislike view", [(Basis.WATCHED, -1.0)]),
        ("like dislike undo", []),
        ("dislike like", [(Basis.LIKED, 1.0)]),
        ("dislike save", [(Basis.SAVED, 1.0)]),
        ("save like unsave", [(Basis.LIKED, 1.0)]),
        ("upvote unvote", [(Basis.WATCHED, 0.2)]),
        ("dislike unvote", []),
        ("save dislike unvote", [(Basis.SAVED, 1.0)]),
        ("click glance", [(Basis.WATCHED, -0.1)]),
        ("click glance read-on", [(Basis.WATCHED, 0.6)]),
        ("click read-on click reread", [(Basis.WATCHED, 0.6 + 0.05)]),
    ],
)
def test_what_stands_after_changes_of_mind(acts, standing):
    assert [(signal.basis, signal.weight) for signal in folded(acts.split())] == standing


@pytest.mark.parametrize(
    ("origin", "seconds", "length", "weight"),
    [
        ("client", 40, 120, 0.6),
        ("client", 40, 600, 0.35),
        ("client", 40, None, 0.6),
        ("client", 20, None, 0.35),
        ("client", 4, 4, 0.6),
        ("client", 2, 600, -0.1),
        ("bilibili", 2, 600, 0.35),
        ("client", "long", 600, 0.35),
    ],
)
def test_time_spent_says_how_a_view_went(origin, seconds, length, weight):
    details = {"watch_seconds": seconds, "video_duration_seconds": length}
    assert fold([entry(1, EventKind.VIEW, item(1), origin=origin, details=details)])[0].weight == weight


@pytest.mark.parametrize(
    "details",
    [
        {"dwell_seconds": 2, "unfinished": True},
        {"dwell_seconds": 90, "watch_seconds": 2},
        {"dwell_seconds": 90, "watch_seconds": 0},
    ],
)
def test_a_tab_put_aside_or_a_video_left_unplayed_is_neither_a_quick_exit_nor_watched(details):
    assert fold([entry(1, EventKind.VIEW, item(1), origin="client", details=details)])[0].weight == 0.35


@pytest.mark.parametrize(
    ("hours", "second", "weight"), [(47, "bilibili", 0.85), (49, "bilibili", 0.9), (1, "client", 0.9)]
)
def test_an_act_that_the_extension_and_a_sync_both_report_counts_once(hours, second, weight):
    acts = [
        entry(n, EventKind.LIKE, item(1), origin=by, at_s=n * hours * 3600)
        for n, by in enumerate(("client", second))
    ]
    assert fold(acts)[0].weight == pytest.approx(weight)


@given(st.lists(st.sampled_from(list(ACTS))))
def test_repeating_an_act_never_makes_one_item_count_as_many(acts):
    signals = folded(acts)
    assert len(signals) <= 1
    assert all(abs(signal.weight) <= 1 for signal in signals)


@given(st.floats(0, 3000), st.floats(1, 400))
def test_weight_only_fades_and_never_quite_vanishes(days, more_days):
    assert 1 >= decay(days * DAY_S) > decay((days + more_days) * DAY_S) > 0


def test_autoplay_teaches_nothing_and_a_comment_does_not_overturn_a_dislike():
    played = entry(1, EventKind.VIEW, item(1), details={"watch_seconds": 600, "unattended": True})
    disliked = entry(2, EventKind.FEEDBACK, item(2), verdict=Verdict.DISLIKE)
    signals = fold([played, disliked, entry(3, EventKind.COMMENT, item(2), text="垃圾")])
    assert [(signal.key, signal.weight) for signal in signals] == [(item(2).key, -1)]
