"""Links inside share texts, and the user's own words around them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actors.contracts.platforms import split_web_url
from actors.dialogue.pasted import MOST_LINKS, Pasted, pasted_in
from storage.turns import Action

B = "https://b23.tv/aB3dE5f"
D = "https://v.douyin.com/iR_x-9/"
X = "http://xhslink.com/a/Zx9"
Z = "https://www.zhihu.com/question/1/answer/2"
SHARED = [
    (f"【手冲咖啡入门-哔哩哔哩】 {B}，不错", B, "手冲咖啡入门"),
    (f"【【4K】不喜欢，收藏-哔哩哔哩】{B}好看", B, "【4K】不喜欢，收藏"),
    (f"【稍后再看】 【精准空降到 01:23】 {B}", B, "稍后再看"),
    (f"7.43 复制打开抖音，看看【某人的作品】收藏！猫 # 萌宠 {D} 08/12 a@B.cd Xyz:/", D, "收藏！猫 # 萌宠"),
    (
        f"3.05 a@B.cd 08/12 Xyz:/ 不喜欢，算了 {D} 复制此链接，打开Dou音搜索，直接观看视频！",
        D,
        "不喜欢，算了",
    ),
    (f"12 【露营清单 - 某人 | 小红书 - 你的生活指南】 😆 Ab3 😆 {X}", X, "露营清单"),
    (f"收藏！露营清单 {X} 复制本条信息，打开【小红书】App查看精彩内容！", X, "收藏！露营清单"),
    (
        f"58 某人发布了一篇小红书笔记，快来看吧！ 😆 Ab3 😆 {X}，复制本条信息，打开【小红书】App查看精彩内容！",
        X,
        "",
    ),
    (f"不喜欢，怎么办？ - 某人的回答 - 知乎\n{Z}", Z, "不喜欢，怎么办？"),
    ("[Save this](https://blog.example/a_(b)).", "https://blog.example/a_(b)", "Save this"),
    ("看看b23.tv/aB3dE5f。", B, ""),
    ("see (www.youtube.com/watch?v=abcdefghijk)!", "https://www.youtube.com/watch?v=abcdefghijk", ""),
    ("https://zh.wikipedia.org/wiki/黑洞，很好", "https://zh.wikipedia.org/wiki/黑洞", ""),
    (f"为什么我不喜欢早起 {B}", B, ""),
]


@pytest.mark.parametrize(("message", "url", "title"), SHARED)
def test_a_share_text_gives_its_link_and_title_and_never_a_verdict(message, url, title):
    assert pasted_in(message) == [Pasted(url, title, Action.MORE_LIKE)]


@pytest.mark.parametrize(("message", "url", "title"), SHARED)
def test_the_users_own_line_above_a_share_text_counts(message, url, title):
    assert pasted_in(f"少推这种\n{message}") == [Pasted(url, title, Action.LESS_LIKE)]


@pytest.mark.parametrize(
    ("message", "actions"),
    [
        (f"less like this: {B}", "less_like"),
        (f"{B} I don't like this, too loud", "less_like"),
        (f"【标题】 {B} 這種我不喜歡", "less_like"),
        (f"帮我收藏一下【标题】 {B}", "favorite"),
        (f"{B} 不错，收藏", "favorite"),
        (f"Can you save this for later? {B}", "watch_later"),
        (f"稍后再看 {B}", "watch_later"),
        (f"不要收藏 {B}", "more_like"),
        (f"{B} 你不喜欢吗？", "more_like"),
        (f"I don't hate this {B}", "more_like"),
        (f"收藏 {B} 和 {Z}", "favorite favorite"),
        (f"{B},{Z} 都不喜欢", "less_like less_like"),
        (f"more like {B}, less like {Z}", "more_like less_like"),
        (f"{B} 不喜欢 {Z} 喜欢", "less_like more_like"),
        (f"不喜欢 {B} 这个倒还行 {Z}", "less_like more_like"),
    ],
)
def test_own_words_say_what_to_do_with_each_link(message, actions):
    assert [one.action for one in pasted_in(message)] == actions.split()


@pytest.mark.parametrize(
    "message",
    ["", "https://", "read notes/a.md", "me@x.com/y", "and/or 1.5/2", "javascript:alert(1)", "b23.tv"],
)
def test_what_is_no_link(message):
    assert pasted_in(message) == []


def test_a_run_of_douyins_codes_is_read_in_one_way():
    codes = f"3.05 {'a@b@c:d ' * 40}"
    assert pasted_in(f"{codes}猫 {D}") == [Pasted(D, "", Action.MORE_LIKE)]
    assert pasted_in(f"{codes}猫 {D} 复制此链接，观看视频！") == [Pasted(D, "猫", Action.MORE_LIKE)]


def test_a_note_title_is_looked_for_only_so_far():
    assert pasted_in(f"【{'露' * 300} | 小红书】 Ab3 {X}") == [Pasted(X, "", Action.MORE_LIKE)]


def test_any_number_of_brackets_after_a_link_is_the_sentences():
    assert [one.url for one in pasted_in(f"{B}(a){').' * 500_000}")] == [f"{B}(a)"]


def test_links_are_not_repeated_and_are_bounded():
    urls = [f"https://blog.example/{number // 2}" for number in range(20)]
    assert [one.url for one in pasted_in(" ".join(urls))] == urls[::2][:MOST_LINKS]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([B, D, X, Z, "http://", *"【】[]()\n\0 ."]) | st.text(max_size=3)).map("".join)
)
def test_whatever_is_found_is_a_web_address(message):
    assert all(split_web_url(one.url) for one in pasted_in(message))
