import pytest
import trio

from actors.contracts.world import DAY_S
from actors.pool.rules import first_to_hide
from actors.taste.words import has_word
from gateway.operations import table
from storage.records import Rule, RuleKind
from storage.wording import Refusal
from tests.in_process import product
from tests.samples import item, videos

VIDEOS = videos(30)


@pytest.mark.parametrize(
    ("word", "within", "not_within"),
    [
        ("cat", ["Cats!", "养cat的人", "ＣＡＴ", "cat's"], ["category", "educate", "cates"]),
        ("AI", ["AI绘画", "用ai做的", "AI2"], ["said", "AirPods"]),
        ("原神", ["玩原神吗", "原 神 启 动"], ["草原，神奇", "原来的神"]),
        ("machine learning", ["Machine-Learning 101"], ["learning machine"]),
        ("c++", ["学C++"], ["c", "abc++"]),
        ("iphone 15", ["iPhone15开箱"], ["iPhone 150"]),
        ("a.*", ["a.* b"], ["abc"]),
    ],
)
def test_words_match_as_chinese_and_english_readers_expect(word, within, not_within):
    assert [text for text in within + not_within if has_word(text, word)] == within


@pytest.mark.parametrize(
    ("rule", "hides"),
    [
        (Rule(RuleKind.CREATOR, "some one"), True),
        (Rule(RuleKind.CREATOR, "some"), False),
        (Rule(RuleKind.TOPIC, "美食"), True),
        (Rule(RuleKind.TOPIC, "noodles"), False),
        (Rule(RuleKind.MAX_MINUTES, "9"), True),
        (Rule(RuleKind.MAX_MINUTES, "10"), False),
        (Rule(RuleKind.MIN_MINUTES, "11"), True),
        (Rule(RuleKind.MAX_AGE_DAYS, "2"), True),
        (Rule(RuleKind.WORD, "noodle", scope="feeds"), True),
        (Rule(RuleKind.WORD, "noodle", scope="bilibili"), False),
        (Rule(RuleKind.WORD, "noodle", until_s=DAY_S), False),
    ],
)
def test_each_kind_of_rule(rule, hides):
    known = item(1, "Noodles", author="Some One", tags=["美食制作"], duration_s=600, published_s=0)
    assert (first_to_hide([rule], known, "feeds", 3 * DAY_S) == rule) is hides
    assert first_to_hide([rule], item(2), "feeds", 3 * DAY_S) is None


async def test_a_mute_clears_the_page_the_pool_and_new_finds_shows_its_catch_and_ends(
    tmp_path, autojump_clock
):
    def topics(cards):
        return {card["topic_label"] for card in cards}

    async with product(tmp_path) as app:
        await app(table.ADD_INTERESTS, interests=["天文", "篮球"])
        await app.stock(VIDEOS)
        assert topics(await app.cards(4)) == {"天文", "篮球"}
        await app(table.ADD_RULE, kind="topic", value="篮球", days=7)
        assert topics((await app(table.CURRENT_PAGE))["items"]) == {"天文"}
        await app(table.DISCOVER)
        assert "篮球" not in topics(await app.cards(100))
        [rule] = (await app(table.RULES))["items"]
        basketball = {video["title"] for video in VIDEOS if video["category"] == "篮球"}
        assert set() < {hidden["title"] for hidden in rule["hidden"]} <= basketball
        await trio.sleep(7 * DAY_S)
        await app(table.DISCOVER)
        assert topics(await app.cards(4)) == {"篮球"}
        assert (await app(table.RULES))["items"] == []


async def test_serving_obeys_a_rule_that_no_sweep_has_applied_yet(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        await app.stock(VIDEOS)
        await app.tree.rulebook.add(Rule(RuleKind.TOPIC, "天文"))
        assert len(await app.cards(100)) == 90


@pytest.mark.parametrize("rule", [{"kind": "word", "value": " "}, {"kind": "max_minutes", "value": "long"}])
async def test_a_rule_that_means_nothing_is_refused(tmp_path, autojump_clock, rule):
    async with product(tmp_path) as app:
        with pytest.raises(Refusal):
            await app(table.ADD_RULE, **rule)
        assert (await app(table.RULES))["items"] == []
