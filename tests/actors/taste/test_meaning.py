import numpy as np
import pytest
from attrs import evolve

from actors.taste import meaning
from actors.taste.embedding.meanings import Meanings, unit_rows
from actors.taste.meaning import Script, aversion, bridges, echoes, script_of, wording_of
from tests.samples import item
from tests.standins.embeddings import vector_of


def rows(*texts):
    """An empty text is one whose meaning is not known."""
    return np.array([vector_of(text, 256) * bool(text) for text in texts], np.float32).reshape(-1, 256)


def at_cosines(*cosines):
    """A first vector, and others at these cosines to it."""
    vectors = np.eye(len(cosines) + 1, dtype=np.float32)
    for row, cosine in enumerate(cosines, 1):
        vectors[row, 0], vectors[row, row] = cosine, np.sqrt(1 - cosine**2)
    return vectors


def test_wording_is_the_title_without_ornament():
    assert wording_of(item(1, "【４K】🔥C++ 入门 https://b23.tv/x", text="more")) == "4k c++ 入门"


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("iPhone 17 Pro Max 评测", Script.CJK),
        ("What the character 道 really means", Script.OTHER),
        ("", Script.OTHER),
    ],
)
def test_script(text, script):
    assert script_of(text) is script


def test_a_bridge_names_the_closest_anchor_and_none_for_the_unrelated_or_unknown():
    strength, anchor = bridges(rows("saturn telescope", "dunk", ""), rows("饺子", "", "彗星", "土星 望远镜"))
    assert anchor.tolist() == [3, -1, -1]
    assert strength.tolist() == [1, 0, 0]


def test_middling_closeness_is_named_only_when_several_anchors_agree():
    vectors = at_cosines(0.52, 0.5, 0.5)
    assert bridges(vectors[:1], vectors[1:2])[1].tolist() == [-1]
    assert bridges(vectors[:1], vectors[1:])[1].tolist() == [0]


def test_a_typed_interest_needs_no_witness():
    vectors = at_cosines(0.2, 0.52)
    assert bridges(vectors[:1], vectors[1:], typed=[0])[1].tolist() == [-1]
    assert bridges(vectors[:1], vectors[1:], typed=[1])[1].tolist() == [1]


def test_a_long_history_needs_more_closeness_but_unknown_anchors_do_not_count():
    vectors = at_cosines(0.5, 0.5, 0.5, *[0] * 300)
    assert bridges(vectors[:1], vectors[1:])[1].tolist() == [-1]
    vectors[4:] = 0
    assert bridges(vectors[:1], vectors[1:])[1].tolist() == [0]


def test_a_dislike_reaches_its_meaning_but_not_what_the_likes_share_with_it():
    candidates = rows("dumpling", "cake", "comet", "")
    assert aversion(candidates, rows("饺子"), rows()).round().tolist() == [1, 1, 0, 0]
    assert aversion(candidates, rows("饺子"), rows("蛋糕", "蛋糕 做法")).round().tolist() == [1, 0, 0, 0]


def test_with_no_meanings_nothing_is_claimed():
    two, none = Meanings.none().of(["a", "b"]), Meanings.none().of([])
    assert bridges(two, two)[1].tolist() == bridges(rows("a", "b"), rows())[1].tolist() == [-1, -1]
    assert aversion(two, none, two).tolist() == [0, 0]
    assert echoes([item(1), item(2)], two).tolist() == [-1, -1]
    assert len(bridges(rows(), rows("a"))[0]) == len(echoes([], none)) == 0


ORIGINAL = item(1, "How to see Saturn with a telescope", author="Ann", duration_s=600)
REPOST = item(2, "如何用望远镜看到土星", author="搬运工", duration_s=601)


@pytest.mark.parametrize(
    ("changes", "cosine", "folds"),
    [
        ({}, 0.8, True),
        ({}, 0.5, False),
        ({"duration_s": 640}, 0.99, False),
        ({"duration_s": None}, 0.8, False),
        ({"duration_s": None}, 0.97, True),
        ({"duration_s": None, "title": "土星"}, 0.97, False),
        ({"author": "Ann"}, 0.99, False),
    ],
)
def test_an_echo_needs_more_than_close_titles(changes, cosine, folds):
    assert echoes([ORIGINAL, evolve(REPOST, **changes)], at_cosines(cosine)).tolist() == [
        -1,
        0 if folds else -1,
    ]


@pytest.mark.parametrize(
    ("first", "second", "folds"),
    [
        ("宇宙简史 第3集", "宇宙简史 第4集", False),
        ("宇宙简史第十一期", "宇宙简史第十二期", False),
        ("宇宙简史（上）", "宇宙简史（下）", False),
        ("宇宙简史上集", "宇宙简史下集", False),
        ("宇宙简史【二】黑洞", "宇宙简史【三】黑洞", False),
        ("宇宙简史①", "宇宙简史②", False),
        ("Cosmos, Part One", "Cosmos, Part Two", False),
        ("Cosmos II", "Cosmos III", False),
        ("Cosmos", "Cosmos 2", False),
        ("Cosmos EP03", "宇宙 第三集", True),
    ],
)
def test_episodes_never_fold_into_each_other(first, second, folds):
    pair = [evolve(ORIGINAL, title=first), evolve(REPOST, title=second)]
    assert echoes(pair, at_cosines(0.99), known=1).tolist() == [0 if folds else -1]


def test_faiss_and_numpy_find_the_same_neighbours(monkeypatch):
    vectors = unit_rows(np.random.default_rng(0).standard_normal((300, 16)).astype(np.float32))
    few = bridges(vectors[:250], vectors[250:])
    monkeypatch.setattr(meaning, "_FEW_PAIRS", 0)
    many = bridges(vectors[:250], vectors[250:])
    assert many[0] == pytest.approx(few[0], abs=1e-4)
    assert many[1].tolist() == few[1].tolist()
    assert len(set(few[1])) > 10
