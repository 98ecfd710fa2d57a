import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.chat.commands import Command, Name, commands_in


@pytest.mark.parametrize(
    ("message", "name", "numbers", "text"),
    [
        ("帮助", Name.HELP, (), ""),
        ("/Help", Name.HELP, (), ""),
        ("今日精选", Name.TODAY, (), ""),
        ("喜欢1", Name.LIKE, (1,), ""),
        ("喜歡 １、３", Name.LIKE, (1, 3), ""),
        ("第2个不喜欢", Name.DISLIKE, (2,), ""),
        ("Like 1 and 2.", Name.LIKE, (1, 2), ""),
        ("skip 1, 1, 3", Name.SKIP, (1, 3), ""),
        ("喜欢第一个", Name.LIKE, (1,), ""),
        ("不喜欢 1-3 吧", Name.DISLIKE, (1, 2, 3), ""),
        ("帮助？", Name.HELP, (), ""),
        ("补正文 7 正文", Name.SUPPLY, (7,), "正文"),
        ("收藏 2", Name.SAVE, (2,), ""),
        ("watch later 2", Name.LATER, (2,), ""),
        ("猜猜", Name.PROBES, (), ""),
        ("不对 2", Name.REJECT, (2,), ""),
        ("yes 1", Name.CONFIRM, (1,), ""),
        ("再说 3", Name.DEFER, (3,), ""),
        ("status", Name.STATUS, (), ""),
        ("状态 #12", Name.STATUS, (12,), ""),
        ("最近任务", Name.RECENT, (), ""),
        ("待补录任务", Name.AWAITING, (), ""),
        ("retry 7", Name.RETRY, (7,), ""),
        ("补正文 7 ：： Ａ：：b\n第二段", Name.SUPPLY, (7,), "Ａ：：b\n第二段"),
        ("supply 7", Name.SUPPLY, (7,), ""),
        ("日报", Name.DAILY, (), ""),
        ("日报昨天", Name.DAILY, (), "昨天"),
        ("weekly report 2026-W52", Name.WEEKLY, (), "2026-w52"),
    ],
)
def test_a_command_is_read_in_either_language(message, name, numbers, text):
    assert commands_in(message) == [Command(name, numbers, text)]


def test_several_verdicts_may_share_a_message():
    expected = [Command(Name.LIKE, (1, 2)), Command(Name.DISLIKE, (3,))]
    assert commands_in("喜欢1，2，不喜欢3") == commands_in("like 1 2, dislike 3") == expected


@pytest.mark.parametrize(
    "message",
    [
        "I like 2 of them",
        "喜欢 1 但是太长了",
        "yes",
        "like",
        "日报写得不错",
        "daily life",
        "status quo",
        "text 911",
        "supply 7 days of food",
        "赞一个",
        "喜欢 1 吗",
        "忘记 3",
        "",
        "7",
    ],
)
def test_anything_else_is_left_to_the_conversation(message):
    assert commands_in(message) == []


@given(
    st.lists(st.sampled_from(["like", "喜欢", "1", "99999999999", " ", ",", "第", "::", "supply", "\n", "٣"]))
)
def test_no_message_gives_a_number_too_large_to_look_up(pieces):
    assert all(0 <= n < 2**31 for command in commands_in("".join(pieces)) for n in command.numbers)
