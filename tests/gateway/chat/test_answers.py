"""Commands, links and talk, from the phone to the phone."""

import re

import pytest
import trio

from gateway.operations import table
from tests.actors.soul.test_probes import probed
from tests.actors.test_forgetting import files_holding
from tests.gateway.chat.chatting import links_in, paired
from tests.in_process import NO_DELIVERY
from tests.samples import videos
from tests.standins import articles
from tests.standins.critic import IN_PROCESS
from tests.standins.friend import Friend
from tests.standins.llm import Hold
from tests.standins.onebot import segment
from tests.standins.wechat import text_item


async def stocked(chat):
    await chat.app(table.ADD_INTERESTS, interests=["天文", "美食"])
    await chat.app.stock(videos(30))


async def verdicts(chat):
    query = "SELECT url, verdict FROM recommendations JOIN items ON key = item_key WHERE verdict IS NOT NULL"
    return dict(await chat.app.rows(query))


async def test_picks_are_answered_and_saved_by_number(tmp_path, autojump_clock):
    async with paired(tmp_path) as chat:
        await stocked(chat)
        assert "have no number 1" in await chat.ask("like 1")
        first, second, third = links_in(await chat.ask("picks"))
        answer = await chat.ask("喜欢 1，不喜欢 2 9，收藏 3，稍后 1")
        assert re.fullmatch("记下了，多.*\n记下了，少.*\n.*没有第 9 条.*\n已收藏.*\n.*稍后再看。", answer)
        assert await verdicts(chat) == {first: "like", second: "dislike"}
        for kind, url in (("favorite", third), ("watch_later", first)):
            assert [one["content_url"] for one in (await chat.app(table.SAVED, kind=kind))["items"]] == [url]


async def test_numbers_mean_the_list_that_the_owner_had_or_quotes(tmp_path, autojump_clock):
    async with paired(tmp_path) as chat:
        await stocked(chat)
        old, receipt = links_in(await chat.ask("picks")), chat.phone.sent[-1].message_id
        chat.phone.say("today")
        chat.phone.say("like 1")
        assert len(links_in((await chat.heard())[0])) == 6
        await chat.ask("", items=[text_item("dislike 2", ref_msg={"svr_id": receipt})])
        assert await verdicts(chat) == {old[0]: "like", old[1]: "dislike"}


async def test_probes_are_answered_by_number_even_after_a_change_of_language(tmp_path, autojump_clock):
    async with paired(tmp_path) as chat:
        assert "no guesses" in await chat.ask("probes")
        await probed(chat.app)
        names = re.findall(r"\d\. Would you like (.+?)\?", await chat.ask("probes"))
        assert "我猜对了" in await chat.ask("对 1")
        assert "I was wrong" in await chat.ask("reject 2")
        assert "No guess number 2" in await chat.ask("defer 2")
        waiting = {one["domain"] for one in (await chat.app(table.PROBES))["items"]}
        assert waiting & set(names) == {names[2]}


async def test_links_are_archived_and_a_blocked_one_takes_its_text(tmp_path, autojump_clock):
    async with paired(tmp_path, hosts={"blog.example.com": articles.library_site()}) as chat:
        assert "Nothing is archived" in await chat.ask("recent")
        assert (await chat.ask("blog.example.com/a")).startswith(f"#1 [Archived] {articles.TITLE}")
        both = await chat.ask("看看 https://blog.example.com/captcha 和 https://blog.example.com/nothing")
        assert "补正文 2 :: 正文" in both and "重试 3" in both
        assert (await chat.ask("awaiting")).startswith("#2 [Needs its text]")
        assert "#3 [Failed]" in await chat.ask("retry 3")
        chat.phone.say("supply 2 :: 第一段..")
        assert "#2 [已存档]" in await chat.ask("第二段!!")
        assert "第二段" in (await chat.app(table.ARCHIVED, id=2))["markdown"]
        assert re.findall(r"#(\d)", await chat.ask("recent")) == ["3", "2", "1"]
        assert "Links archived: 2." in await chat.ask("status")
        assert articles.TITLE in await chat.ask("daily")
        assert articles.TITLE in await chat.ask("周报")
        assert "calendar has no" in await chat.ask("daily 2026-02-30")
        assert await chat.turns() == []


@pytest.mark.parametrize("words", ["不喜欢 {url}", "remember {url}", "{url} 稍后再看"])
async def test_a_link_that_comes_with_another_wish_is_not_archived(tmp_path, autojump_clock, words):
    async with paired(tmp_path, hosts={"blog.example.com": articles.library_site()}) as chat:
        assert "✓" in await chat.ask(words.format(url="https://blog.example.com/a"))
        assert (await chat.app(table.ARCHIVES))["total"] == 0


async def test_a_share_card_is_archived_unless_it_leads_to_the_owners_network(tmp_path, autojump_clock):
    router = articles.library_site()
    async with paired(
        tmp_path, "qq", {"blog.example.com": articles.library_site(), "router.lan": router}
    ) as chat:
        assert articles.TITLE in await chat.ask([segment("share", url="https://blog.example.com/a")])
        assert "private" in await chat.ask([segment("share", url="http://router.lan/a")])
        assert not router.requests


async def test_memories_are_the_same_as_on_the_page_and_forgetting_leaves_no_copy(tmp_path, autojump_clock):
    async with paired(tmp_path) as chat:
        assert "✓" in await chat.ask("记住 我对榴莲严重过敏")
        assert [one["text"] for one in (await chat.app(table.MEMORIES))["items"]] == ["我对榴莲严重过敏"]
        assert "✓" in await chat.ask("useful 1")
        assert "榴莲严重过敏 (useful ×1)" in await chat.ask("my memories")
        assert "nothing was sent" in await chat.ask("context")
        assert "榴莲" not in await chat.ask("忘记 1")
        assert files_holding(tmp_path, "榴莲严重过敏") == []
        assert "还没有记忆" in await chat.ask("我的记忆")


async def test_forgetting_takes_a_message_that_waits_and_a_repeat_does_not_bring_it_back(
    tmp_path, autojump_clock
):
    async with paired(tmp_path) as chat:
        waiting = chat.phone.say("说起那只橘色的猫..")
        await trio.sleep(5)
        await chat.app(table.FORGET, matching="橘色的猫")
        chat.phone.redeliver(waiting)
        assert await chat.heard(1000) == []
        assert files_holding(tmp_path, "橘色的猫") == []


async def test_a_long_input_is_acknowledged_and_a_long_reply_is_numbered(tmp_path, autojump_clock):
    model = Friend(talk=lambda call: "It goes on. " * 250)
    model.delay_s = 10
    async with paired(tmp_path, hosts={"model.example": model}, settings=NO_DELIVERY + IN_PROCESS) as chat:
        chat.phone.say("I have been thinking. " * 10 + "!!")
        assert await chat.heard(1) == ["Got it. I am working on it."]
        parts = await chat.heard()
        assert [part[:5] for part in parts] == ["(1/3)", "(2/3)", "(3/3)"]
        assert sum(part.count("It goes on.") for part in parts) == 250


async def test_a_failed_turn_and_a_message_that_is_too_long_say_why(tmp_path, autojump_clock):
    model = Friend()
    async with paired(tmp_path, hosts={"model.example": model}, settings=NO_DELIVERY + IN_PROCESS) as chat:
        model.misbehave(401, 5)
        assert "key" in await chat.ask("how are you today")
        assert "over 20000 characters" in await chat.ask("word " * 5000)
        chat.phone.say("word " * 1000)
        assert "1 to 4000 characters" in (await chat.heard())[-1]


async def test_a_message_that_keeps_crashing_its_answerer_does_not_block_the_next(tmp_path, autojump_clock):
    model = Friend(talk=lambda call: Hold().wait())
    async with paired(tmp_path, hosts={"model.example": model}, settings=NO_DELIVERY + IN_PROCESS) as chat:
        chat.phone.say("tell me a story!!")
        for _ in range(3):
            await trio.sleep(10)
            assert chat.app.tree.supervisor.kill("wechat.answerer")
        chat.phone.say("help")
        broke, helped = await chat.heard()
        assert "went wrong" in broke and "picks / today" in helped
