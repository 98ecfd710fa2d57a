"""The interests that are read out of bare titles are words, not pieces of them."""

import pytest

from actors.soul.interests import Gathering
from actors.taste.background import Background
from actors.taste.ranker import fit
from storage.records import EventKind
from tests.samples import entry, item
from tests.standins.network import EPOCH_S

ELSEWHERE = [f"{place}{what}" for place in ("云南", "湖南") for what in ("天气", "方言", "新闻", "公路")]


def names_from(titles):
    history = [entry(n, EventKind.FAVORITE, item(n, title, tags=[])) for n, title in enumerate(titles, 1)]
    offered = Background.of([item(100 + n, title, tags=[]) for n, title in enumerate(ELSEWHERE)])
    return {one.name for one in Gathering(fit(history, offered, 9, EPOCH_S), {}, EPOCH_S).liked()}


@pytest.mark.parametrize(
    ("titles", "piece"),
    [(["这道菜，烤鸭", "一道菜：烤鸭"], "道菜"), (["云南美食，烤鸭", "湖南美食：烤鸭"], "南美食")],
)
def test_a_piece_of_a_word_is_no_interest(titles, piece):
    names = names_from(titles)
    assert "烤鸭" in names and piece not in names


def test_a_word_that_begins_like_a_measure_word_is_kept():
    assert "道教" in names_from(["这道教的由来", "道教，聊聊"])


def test_a_name_that_follows_a_year_is_kept():
    assert "张学友" in names_from(["2024张学友，现场", "1995张学友：回顾"])
