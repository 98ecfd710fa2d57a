import pytest
import trio

from actors.channels.protocol import NeedsUser, Recipient
from actors.contracts.world import real_world
from actors.contracts.writing import Declined
from storage.inbox import Attachment
from storage.turns import Enclosed
from storage.wording import Refusal
from storage.writes import Hindrance
from tests.actors.channels.wechat.wired import RecordingDesk, wired
from tests.standins.feeds import Answer
from tests.standins.network import on_socket
from tests.standins.wechat import BOT, OWNER, StandInWeChat


@pytest.fixture
async def rig(tmp_path):
    async with wired(tmp_path) as rig:
        await rig.log_in()
        yield rig


async def owner_of(rig):
    rig.server.say("hello")
    return Recipient(OWNER, (await rig.listen_for(1)).arrivals[-1].reply_token)


async def outcome(rig, to):
    """The receipt or the refusal, and whether it left."""
    left = []

    async def leaving():
        left.append(True)

    try:
        return await rig.channel.send(to, "你好", "letter-1", leaving), bool(left)
    except Refusal as refusal:
        return refusal, bool(left)


async def test_it_connects_promptly_and_hears_at_once(rig, autojump_clock):
    async with rig.listening() as desk:
        await trio.sleep(3)
        assert desk.is_connected and desk.account == BOT
        await trio.sleep(3600)
        ids = [rig.server.say("一"), rig.server.say("二")]
        await trio.sleep(0.1)
        rig.server.redeliver(ids[0])
        await trio.sleep(0.1)
    assert [(one.message_id, one.text) for one in desk.arrivals] == [
        (ids[0], "一"),
        (ids[1], "二"),
        (ids[0], "一"),
    ]
    assert len(rig.server.calls_to("getupdates")) < 110


async def test_the_cursor_moves_only_with_what_was_stored(rig, autojump_clock):
    rig.server.say("first")
    desk = await rig.listen_for(100)
    rig.server.say("second")
    assert (await rig.listen_for(1, RecordingDesk(desk.cursor, is_full=True))).ended_by
    resumed = await rig.listen_for(1, RecordingDesk(desk.cursor))
    assert [one.text for one in desk.arrivals + resumed.arrivals] == ["first", "second"]
    assert {call.body["get_updates_buf"] for call in rig.server.calls_to("getupdates")[1:-1]} == {desk.cursor}


@pytest.mark.parametrize("answer", [{}, {"msgs": [{"from_user_id": OWNER}]}])
async def test_instant_answers_that_lead_nowhere_do_not_make_it_spin(rig, autojump_clock, answer):
    rig.server.misbehave("getupdates", answer, 1000)
    assert (await rig.listen_for(10)).ended_by is None
    assert len(rig.server.calls_to("getupdates")) <= 12


async def test_a_timeout_is_an_empty_result_and_a_failure_ends_the_connection(rig, autojump_clock):
    rig.server.misbehave("getupdates", "hang", 3)
    rig.server.say("late")
    async with rig.listening() as desk:
        await trio.sleep(100)
        assert [one.text for one in desk.arrivals] == ["late"] and desk.ended_by is None
        rig.server.fail_polls(2)
        await trio.sleep(1)
    again = await rig.listen_for(1)
    assert "HTTP 500" in str(desk.ended_by) and not isinstance(again.ended_by, NeedsUser)
    assert again.ended_by and not again.is_connected


async def test_a_bad_message_does_not_lose_its_batch(rig, autojump_clock):
    spoilt = b'{"from_user_id": "a", "item_list": [{"text_item": {"text": "\xff\\ud800"}}]}'
    rig.server.misbehave("getupdates", Answer(b'{"msgs": [7, null, {"from_user_id": {}}, %b]}' % spoilt))
    assert [one.text for one in (await rig.listen_for(1)).arrivals] == ["\ufffd\ufffd"]


@pytest.mark.parametrize("found_by", ["listen", "send"])
async def test_an_expired_login_asks_for_a_scan_and_is_not_used_again(rig, autojump_clock, found_by):
    to, before = await owner_of(rig), rig.channel.configuration
    rig.server.expire_login()
    first = (await rig.listen_for(1)).ended_by if found_by == "listen" else (await outcome(rig, to))[0]
    assert "expired" in first.text.en and "openbiliclaw channels wechat" in first.text.en
    assert "设置 → 聊天软件" in first.text.zh
    calls = len(rig.server.calls)
    refusal, left = await outcome(rig, to)
    assert refusal.hindrance is Hindrance.LOGIN_REQUIRED and not left
    assert isinstance((await rig.listen_for(1)).ended_by, NeedsUser)
    assert len(rig.server.calls) == calls and not rig.channel.login.is_logged_in
    await rig.log_in()
    assert rig.server.calls[calls].body == {"local_token_list": []}
    assert rig.channel.configuration != before and (await rig.listen_for(3)).is_connected


async def test_with_no_login_or_no_context_token_nothing_leaves(rig, autojump_clock):
    refusal, left = await outcome(rig, Recipient(OWNER))
    assert isinstance(refusal, Declined) and not left
    await rig.channel.login.log_out()
    refusal, left = await outcome(rig, Recipient(OWNER, "context"))
    assert refusal.hindrance is Hindrance.LOGIN_REQUIRED and not left
    ended_by = (await rig.listen_for(1)).ended_by
    assert isinstance(ended_by, NeedsUser) and "Settings, Chat apps" in ended_by.text.en
    assert not rig.server.calls_to("sendmessage") and not rig.server.calls_to("getupdates")


async def test_the_receipt_is_the_message_id_or_else_the_client_id(rig, autojump_clock):
    to = await owner_of(rig)
    receipt, left = await outcome(rig, to)
    (sent,) = rig.server.sent
    assert left and (sent.to, sent.text, sent.message_id) == (OWNER, "你好", receipt)
    rig.server.gives_receipts = False
    assert (await outcome(rig, to))[0] == sent.client_id == "openbiliclaw-letter-1"


async def test_plain_refusals_are_declined_and_all_else_is_unknown(rig, autojump_clock):
    to = await owner_of(rig)
    rig.server.refuses = True
    assert (await outcome(rig, to))[0].hindrance is Hindrance.RATE_LIMITED
    to = await owner_of(rig)
    rig.server.lose_next_answer()
    assert not isinstance((await outcome(rig, to))[0], Declined | str)
    for fault, hindrance in [
        ({"ret": 0, "errcode": -3, "errmsg": rig.server.token}, Hindrance.FAILED),
        (Answer(status=403), Hindrance.FAILED),
        (Answer(status=429), Hindrance.RATE_LIMITED),
        ("hang", None),
        (Answer("<html>"), None),
        ([], None),
        ({"ret": "soon"}, None),
        ({"ret": -2, "errcode": -14}, Hindrance.LOGIN_REQUIRED),
    ]:
        rig.server.misbehave("sendmessage", fault)
        with trio.fail_after(16):
            refusal, left = await outcome(rig, to)
        assert left and getattr(refusal, "hindrance", None) is hindrance
        assert rig.server.token not in repr(refusal.text)
    assert len(rig.server.sent) == 1


async def test_a_message_that_found_no_connection_is_declined(rig, autojump_clock):
    await rig.log_in(baseurl="https://absent.weixin.qq.com")
    refusal, left = await outcome(rig, Recipient(OWNER, "context"))
    assert left and refusal.hindrance is Hindrance.FAILED


async def test_nothing_is_sent_if_leaving_fails_and_nothing_is_ever_fetched(rig, autojump_clock):
    async def leaving():
        raise Refusal(rig.channel.label)

    to, quote = await owner_of(rig), Attachment(Enclosed.QUOTE, "7")
    calls = len(rig.server.calls)
    for refused in (
        rig.channel.send(to, "a", "1", leaving),
        rig.channel.read(quote),
        rig.channel.download(quote),
    ):
        with pytest.raises(Refusal):
            await refused
    assert len(rig.server.calls) == calls


async def test_it_works_over_a_real_socket(tmp_path):
    server, world = StandInWeChat(), real_world()

    async def polled(times):
        while len(server.calls_to("getupdates")) < times:  # noqa: ASYNC110
            await trio.sleep(0.01)

    with on_socket(server) as address, trio.fail_after(20):
        async with world.transport, wired(tmp_path, server, world) as rig:
            await rig.settings.change(("channels", "wechat", "base_url"), address)
            await rig.log_in()
            async with rig.listening() as desk:
                await polled(1)
                server.say("hello")
                await polled(2)
                receipt, _ = await outcome(rig, Recipient(OWNER, desk.arrivals[0].reply_token))
    assert [sent.message_id for sent in server.sent] == [receipt]
