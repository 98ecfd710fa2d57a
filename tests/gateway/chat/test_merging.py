import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.chat.merging import HOLD_S, MOST_MERGED, due, words_of
from storage.inbox import Message


def is_command(message):
    return message.text.startswith("/")


def taken(now_s, *timed):
    return words_of(due([Message(at_s, text) for at_s, text in timed], now_s, is_command).messages)


@pytest.mark.parametrize(
    ("now_s", "timed", "words"),
    [
        (4.9, [(0, "a")], ""),
        (5, [(0, "a")], "a"),
        (8, [(0, "a"), (4, "b")], ""),
        (9, [(0, "a"), (4, "b")], "a\nb"),
        (100, [(0, "a"), (6, "b")], "a"),
        (0, [(0, "a"), (0, "b!!"), (0, "c")], "a\nb"),
        (0, [(0, "好！！")], "好"),
        (0, [(0, "wow!!!")], ""),
        (100, [(0, "a..")], ""),
        (100, [(0, "a。。"), (90, "b")], "a\nb"),
        (100, [(0, "hmm...")], "hmm..."),
        (HOLD_S, [(0, "a..")], "a"),
        (0, [(0, "/x"), (0, "a")], "/x"),
        (1, [(0, "a"), (1, "/x")], "a"),
        (1, [(0, "a.."), (1, "/x")], "/x"),
        (9, [(0, "/x.."), (1, "b")], "/x\nb"),
        (-86_400, [(0, "a")], "a"),
        (0, [(0, "a" * 3000), (0, "b" * 3000)], "a" * 3000),
    ],
)
def test_what_is_answered_together(now_s, timed, words):
    assert taken(now_s, *timed) == words


@given(st.lists(st.tuples(st.integers(0, 7), st.sampled_from(["a", "b..", "c!!", "/d"])), max_size=60))
def test_waiting_as_long_as_told_answers_every_message_once(sent):
    waiting, now_s, answered = [], 0.0, []
    for number, (pause_s, text) in enumerate(sent):
        now_s += pause_s
        waiting.append(Message(now_s, text, id=number))
    while (next_up := due(waiting, now_s, is_command)).messages or next_up.wait_s < math.inf:
        assert len(next_up.messages) <= MOST_MERGED
        assert next_up.messages or 0 < next_up.wait_s <= HOLD_S
        answered += [message.id for message in next_up.messages]
        waiting = [message for message in waiting if message not in next_up.messages]
        now_s += 0 if next_up.messages else next_up.wait_s
    assert sorted(answered) == list(range(len(sent)))
