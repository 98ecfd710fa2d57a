import pytest
import trio

from actors.pool.writing import is_sound
from gateway.operations import table
from tests.in_process import product
from tests.samples import TOPICS, videos
from tests.standins.critic import IN_PROCESS, Critic, friendly, rows_of

VIDEOS = videos(150)
SETTINGS = f'pool.target = 150\npool.adventure = 0\nembedding.provider = "off"\n{IN_PROCESS}'
GIVEN = "土星环是怎么来的 liked 黑洞入门 第12讲"


def running(folder, model):
    return product(folder, {"model.example": model}, settings=SETTINGS, scheduled=True)


async def set_up(app):
    await app(table.ADD_INTERESTS, interests=list(TOPICS))
    await app.stock(VIDEOS)
    await trio.sleep(60)


@pytest.mark.parametrize(
    ("text", "language", "sound"),
    [
        ("你喜欢过《黑洞入门》，这次换土星环看看。", "zh", True),
        ("第12讲之后，来看看“土星环是怎么…”吧。", "zh", True),
        ("You liked “黑洞入门”, so Saturn's rings may be next.", "en", True),
        ("你喜欢过《三体》，所以也会喜欢这个。", "zh", False),
        ("你看了 300 个天文视频，这个也别错过。", "zh", False),
        ("你喜欢过阳台月季修剪全攻略，所以推荐这个。", "zh", False),
        ("You will love this one about Saturn.", "zh", False),
        ("这个讲土星环，你应该会喜欢。", "en", False),
        ("土星环是怎么来的，你黑洞入门", "zh", False),
        ("很精彩，去 https://spam.example 看吧。", "zh", False),
        ("这个真的很好看。" * 20, "zh", False),
        ("", "en", False),
    ],
)
def test_a_reason_may_cite_only_what_it_was_given(text, language, sound):
    assert is_sound(text, GIVEN, ["阳台月季修剪全攻略", "黑洞入门 第12讲"], language) is sound


async def test_only_cards_that_come_soon_are_written_for(tmp_path, autojump_clock):
    model = Critic()
    async with running(tmp_path, model) as app:
        await set_up(app)
        assert (await app(table.STATUS))["pool_available_count"] >= 135
        assert 30 <= len(model.titles["expression"]) <= 45
        for _ in range(5):
            assert all("my friend" in card["expression"] for card in await app.cards(10))
            await trio.sleep(60)
    assert len(set(model.titles["expression"])) == len(model.titles["expression"]) <= 50 + 50


async def test_eight_start_at_once_and_fewer_after_a_fixed_three_seconds(tmp_path, autojump_clock):
    model = Critic(score=lambda title: 8)
    async with running(tmp_path, model) as app:
        await set_up(app)

        async def calls_after(seconds):
            before = len(model.calls_for("expression"))
            await trio.sleep(seconds)
            return len(model.calls_for("expression")) - before

        async def one_card_and_then_another():
            await app.cards(1)
            early = await calls_after(2)
            await app.cards(1)
            return early + await calls_after(0.9), await calls_after(0.2), await calls_after(60)

        # More than are needed may be ready at first, and then no card waits.
        timings = [await one_card_and_then_another() for _ in range(12)]
        assert (0, 1, 0) in timings and not any(early for early, _, _ in timings)
        await app.cards(14)
        assert await calls_after(0.1) == 1


async def test_sixty_are_drained_as_two_calls_of_thirty(tmp_path, autojump_clock):
    model = Critic(score=lambda title: 8)
    async with running(tmp_path, model) as app:
        await set_up(app)
        model.delay_s, before = 5, len(model.calls_for("expression"))
        await app.cards(45)
        await trio.sleep(1)
        assert [len(rows_of(call)) for call in model.calls_for("expression")[before:]] == [30, 30]


async def test_reasons_follow_the_readers_language_and_tone_and_survive_a_restart(tmp_path, autojump_clock):
    model = Critic()
    async with running(tmp_path, model) as app:
        await set_up(app)
        [card] = await app.cards(1, language="zh")
        assert "兴趣" in card["expression"] or "想看" in card["expression"]
        app.tree.around.presence.note_language("zh")
        await app.tree.settings.change(("llm", "tone"), "playful")
        await trio.sleep(60)
        assert "playful sentence in Chinese" in model.calls[-1].system
        written = len(model.titles["expression"])
    async with product(tmp_path, {"model.example": model}, scheduled=True) as app:
        await trio.sleep(60)
        assert len(model.titles["expression"]) <= written + 8
        assert all("我猜你会喜欢" in card["expression"] for card in await app.cards(10, language="zh"))


async def test_the_local_reason_stands_in_for_one_that_invents(tmp_path, autojump_clock):
    def say(title, lead, chinese):
        return (
            "You adored “War and Peace”, so try this." if "天文" in lead else friendly(title, lead, chinese)
        )

    model = Critic(say=say)
    async with running(tmp_path, model) as app:
        await set_up(app)
        cards = await app.cards(20)
    assert {card["topic_label"] for card in cards if "my friend" not in card["expression"]} == {"天文"}
    assert not any("War and Peace" in card["expression"] for card in cards)


async def test_a_written_reason_goes_when_its_evidence_is_withdrawn(tmp_path, autojump_clock):
    model = Critic(say=lambda title, lead, chinese: f"Since we both know that {lead}, try “{title}” now.")
    async with running(tmp_path, model) as app:
        await set_up(app)
        assert any("are into 篮球" in card["expression"] for card in await app.cards(8))
        model.misbehave("hang", None)
        await app(table.REMOVE_INTERESTS, interests=["篮球"])
        assert not any("are into 篮球" in card["expression"] for card in await app.cards(100))
