import pytest

from actors.contracts.source import Comment
from actors.sources.json_fields import Fields
from actors.sources.posts import best_first, counters, first_cover, headline, plain_text, text_with_links


@pytest.mark.parametrize(
    ("written", "count"),
    [
        (7, 7),
        ("0", 0),
        ("1.13万", 11_300),
        ("100万+", 10**6),
        ("87万次播放", 870_000),
        ("2亿", 2 * 10**8),
        ("10+", 10),
    ],
)
def test_a_counter_is_read_however_it_is_rounded(written, count):
    assert counters(Fields({"n": written}), likes="n") == {"likes": count}


@pytest.mark.parametrize("written", ["", "赞", "万", -1, None, True])
def test_an_unknown_counter_is_left_out(written):
    assert counters(Fields({"n": written}), likes="n") == {}


def test_tags_go_before_entities_are_decoded():
    assert plain_text("<p>用<em>&lt;b&gt;</em>加粗</p><p>就好</p>") == "用<b>加粗 就好"


def test_links_are_spelled_out_in_full():
    html = '看<a href="https://a.example/?x=1&amp;region=2">这个</a>，<a href="/n/b">@b</a><a href=\'https://c.example/long\'>https://c.exa…</a>'
    assert text_with_links(html) == "看 这个 https://a.example/?x=1&region=2 ，@b https://c.example/long"
    assert text_with_links(html, lambda address: "") == "看这个，@bhttps://c.exa…"


def test_a_headline_ends_with_a_sentence_if_it_can():
    assert headline("短的。\n全留下") == "短的。 全留下"
    assert headline("今天终于把阳台的月季都修剪完了。" + "然后" * 50) == "今天终于把阳台的月季都修剪完了。"
    assert headline("Version 1.2 of the tool is out. " + "and " * 50) == "Version 1.2 of the tool is out."
    assert headline("长" * 200) == "长" * 79 + "…"


def test_a_cover_is_the_first_real_address():
    assert (
        first_cover(None, "a.png", "data:image/png,", "http://a.example/b?s=1") == "https://a.example/b?s=1"
    )


def test_comments_are_cleaned_and_the_most_liked_comes_first():
    comments = [Comment("好\ud83d", likes=1), Comment(" ", likes=9), Comment("更好", likes=2)]
    assert best_first(comments) == [Comment("更好", likes=2), Comment("好", likes=1)]
