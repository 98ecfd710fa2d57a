"""What the ranker learns from small invented histories, and that replaying a history is fair."""

import random
import statistics

import numpy as np
import pytest
from attrs import evolve

from actors.contracts.world import DAY_S
from actors.taste.background import Background
from actors.taste.features import WIDTH, only_terms
from actors.taste.ranker import fit
from actors.taste.replay import Method, Replay
from actors.taste.trials import arrange_trial
from storage.records import Candidate, EventKind, Identity, Verdict
from tests.samples import TOPICS, entry, item
from tests.standins.network import EPOCH_S

NOW_S = EPOCH_S + 10_000


def about(topic, number, days_old=None):
    chance = random.Random(number)
    return item(
        number,
        " ".join(chance.sample(TOPICS[topic].split(), 3)),
        tags=[topic],
        published_s=EPOCH_S - DAY_S * (chance.uniform(0, 1000) if days_old is None else days_old),
        counters={"views": chance.randrange(10**4, 10**5)},
    )


def mixed(numbers):
    return [about(random.Random(-number).choice(list(TOPICS)), number) for number in numbers]


OFFERED = mixed(range(1000, 1400))
BACKGROUND = Background.of(OFFERED)


def saved(items, **fields):
    return [entry(position, EventKind.FAVORITE, one, **fields) for position, one in enumerate(items, 1)]


def learned(entries, background=BACKGROUND):
    return fit(entries, background, len(entries), NOW_S)


def by_topic(taste):
    return {t: taste.score([about(t, number, 500) for number in range(500, 540)]).mean() for t in TOPICS}


def test_each_of_several_interests_fits_and_nothing_else_does():
    scores = by_topic(learned(saved(about(("美食", "天文")[n % 2], n) for n in range(30))))
    assert {topic for topic, score in scores.items() if score > 0} == {"美食", "天文"}


def test_a_score_does_not_depend_on_the_other_candidates():
    taste, others = learned(saved(about("美食", n) for n in range(20))), mixed(range(500, 520))
    assert taste.score(others) == pytest.approx([taste.score([one])[0] for one in others], abs=1e-6)


def test_the_later_interest_leads_unless_the_history_has_no_order():
    items = [about("美食" if n < 20 else "天文", n) for n in range(40)]
    in_order = by_topic(learned(saved(items)))
    assert in_order["天文"] > in_order["美食"]
    at_once, reversed_at_once = (by_topic(learned(saved(i, at_s=EPOCH_S))) for i in (items, items[::-1]))
    assert at_once == pytest.approx(reversed_at_once, abs=1e-3)


@pytest.mark.parametrize(("habit", "other"), [(5, 900), (900, 450)])
def test_the_age_that_someone_chooses_is_preferred(habit, other):
    taste = learned(saved(about("美食", n, habit + n) for n in range(20)))
    usual, unusual = taste.score([about("美食", 500, habit), about("美食", 500, other)])
    assert usual > unusual


def test_age_is_judged_as_it_was_when_the_item_was_met():
    last_year = [
        entry(n, EventKind.VIEW, about("美食", n, 401 + n), at_s=EPOCH_S - (400 + n) * DAY_S)
        for n in range(20)
    ]
    new, from_then = learned(last_year).score([about("美食", 500, 1), about("美食", 500, 410)])
    assert new > from_then


def test_being_new_does_not_outweigh_the_subject():
    taste = learned(saved(about("美食", n, 0) for n in range(20)))
    old_match, new_stranger = taste.score([about("美食", 500, 600), about("篮球", 501, 0)])
    assert old_match > new_stranger


def test_a_date_that_everything_on_offer_shares_counts_for_nothing():
    background = Background.of([evolve(one, published_s=EPOCH_S) for one in OFFERED])
    taste, match = learned(saved(about("美食", n, 0) for n in range(40)), background), about("美食", 500, 0)
    dated, undated = taste.score([match, evolve(match, published_s=None)])
    assert dated == pytest.approx(undated, abs=1e-5)


def test_a_history_of_bare_titles_is_not_taken_as_a_dislike_of_tags():
    taste = learned(saved(item(n, about("天文", n).title) for n in range(20)))
    tagged_match, bare_stranger = taste.score([about("天文", 500), item(501, "无关")])
    assert tagged_match > max(bare_stranger, 0)


def test_a_dislike_lasts_and_also_acts_at_once():
    history = saved(about(("美食", "天文")[n % 2], n) for n in range(20))
    dislike = entry(21, EventKind.FEEDBACK, about("天文", 500), verdict=Verdict.DISLIKE)
    before, twin = learned(history), about("天文", 500)
    twin = evolve(twin, identity=Identity("web", "twin", ""))
    assert learned([*history, dislike]).score([twin]) < before.score([twin])
    appraisal = before.appraise([Candidate(twin, "catalog")])
    assert before.after([dislike], NOW_S).lift(appraisal.vectors) < -appraisal.merit / 2 < 0


def test_a_typed_interest_shows_beside_a_long_history():
    history = [*saved(about("美食", n) for n in range(200)), entry(201, EventKind.INTEREST, text="篮球")]
    scores = by_topic(learned(history))
    assert scores["篮球"] > 0 > scores["园艺"]


@pytest.mark.parametrize("offered", [[], OFFERED[:3], [item(n, "同一个 标题") for n in range(100, 300)]])
def test_it_needs_no_dates_counts_or_varied_background(offered):
    background, candidates = Background.of(offered), [item(8, "黑洞 彗星"), item(9, "扣篮")]
    match, stranger = learned(saved([item(1, "黑洞 土星")]), background).score(candidates)
    assert match > max(stranger, 0)
    assert np.array_equal(learned([], background).score(candidates), [0, 0])


def beaten(entries, method):
    results = [result for stage in Replay.of(entries, OFFERED).stages() for result in stage.results]
    return statistics.mean(result.beaten for result in results if result.method is method)


def test_a_replay_finds_a_real_taste():
    history = saved(about("天文", n) for n in range(100))
    assert beaten(history, Method.RANKER) > 0.8 > 0.65 > beaten(history, Method.RANDOM)


@pytest.mark.parametrize("bare", [False, True])
def test_a_replay_finds_no_taste_in_a_random_history_however_little_detail_it_has(bare):
    items = [item(n, one.title) if bare else one for n, one in enumerate(mixed(range(200)))]
    assert beaten(saved(items), Method.RANKER) == pytest.approx(0.5, abs=0.08)


def test_a_like_is_dated_by_the_first_meeting_so_its_own_view_is_never_learned_first():
    items = mixed(range(30))
    views = [entry(n, EventKind.VIEW, one) for n, one in enumerate(items)]
    likes = [entry(100 + n, EventKind.LIKE, one) for n, one in enumerate(items)]
    replay = Replay.of([*views, *likes], [*OFFERED, *items])
    assert [target.met_s for target in replay.targets] == [view.effective_s for view in views[10:]]
    assert replay.offered == OFFERED


def test_rivals_come_from_the_same_platform_and_were_out_in_time():
    elsewhere = [evolve(one, identity=Identity("other", one.key, "")) for one in OFFERED]
    liked_s = EPOCH_S - 500 * DAY_S
    trial = arrange_trial(about("美食", 1, 600), liked_s, [*OFFERED, *elsewhere], random.Random(0))
    assert trial.same_platform
    assert all(one.identity.platform == "web" and one.published_s <= liked_s for one in trial.items)
    assert not arrange_trial(about("美食", 1), liked_s, elsewhere, random.Random(0)).same_platform


@pytest.mark.parametrize("step", [1, 3, 10**6])
def test_taking_some_terms_gives_what_indexing_does(step):
    vectors = BACKGROUND.terms.vectors(BACKGROUND.terms.rarity())
    terms = np.unique([*vectors.indices, 0, WIDTH - 1])[1::step].astype(np.intp)
    assert np.array_equal(only_terms(vectors, terms).toarray(), vectors[:, terms].toarray())
