import re

from hypothesis import given
from hypothesis import strategies as st

from actors.channels.letters import LONGEST_MESSAGE, MOST_PARTS, split


def test_only_what_is_over_the_limit_is_split():
    assert split("字" * 1200) == ["字" * 1200]
    assert [part[:6] for part in split("字" * 1201)] == ["(1/2) ", "(2/2) "]
    assert split(" \n") == []


def test_a_card_is_not_cut_in_two():
    cards = [f"{number}. {'题' * 150}。{'因' * 100}\nhttps://example.org/{number}" for number in range(9)]
    parts = split("\n\n".join(cards))
    assert len(parts) == 3
    assert all(any(card in part for part in parts) for card in cards)


def test_an_endless_text_says_that_it_was_cut():
    parts = split("word " * 10_000)
    assert (len(parts), parts[-1][-1]) == (MOST_PARTS, "…")


@given(
    st.lists(st.tuples(st.sampled_from(["字", "a", "。", "\n", " ", "😀"]), st.integers(1, 450)), max_size=10)
)
def test_parts_fit_are_numbered_and_lose_no_word(runs):
    text = "".join(character * count for character, count in runs)
    parts = split(text)
    assert all(len(part) <= LONGEST_MESSAGE for part in parts)
    if len(parts) > 1:
        assert all(part.startswith(f"({n}/{len(parts)}) ") for n, part in enumerate(parts, 1))
    assert re.sub(r"\(\d/\d\)|\s", "", "".join(parts)) == "".join(text.split())
