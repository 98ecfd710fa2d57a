import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.chat.merging import HOLD_S, due, words_of
from storage.inbox import Message


def kind_of(message):
    return {"/": "command", "@": "link"}.get(message.text[0], "words")


def taken(now_s, *timed):
    return words_of(due([Message(at_s, text) for at_s, text in timed], now_s, kind_of).messages)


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
        (30, [(0, "a。。"), (15, "b")], "a\nb"),
        (20, [(0, "好吧。。")], "好吧"),
        (100, [(0, "/supply 1 ::"), (90, "b")], "/supply 1 ::\nb"),
        (1, [(0, "not this"), (1, "@link"), (1, "b")], "not this\n@link"),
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


def test_what_was_sent_hours_apart_is_not_merged_for_arriving_together():
    backlog = [Message(0, "a", sent_s=1000), Message(0, "b", sent_s=1002), Message(0, "c", sent_s=9000)]
    assert words_of(due(backlog, 0, kind_of).messages) == "a\nb"


@given(st.lists(st.tuples(st.integers(0, 7), st.sampled_from(["a", "b..", "c!!", "/d", "@e"])), max_size=60))
def test_waiting_as_long_as_told_answers_every_message_once(sent):
    waiting, now_s, answered = [], 0.0, []
    for number, (pause_s, text) in enumerate(sent):
        now_s += pause_s
        waiting.append(Message(now_s, text, id=number))
    while (next_up := due(waiting, now_s, kind_of)).messages or next_up.wait_s < math.inf:
        assert next_up.messages or 0 < next_up.wait_s <= HOLD_S
        answered += [message.id for message in next_up.messages]
        waiting = [message for message in waiting if message not in next_up.messages]
        now_s += 0 if next_up.messages else next_up.wait_s
    assert sorted(answered) == list(range(len(sent)))
