import pytest
import trio

from actors.channels.protocol import Recipient
from actors.channels.qq import channel, problems, sockets
from actors.channels.qq.link import MOST_CALLS
from actors.contracts.writing import Declined
from storage.inbox import Attachment
from storage.turns import Enclosed, Enclosure
from storage.wording import Cause, Refusal, Text
from tests.actors.channels.qq.desks import desk_for, until
from tests.standins.onebot import OWNER, StandInOneBot, segment


@pytest.fixture
def bridge():
    return StandInOneBot()


@pytest.fixture
async def desk(bridge):
    async with desk_for(bridge).listening() as desk:
        yield desk


async def attached(desk, bridge, part):
    desk.arrivals.clear()
    bridge.say([part])
    await until(lambda: desk.arrivals)
    return desk.arrivals[0].attachments[0]


async def refusal_of(call):
    with pytest.raises(Refusal) as caught:
        await call
    return caught.value


async def test_a_send_is_a_private_array_of_segments(autojump_clock, desk, bridge):
    receipt = await desk.send("hi")
    assert bridge.quotes[receipt][1] == "hi"
    assert bridge.calls[-1]["action"] == "send_private_msg"
    assert bridge.calls[-1]["params"] == {"user_id": OWNER, "message": [segment("text", text="hi")]}


async def test_unconnected_it_declines_before_leaving(autojump_clock, bridge):
    desk = desk_for(bridge)
    assert (type(await refusal_of(desk.send())), desk.departures) == (Declined, 0)


async def test_nothing_is_sent_if_leaving_fails(autojump_clock, desk, bridge):
    async def leaving():
        raise Refusal(Text.verbatim("withdrawn"))

    await refusal_of(desk.qq.send(Recipient(str(OWNER)), "hi", "letter", leaving))
    await trio.sleep(1)
    assert bridge.sent == []


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ({"status": "failed", "retcode": 1200, "message": "not a friend"}, Declined),
        ({"status": "failed", "retcode": 1200, "message": "Timeout: NTEvent sendMsg"}, Refusal),
        ({"status": "failed", "wording": "发送超时"}, Refusal),
        ({"status": "async", "retcode": 1}, Refusal),
        ({}, Refusal),
        (None, Refusal),
    ],
)
async def test_only_a_plain_failure_is_certain(autojump_clock, desk, bridge, answer, kind):
    bridge.answers["send_private_msg"] = answer
    assert (type(await refusal_of(desk.send())), desk.departures, desk.ending) == (kind, 1, None)


async def test_waiting_sends_are_bounded_and_a_drop_makes_them_unknown(autojump_clock, desk, bridge):
    kinds = []

    async def send():
        bridge.lose_next_answer()
        kinds.append(type(await refusal_of(desk.send())))

    async with trio.open_nursery() as nursery:
        for _ in range(MOST_CALLS + 1):
            nursery.start_soon(send)
        await trio.sleep(1)
        bridge.drop()
    assert kinds == [Declined] + [Refusal] * MOST_CALLS
    assert len(bridge.sent) == desk.departures == MOST_CALLS
    assert trio.current_time() < 3


async def test_a_quote_is_read_with_placeholders_for_media(autojump_clock, desk, bridge):
    quote = bridge.quote([segment("text", text="look"), bridge.image(b"x"), bridge.record(b"x")], "Ann")
    assert await desk.qq.read(await attached(desk, bridge, quote)) == [
        Enclosure(Enclosed.QUOTE, "look[picture][voice message]", "Ann")
    ]


@pytest.mark.parametrize("is_napcat", [True, False])
async def test_a_bundle_is_read_in_either_shape(autojump_clock, desk, bridge, is_napcat):
    bridge.is_napcat = is_napcat
    bundle = bridge.bundle(("Ann", "one"), ("Bo", [segment("face", id=14), bridge.bundle()]))
    assert await desk.qq.read(await attached(desk, bridge, bundle)) == [
        Enclosure(Enclosed.FORWARD, "one", "Ann"),
        Enclosure(Enclosed.FORWARD, "[sticker: 微笑][forwarded messages]", "Bo"),
    ]


async def test_what_the_bridge_has_lost_is_refused_in_our_own_words(autojump_clock, desk):
    assert (await refusal_of(desk.qq.read(Attachment(Enclosed.QUOTE, "7")))).text == problems.GONE


async def test_media_come_only_as_bytes(autojump_clock, desk, bridge):
    picture = await attached(desk, bridge, bridge.image(b"PNG"))
    voice = await attached(desk, bridge, bridge.record(b"RIFF"))
    assert (await desk.qq.download(picture), await desk.qq.download(voice)) == (b"PNG", b"RIFF")
    assert bridge.calls[-1]["params"]["out_format"] == "wav"
    bridge.gives_bytes = False
    assert "enableLocalFile2Url" in str(await refusal_of(desk.qq.download(picture)))


async def test_a_path_is_never_asked_for(autojump_clock, desk, bridge):
    await refusal_of(desk.qq.download(Attachment(Enclosed.IMAGE, "../a.png")))
    assert "get_image" not in [call["action"] for call in bridge.calls]


async def test_an_oversized_picture_fails_alone_until_it_outgrows_a_frame(
    autojump_clock, bridge, monkeypatch
):
    monkeypatch.setattr(channel, "MOST_MEDIA_BYTES", 10_000)
    monkeypatch.setattr(sockets, "MOST_FRAME_BYTES", 40_000)
    async with desk_for(bridge).listening() as desk:
        fitting, large, vast = [
            await attached(desk, bridge, bridge.image(bytes(n))) for n in (10_000, 10_001, 50_000)
        ]
        assert (await refusal_of(desk.qq.download(large))).cause is Cause.TOO_LARGE
        assert len(await desk.qq.download(fitting)) == 10_000
        await refusal_of(desk.qq.download(vast))
        await until(lambda: desk.ending)
        assert desk.ending.text == problems.DROPPED
