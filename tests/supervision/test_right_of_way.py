import threading

from supervision import right_of_way as rules
from supervision.right_of_way import giving_way, right_of_way


def test_a_loop_pauses_for_a_request_and_goes_on_once_it_is_answered(monkeypatch):
    monkeypatch.setattr(rules, "LONGEST_PAUSE_S", 60)
    steps = giving_way(range(5))
    taken = [next(steps)]
    rest = threading.Thread(target=taken.extend, args=(steps,))
    with right_of_way():
        rest.start()
        rest.join(0.1)
        assert taken == [0]
    rest.join(30)
    assert taken == [0, 1, 2, 3, 4]


def test_a_request_never_holds_up_its_own_loop(monkeypatch):
    monkeypatch.setattr(rules, "LONGEST_PAUSE_S", 60)
    with right_of_way():
        own = threading.Thread(target=list, args=(giving_way(range(5)),), daemon=True)
        own.start()
        own.join(30)
        assert not own.is_alive()


def test_a_request_that_waits_for_an_earlier_loop_is_no_deadlock():
    steps = giving_way(range(100_000))
    next(steps)
    with right_of_way():
        assert sum(1 for _ in steps) == 99_999
