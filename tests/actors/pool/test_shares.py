from hypothesis import given
from hypothesis import strategies as st

from actors.pool.shares import allot, demand, surplus

SHARES = st.dictionaries(st.sampled_from("abcd"), st.integers(1, 9), min_size=1)
HELD = st.dictionaries(st.sampled_from("abcd"), st.integers(0, 400))


def test_shares_hold_and_an_idle_share_is_lent_and_can_be_claimed_back():
    shares = {"big": 5, "small": 1}
    assert demand(300, shares, {}, []) == {"big": 250, "small": 50}
    assert demand(300, shares, {"big": 20}, ["big"])["small"] == 280
    assert demand(300, shares, {"big": 20, "small": 280}, ["big"]) == {"big": 230, "small": 0}
    assert surplus(300, shares, {"big": 250, "small": 280}) == {"big": 0, "small": 230}


@given(st.integers(1, 600), SHARES, HELD)
def test_nothing_is_left_unallotted_while_someone_can_use_it(total, shares, caps):
    allotted = allot(total, shares, caps)
    assert sum(allotted.values()) == min(total, sum(caps.get(name, total) for name in shares))
    assert all(0 <= allotted[name] <= caps.get(name, total) for name in shares)


@given(st.integers(1, 600), SHARES, HELD)
def test_trimming_reaches_the_target_and_spares_a_source_within_its_share(target, shares, held):
    over = surplus(target, shares, held)
    total = sum(held.get(name, 0) for name in shares)
    assert total - sum(over.values()) == min(total, target)
    fair = {name: target * share // sum(shares.values()) for name, share in shares.items()}
    assert all(held.get(name, 0) - count >= fair[name] for name, count in over.items() if count)
