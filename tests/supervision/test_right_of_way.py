import threading
from contextlib import contextmanager, nullcontext

import pytest
import trio

from supervision import right_of_way as rules
from supervision.right_of_way import giving_way, in_the_way, right_of_way


@pytest.fixture(autouse=True)
def no_turn_left_over(monkeypatch):
    monkeypatch.setattr(rules, "_turn_ends_s", 0.0)


@contextmanager
def beside_a_request(monkeypatch, precedence_s, work):
    monkeypatch.setattr(rules, "PRECEDENCE_S", precedence_s)
    thread = threading.Thread(target=work, daemon=True)
    with right_of_way():
        thread.start()
        yield thread


def test_a_loop_pauses_for_a_request_and_goes_on_once_it_is_answered(monkeypatch):
    taken = []
    with beside_a_request(monkeypatch, 60, lambda: taken.extend(giving_way(range(5)))) as thread:
        thread.join(0.1)
        assert taken == []
    thread.join(30)
    assert taken == [0, 1, 2, 3, 4]


def loop(within=nullcontext):
    with within():
        list(giving_way(range(10_000)))


async def loop_in_a_task():
    loop()


@pytest.mark.parametrize(
    ("precedence_s", "work"),
    [(0.05, loop), (60, lambda: loop(in_the_way)), (60, lambda: trio.run(loop_in_a_task))],
    ids=["a slow request", "a write", "the event loop"],
)
def test_work_that_a_request_may_be_waiting_for_still_ends(monkeypatch, precedence_s, work):
    with beside_a_request(monkeypatch, precedence_s, work) as thread:
        thread.join(20)
        assert not thread.is_alive()
