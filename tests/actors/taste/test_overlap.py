import pytest

from actors.journal.signals import Signal
from actors.taste.overlap import overlap
from storage.records import Basis
from tests.samples import item


@pytest.mark.parametrize(
    ("interest", "title", "word"), [("天文摄影", "人文摄影入门", "摄影"), ("红烧肉", "红烧排骨", "红烧")]
)
def test_a_reason_names_a_whole_word_where_there_is_one(interest, title, word):
    signal = Signal("typed", Basis.SAID, 1, 0.0, 1, None, interest)
    assert overlap(item(1, title), signal).shared_words == word
