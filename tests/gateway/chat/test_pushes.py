"""What goes out unasked, and what becomes of a message that the platform refuses or never confirms."""

from contextlib import asynccontextmanager

from attrs import evolve

from actors.channels.postman import MOST_REFUSALS
from gateway.operations import table
from tests.actors.pool.test_delivery import NO_DELIGHTS, NO_PICKS, VIDEOS, Wall
from tests.gateway.chat.chatting import Chat, links_in, paired


@asynccontextmanager
async def at_dawn(folder, settings=NO_DELIGHTS):
    chat, wall = Chat(folder), Wall("2027-01-15 05:00")
    chat.phone.hold_s = 120
    chat.world = evolve(chat.world, now=wall.world.now)
    async with chat.running(settings):
        await chat.app(table.ADD_INTERESTS, interests=["天文", "美食"])
        await chat.app.stock(VIDEOS)
        await chat.connect()
        await chat.ask(await chat.code())
        yield chat, wall


async def test_picks_are_pushed_only_if_asked_for_once_and_after_quiet_hours(tmp_path, autojump_clock):
    async with at_dawn(tmp_path, NO_DELIGHTS + 'delivery.quiet_until = "09:00"\n') as (chat, wall):
        await wall.until("2027-01-15 22:00")
        assert await chat.heard() == []
        await chat.allow("picks")
        [pushed] = await chat.heard()
        assert links_in(pushed) == [card["content_url"] for card in (await chat.app(table.PICKS))["items"]]
        await wall.until("2027-01-16 08:58")
        assert await chat.heard() == []
    async with chat.running():
        [next_day] = await chat.heard(600)
        assert not set(links_in(next_day)) & set(links_in(pushed))
    async with chat.running():
        assert await chat.heard(3600) == []
        assert "more like" in await chat.ask("like 6")


async def test_a_refused_push_waits_for_the_owner_and_only_the_newest_does(tmp_path, autojump_clock):
    async with at_dawn(tmp_path) as (chat, wall):
        await chat.allow("picks")
        chat.phone.refuses = True
        await wall.until("2027-01-16 23:30")
        view = await chat.view()
        assert (view["undelivered"], "until you next write" in view["problem"]) == (1, True)
        assert [write["state"] for write in (await chat.app(table.WRITES))["items"]] == [
            "refused",
            "refused",
            "sent",
        ]
        chat.phone.say("status")
        pushed, _ = await chat.heard()
        assert links_in(pushed) == [card["content_url"] for card in (await chat.app(table.PICKS))["items"]]


async def test_a_push_that_is_no_longer_wanted_is_dropped(tmp_path, autojump_clock):
    async with at_dawn(tmp_path) as (chat, wall):
        await chat.allow("picks")
        chat.phone.refuses = True
        await wall.until("2027-01-15 09:00")
        await chat.allow("picks", allowed=False)
        assert "Picks ready" in await chat.ask("status")
        assert (await chat.view())["undelivered"] == 0


async def test_delights_and_reports_are_pushed_and_do_not_pass_for_the_owner_being_there(
    tmp_path, autojump_clock
):
    async with at_dawn(tmp_path, NO_PICKS) as (chat, wall):
        await chat.allow("delights", "reports")
        await wall.until("2027-01-15 08:30")
        [delight] = await chat.heard()
        assert links_in(delight) == [(await chat.app(table.DELIGHTS))["items"][0]["content_url"]]
        await chat.ask("save 1")
        await chat.allow("delights", allowed=False)
        active_s = chat.app.tree.around.presence.active_s.value
        await wall.until("2027-01-19 12:00")
        daily, weekly = await chat.heard()
        assert "15 Jan 2027" in daily and "Week 2 of 2027" in weekly
        assert links_in(delight)[0] in daily and str(tmp_path) not in daily + weekly
        assert chat.app.tree.around.presence.active_s.value == active_s


async def test_an_unconfirmed_reply_is_never_sent_again_and_holds_nothing_up(tmp_path, autojump_clock):
    async with paired(tmp_path) as chat:
        chat.phone.lose_next_answer()
        await chat.ask("help")
        await chat.ask("help")
        assert await chat.heard(3600) == []
        assert [write["state"] for write in (await chat.app(table.WRITES))["items"]] == [
            "sent",
            "unknown",
            "sent",
        ]


async def test_a_reply_that_is_always_refused_is_given_up(tmp_path, autojump_clock):
    async with paired(tmp_path, "qq") as chat:
        chat.phone.refuses = True
        for _ in range(MOST_REFUSALS):
            chat.phone.say("help")
            await chat.heard()
        chat.phone.refuses = False
        chat.phone.say("status")
        assert len(await chat.heard()) == MOST_REFUSALS
