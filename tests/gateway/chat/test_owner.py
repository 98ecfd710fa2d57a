"""Who is heard, and what becomes of a connection."""

import pytest
import trio

from actors.channels.admission import CODE_LASTS_S, MOST_GUESSES
from actors.channels.letters import KEPT_FOR_S
from actors.contracts.world import HOUR_S
from gateway.operations import table
from storage.wording import Refusal
from tests.actors.test_forgetting import files_holding
from tests.gateway.chat.chatting import BRIDGE, Chat, paired
from tests.in_process import NO_DELIVERY
from tests.samples import videos
from tests.standins import onebot
from tests.standins.onebot import segment

either_app = pytest.mark.parametrize("name", ["wechat", "qq"])


def other_than(code):
    return f"{(int(code) + 1) % 10**6:06}"


async def test_nothing_is_contacted_until_it_is_set_up(tmp_path, autojump_clock):
    async with Chat(tmp_path).running(NO_DELIVERY) as chat:
        await trio.sleep(HOUR_S)
        assert (chat.phone.calls, (await chat.view())["state"]) == ([], "off")
        for operation, more in ((table.OFFER_CODE, {}), (table.SWITCH_CHANNEL, {"enabled": True})):
            with pytest.raises(Refusal, match="Connect WeChat first"):
                await chat.app(operation, name="wechat", **more)


@either_app
async def test_a_stranger_is_not_answered_stored_or_learned_from(tmp_path, autojump_clock, name):
    async with paired(tmp_path, name) as chat:
        for words in ("help", "remember 陌生人的悄悄话", "https://example.org/陌生人的悄悄话"):
            chat.phone.say(words, sender=chat.stranger)
        assert await chat.heard() == []
        assert (await chat.turns(), await chat.app.rows("SELECT * FROM events")) == ([], [])
        assert files_holding(tmp_path, "陌生人的悄悄话") == []


@either_app
async def test_a_code_works_once(tmp_path, autojump_clock, name):
    async with Chat(tmp_path, name).running(NO_DELIVERY) as chat:
        await chat.connect()
        chat.phone.say("help")
        assert await chat.heard() == []
        code = await chat.code()
        await chat.ask(f" {code[:3]} {code[3:]}")
        chat.phone.say(code)
        chat.phone.say(code, sender=chat.stranger)
        chat.phone.say("help", sender=chat.stranger)
        assert (await chat.heard(), (await chat.view())["code"]) == ([], "")
        assert "picks / today" in await chat.ask("help")


@pytest.mark.parametrize("spoiled_by", ["time", "guesses", "a group"])
async def test_a_code_cannot_be_used_late_guessed_or_shouted(tmp_path, autojump_clock, spoiled_by):
    async with Chat(tmp_path, "qq").running(NO_DELIVERY) as chat:
        await chat.connect()
        code = await chat.code()
        await trio.sleep(CODE_LASTS_S if spoiled_by == "time" else 0)
        for _ in range(MOST_GUESSES if spoiled_by == "guesses" else 0):
            chat.phone.say(other_than(code), sender=chat.stranger)
        group = 555 if spoiled_by == "a group" else None
        chat.phone.say([segment("at", qq=onebot.BOT), segment("text", text=code)], group=group)
        assert (await chat.heard(), (await chat.view())["owner"]) == ([], "")


async def test_a_second_page_does_not_replace_the_code_that_the_first_shows(tmp_path, autojump_clock):
    async with Chat(tmp_path, "qq").running(NO_DELIVERY) as chat:
        await chat.connect()
        await chat.code()
        for after_s, lasts_s in ((60, CODE_LASTS_S - 60), (600, CODE_LASTS_S)):
            await trio.sleep(after_s)
            await chat.app(table.OFFER_CODE, name="qq", keep_fresh=True)
            assert (await chat.view())["code_lasts_s"] == lasts_s


@either_app
async def test_turning_it_off_keeps_the_owner_and_answers_nothing_meanwhile(tmp_path, autojump_clock, name):
    async with paired(tmp_path, name) as chat:
        await chat.app(table.SWITCH_CHANNEL, name=name, enabled=False)
        await trio.sleep(1)
        chat.phone.say("help")
        assert await chat.heard() == []
        await chat.app(table.SWITCH_CHANNEL, name=name, enabled=True)
        [answer] = await chat.heard()
        assert "picks / today" in answer


async def test_the_next_owner_gets_neither_the_letters_nor_the_pushes_of_the_last(tmp_path, autojump_clock):
    async with paired(tmp_path, "qq") as chat:
        await chat.allow("picks")
        chat.phone.refuses = True
        chat.phone.say("my memories")
        assert (await chat.heard(), (await chat.view())["undelivered"]) == ([], 1)
        chat.phone.refuses = False
        assert "We are paired" in await chat.ask(await chat.code(), sender=chat.stranger)
        chat.phone.say("help")
        assert await chat.heard() == []
        assert not any(push["allowed"] for push in (await chat.view())["pushes"])


async def test_what_the_owner_asks_in_a_group_is_answered_in_private(tmp_path, autojump_clock):
    async with paired(tmp_path, "qq") as chat:
        chat.phone.say("remember that this was only small talk", group=555)
        mention = [segment("at", qq=onebot.BOT), segment("text", text=" my memories")]
        chat.phone.say(mention, group=555, sender=chat.stranger)
        assert "no memories" in await chat.ask(mention, group=555)
        assert "I am here" in await chat.ask(mention[:1], group=555)
        assert {(one.to, one.is_to_group) for one in chat.phone.sent} == {(onebot.OWNER, False)}


async def test_an_expired_login_says_so_everywhere_and_a_new_scan_keeps_the_owner(tmp_path, autojump_clock):
    async with paired(tmp_path) as chat:
        chat.phone.expire_login()
        await trio.sleep(5)
        view = await chat.view()
        assert view["state"] == "needs_user" and "Scan the QR code again" in view["sentence"]
        assert (await chat.app(table.STATUS))["problems"] == [view["sentence"]]
        checks = (await chat.app(table.CHECK))["checks"]
        assert [one["detail"] for one in checks if not one["ok"]] == [view["sentence"]]
        await chat.connect()
        assert "picks / today" in await chat.ask("help")
        assert (await chat.app(table.STATUS))["problems"] == []


@either_app
async def test_disconnecting_deletes_the_login_and_the_owner(tmp_path, autojump_clock, name):
    async with paired(tmp_path, name) as chat:
        token = chat.phone.token
        assert files_holding(tmp_path, token) == ["secrets.json"]
        assert token not in str([await chat.app(table.CHANNELS), await chat.app(table.CONFIG)])
        await chat.app(table.DISCONNECT_CHANNEL, name=name)
        view = await chat.view()
        assert (view["state"], view["is_set_up"], view["owner"]) == ("off", False, "")
        assert files_holding(tmp_path, token) == []


async def test_a_token_is_not_sent_to_a_new_address(tmp_path, autojump_clock):
    async with paired(tmp_path, "qq") as chat:
        same = await chat.app(table.SET_UP_QQ, mode="reverse", base_url=BRIDGE, api_key="****")
        assert same["qq"]["api_key"] == "****"
        assert "picks / today" in await chat.ask("help")
        with pytest.raises(Refusal, match="needs an access token"):
            await chat.app(table.SET_UP_QQ, mode="reverse", base_url="ws://other.lan", api_key="****")
        moved = await chat.app(table.SET_UP_QQ, base_url="ws://other.lan", api_key="****")
        assert moved["qq"]["api_key"] == ""


async def test_a_channel_that_keeps_crashing_is_parked_and_the_feed_never_notices(tmp_path, autojump_clock):
    async with paired(tmp_path) as chat:
        await chat.app(table.ADD_INTERESTS, interests=["天文"])
        await chat.app.stock(videos(40))
        for _ in range(30):
            chat.app.tree.supervisor.kill("wechat.line")
            assert len(await chat.app.cards(1)) == 1
            await trio.sleep(2)
        assert (await chat.view())["state"] == "broken"
        restarted = [one.name for one in chat.app.tree.supervisor.statistics() if one.restarts]
        assert restarted == []
        chat.phone.say("help")
        [answer] = await chat.heard(600)
        assert "picks / today" in answer


async def test_a_repeat_is_known_long_after_its_words_have_gone(tmp_path, autojump_clock):
    async with paired(tmp_path, "qq") as chat:
        old = chat.phone.say("status")
        await chat.heard()
    await trio.sleep(KEPT_FOR_S + HOUR_S)
    async with chat.running():
        await chat.ask("help")
        chat.phone.redeliver(old)
        assert await chat.heard() == []
        assert "status" not in str(await chat.app.rows("SELECT message FROM inbox"))
