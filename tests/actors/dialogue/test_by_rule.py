"""What works with no model, and what forgetting takes from the conversation."""

import pytest
import trio

from gateway.operations import table
from storage.wording import Refusal
from tests.actors.dialogue.talking import Talker, deeds, talker
from tests.actors.soul.people import LOCAL
from tests.in_process import bilibili_hosts, product
from tests.samples import videos
from tests.standins.bilibili import StandInBilibili
from tests.standins.friend import Friend


def is_on_disk(folder, words):
    return any(words.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("remember", "listing", "useful", "forget"),
    [("remember", "my memories", "useful", "forget"), ("记住", "我的记忆", "有用", "忘记")],
)
@pytest.mark.parametrize("scheduled", [True, False])
async def test_memories_are_kept_ranked_and_really_forgotten(
    tmp_path, autojump_clock, scheduled, remember, listing, useful, forget
):
    async with talker(tmp_path, history=False, scheduled=scheduled) as person:
        for text in ("Zyx cat", "tea, no sugar", "tea, no sugar"):
            await person.say(f"{remember} {text}")
        await person.say(f"{useful} 1")
        assert (await person.say(listing))["reply"] == "#1 Zyx cat (useful ×1)\n#2 tea, no sugar"
        assert "Forgot memory #1" in (await person.say(f"{forget} 1"))["reply"]
        assert not is_on_disk(tmp_path, "Zyx")
        assert "no memory 1" in (await person.say(f"{forget} 1"))["reply"]
        assert "#3" in (await person.say(f"{remember} rain"))["reply"]
        await person.say("undo")
        assert (await person.say(listing, "zh"))["reply"] == "#2 tea, no sugar"


async def test_anything_else_gets_an_honest_pointer_to_settings(tmp_path, autojump_clock):
    async with talker(tmp_path, history=False) as person:
        turn = await person.say("今天心情不太好，陪我聊聊", "zh")
        assert turn["payload"]["needs_model"] and "“模型”页" in turn["reply"] and deeds(turn) == []


async def test_requests_change_the_feed_and_undo_takes_back_only_the_last(tmp_path, autojump_clock):
    async with talker(tmp_path) as person:
        await person.say("more 篮球")
        await person.app(table.DISCOVER)
        assert "篮球" in await person.topics()
        await person.say("less food")
        await person.say("block 黑洞")
        assert [rule["value"] for rule in (await person.app(table.RULES))["items"]] == ["黑洞"]
        assert (await person.say("undo"))["reply"].startswith("Undone: Block")
        assert "nothing to undo" in (await person.say("撤销"))["reply"]
        assert ((await person.app(table.RULES))["items"], person.avoided) == ([], {"food"})
        await person.say("unblock food")
        assert person.avoided == set()
        assert "not being left out" in (await person.say("unblock food"))["reply"]


async def test_cards_found_in_chat_are_never_served_again(tmp_path, autojump_clock):
    async with talker(tmp_path) as person:
        picked = (await person.say("recommend something"))["payload"]["items"]
        found = (await person.say("find 月季"))["payload"]["items"]
        assert picked and found and all("月季" in card["title"] for card in found)
        assert deeds(await person.say("save 1")) == [(f"Save “{found[0]['title']}” to favourites", "done")]
        assert "no card 9" in (await person.say("save 9"))["reply"]
        later = {card["item_key"] for card in await person.app.cards(50)}
        assert later and not later & {card["item_key"] for card in picked + found}
        assert "not on" in (await person.say("在B站搜一下月季"))["reply"]


async def test_a_link_in_share_text_means_more_like_this(tmp_path, autojump_clock):
    offered = videos(8)
    shared = offered[0]
    async with product(tmp_path, bilibili_hosts(StandInBilibili(offered)), settings=LOCAL) as app:
        await app(table.SWITCH_SOURCE, name="bilibili", enabled=True)
        person = Talker(app)
        turn = await person.say(
            f"【少推 天文-哔哩哔哩】 https://www.bilibili.com/video/{shared['id']}?spm=1，不错"
        )
        assert deeds(turn) == [(f"More like “{shared['title']}”", "done")] and person.avoided == set()
        assert turn["payload"]["items"][0]["evidence"]["subject"] == shared["title"]
        assert [signal.weight for signal in (await app.tree.profiler.current()).signals] == [1]
        await person.say("undo")
        assert (await app.tree.profiler.current()).signals == ()


async def test_forgetting_takes_turns_replies_summaries_and_traces(tmp_path, autojump_clock):
    model = Friend(lambda call: "You spoke of Quixotry before." if "Quixotry" in call.text else "I see.")
    async with talker(tmp_path, model) as person:
        await person.say("I keep thinking of Quixotry")
        for number in range(15):
            await person.say(f"Small talk, number {number}")
        await person.say("/context verbose")
        await person.app(table.FORGET, matching="quixotry")
        left = await person.history()
        assert len(left) == 16 and "cleared" in left[0]["reply"]
        assert not is_on_disk(tmp_path, "Quixotry") and not is_on_disk(tmp_path, "Summed up")
        assert (await person.say("Quixotry again"))["status"] == "completed"
        await person.app(table.FORGET, source="chat")
        assert await person.history() == []


async def test_forgetting_a_memory_takes_the_message_that_a_model_read_it_from(tmp_path, autojump_clock):
    model = Friend(read=lambda message: [("remember", "Their cat is Zyx")] if "Zyx" in message else [])
    async with talker(tmp_path, model, history=False) as person:
        await person.say("Do bear in mind that we call the cat Zyx")
        assert "Forgot memory #1" in (await person.say("forget 1"))["reply"]
        assert not is_on_disk(tmp_path, "Zyx")


async def test_whoever_waits_for_a_turn_that_is_forgotten_is_told(tmp_path, autojump_clock):
    async def wait_in_vain():
        with trio.fail_after(100), pytest.raises(Refusal, match="no such turn"):
            await person.app(table.SAY, message="I keep thinking of Quixotry")

    async with talker(tmp_path, model := Friend()) as person:
        model.misbehave("hang", times=None)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(wait_in_vain)
            await trio.sleep(1)
            await person.app(table.FORGET, matching="quixotry")
        assert not is_on_disk(tmp_path, "Quixotry")
