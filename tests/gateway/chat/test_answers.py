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
        assert "cannot tell which number 1" in await chat.ask("like 1")
        first, second, third = links_in(await chat.ask("picks"))
        answer = await chat.ask("喜欢 1，不喜欢 2 9，收藏 3，稍后 1")
        assert re.fullmatch("记下了，多.*\n记下了，少.*\n.*第 9 条.*\n已收藏.*\n.*稍后再看。", answer)
        assert await verdicts(chat) == {first: "like", second: "dislike"}
        for kind, url in (("favorite", third), ("watch_later", first)):
            assert [one["content_url"] for one in (await chat.app(table.SAVED, kind=kind))["items"]] == [url]


async def test_numbers_mean_the_list_that_the_owner_had_or_quotes(tmp_path, autojump_clock):
    async with paired(tmp_path) as chat:
        await stocked(chat)
        listed = await chat.ask("picks")
        old, receipt = links_in(listed), chat.phone.sent[-1].message_id
        chat.phone.say("today")
        chat.phone.say("like 1")
        assert len(links_in((await chat.heard())[0])) == 6
        await chat.ask("", items=[text_item("dislike 2", ref_msg={"svr_id": receipt})])
        await chat.ask("", items=[text_item("skip 3", ref_msg={"title": listed[:150] + "…"})])
        assert "cannot tell" in await chat.ask("", items=[text_item("like 3", ref_msg={"svr_id": "1"})])
        assert await verdicts(chat) == {old[0]: "like", old[1]: "dislike", old[2]: "dismiss"}


async def test_undo_takes_back_the_last_change_whoever_made_it(tmp_path, autojump_clock):
    async with paired(tmp_path) as chat:
        await stocked(chat)
        for message in ("picks", "记住 我对花生过敏", "不喜欢 1，收藏 2", "状态", "撤销", "撤销"):
            await chat.ask(message)
        assert (await verdicts(chat), (await chat.app(table.SAVED, kind="favorite"))["items"]) == ({}, [])
        for message in ("喜欢 3", "记住 我怕狗", "撤销"):
            await chat.ask(message)
        assert [*(await verdicts(chat)).values()] == ["like"]
        assert [one["text"] for one in (await chat.app(table.MEMORIES))["items"]] == ["我对花生过敏"]


async def test_probes_are_answered_by_number_even_after_a_change_of_language(tmp_path, autojump_clock):
    async with paired(tmp_path) as chat:
        assert "no guesses" in await chat.ask("probes")
        await probed(chat.app)
        names = re.findall(r"\d\. Would you like (.+?)\?", await chat.ask("probes"))
        assert "我猜对了" in await chat.ask("对 1")
        assert "I was wrong" in await chat.ask("dislike 2")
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


@pytest.mark.parametrize(
    "words",
    ["README.md", "I like node.js", "我平时在 bilibili.com 看天文", "不要存这个 https://blog.example.com/a"],
)
async def test_a_sentence_with_a_dot_in_it_is_no_link(tmp_path, autojump_clock, words):
    async with paired(tmp_path) as chat:
        await chat.ask(words)
        assert ((await chat.app(table.ARCHIVES))["total"], len(await chat.turns())) == (0, 1)


async def test_a_remark_beside_a_link_is_answered_too(tmp_path, autojump_clock):
    hosts = {"blog.example.com": articles.library_site(), "model.example": Friend()}
    async with paired(tmp_path, "qq", hosts, NO_DELIVERY + IN_PROCESS) as chat:
        answer = await chat.ask("我今天好累，老板又骂我了。https://blog.example.com/a 你觉得我该辞职吗？")
        assert articles.TITLE in answer and answer.endswith("Why is that?")
        assert "did not look at what came" in await chat.ask(
            [chat.phone.image(b""), segment("text", text="status")]
        )
        card = segment("share", url="https://blog.example.com/captcha")
        await chat.ask([card, segment("text", text="不喜欢这个")])
        assert (await chat.app(table.ARCHIVES))["total"] == 1


async def test_a_reply_that_waits_goes_with_the_turn_that_is_forgotten(tmp_path, autojump_clock):
    model = Friend(talk=lambda call: "Sorry about the divorce.")
    async with paired(tmp_path, "qq", {"model.example": model}, NO_DELIVERY + IN_PROCESS) as chat:
        chat.phone.refuses = True
        chat.phone.say("my wife Gwendolyn left me")
        await chat.heard()
        await chat.app(table.FORGET, matching="Gwendolyn")
        assert files_holding(tmp_path, "the divorce") == []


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
        chat.phone.say("它生病了..")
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
        assert "over 4000 characters" in await chat.ask("word " * 1000)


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
