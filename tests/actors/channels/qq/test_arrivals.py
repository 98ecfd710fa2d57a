import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actors.channels.qq.arrivals import MOST_TEXT_CHARS, NO_HANDLE, TOO_LARGE, arrival_of, is_handle
from actors.channels.qq.enclosures import MOST_CHARS, MOST_DEPTH, MOST_ENTRIES, enclosures_of
from actors.channels.qq.segments import MOST_SEGMENTS
from actors.sources.json_fields import Fields
from storage.inbox import Attachment
from storage.turns import Enclosed
from tests.standins.onebot import BOT, LOCAL_PATH, OWNER, SIGNED_URL, segment

EVENT = {
    "post_type": "message",
    "message_type": "private",
    "self_id": BOT,
    "user_id": OWNER,
    "message_id": -5,
}


def heard(message, **changes):
    return arrival_of(Fields({**EVENT, "time": 100, "message": message, **changes}), "en")


def entry(message):
    return {"sender": {"nickname": "Ann"}, "message": message}


def test_both_forms_and_both_kinds_of_id_read_alike():
    parts = [
        segment("reply", id=-7),
        segment("text", text="[a], &#91; "),
        segment("at", qq=5, name="Bo,b"),
        segment("face", id=14),
        segment("image", file="A1.png", url=SIGNED_URL),
    ]
    codes = (
        "[CQ:reply,id=-7]&#91;a&#93;, &amp;#91; [CQ:at,qq=5,name=Bo&#44;b][CQ:face,id=14]"
        f"[CQ:image,file=A1.png,url={SIGNED_URL}]"
    )
    arrival = heard(parts)
    assert arrival == heard(codes, user_id=str(OWNER), message_id="-5")
    assert arrival.text == "[a], &#91; @Bo,b"
    assert arrival.attachments == (
        Attachment(Enclosed.QUOTE, "-7"),
        Attachment(Enclosed.FACE, text="微笑"),
        Attachment(Enclosed.IMAGE, "A1.png"),
    )


def test_a_reused_id_is_another_message():
    assert heard("a").message_id == heard("a").message_id != heard("a", time=101).message_id


@pytest.mark.parametrize(
    "changes",
    [{"user_id": BOT}, {"post_type": "message_sent"}, {"sub_type": "anonymous"}, {"message_id": None}],
)
def test_our_own_and_anonymous_messages_are_ignored(changes):
    assert heard("hi", **changes) is None


def test_a_group_message_must_mention_us():
    assert heard("hi", message_type="group") is heard("[CQ:at,qq=all] hi", message_type="group") is None
    arrival = heard(f"[CQ:at,qq={BOT}] ask [CQ:at,qq=5]", message_type="group")
    assert (arrival.text, arrival.is_in_group) == ("ask @5", True)


@pytest.mark.parametrize("file", [SIGNED_URL, LOCAL_PATH, "C:\\a.png", "file:a", "..", "base64://AAAA", None])
@pytest.mark.parametrize(("kind", "enclosed"), [("image", Enclosed.IMAGE), ("record", Enclosed.VOICE)])
def test_an_address_or_a_path_is_no_handle(kind, enclosed, file):
    arrival = heard([segment(kind, file=file, url=SIGNED_URL)])
    assert arrival.attachments == (Attachment(enclosed, problem=NO_HANDLE),)


def test_a_code_that_was_cut_short_is_not_the_senders_text():
    assert heard(f"see[CQ:image,url={SIGNED_URL}").text == "see"


def test_stickers_have_names_and_the_rest_have_problems():
    *stickers, large, video, file = heard(
        [
            segment("face", id=999, raw={"faceText": "/打call"}),
            segment("image", file="a.gif", sub_type=1, summary="[动画表情]"),
            segment("mface"),
            segment("image", file="a.png", file_size="99000000"),
            segment("video", file="a.mp4"),
            segment("file", file="a.pdf"),
            segment("markdown", content="unknown kinds are skipped"),
        ]
    ).attachments
    assert stickers == [Attachment(Enclosed.FACE, text=name) for name in ("打call", "动画表情", "sticker")]
    assert large == Attachment(Enclosed.IMAGE, problem=TOO_LARGE)
    assert all("not understood" in one.problem.en and not one.handle for one in (video, file))


@pytest.mark.parametrize(
    ("view", "links"),
    [
        ({"qqdocurl": "https://b23.example/a", "url": "m.q.example/x"}, ("https://b23.example/a",)),
        ({"jumpUrl": "http://news.example/a", "musicUrl": SIGNED_URL}, ("http://news.example/a",)),
        ({"jumpUrl": "mqqapi://open"}, ()),
    ],
)
def test_a_card_gives_only_its_page(view, links):
    card = {"prompt": "I love this", "meta": {"any": {"title": "I love this", "preview": SIGNED_URL, **view}}}
    arrival = heard([segment("json", data=json.dumps(card))])
    assert (arrival.text, arrival.shared_links, len(arrival.attachments)) == ("", links, 1 - len(links))
    assert "signed" not in repr(arrival)


def test_an_inline_bundle_is_read_at_once_to_a_bounded_depth():
    message = "bottom"
    for _ in range(MOST_DEPTH + 1):
        message = [segment("forward", id="1", content=[entry(message)])]
    arrival = heard(message)
    lines = ["Ann: [forwarded messages]"] * MOST_DEPTH
    assert (arrival.text, arrival.attachments) == ("", (Attachment(Enclosed.FORWARD, text="\n".join(lines)),))


@pytest.mark.parametrize(("words", "kept"), [("a", MOST_ENTRIES), ("a" * 3000, MOST_CHARS)])
def test_a_long_bundle_is_cut_and_says_so(words, kept):
    *entries, last = enclosures_of(Enclosed.FORWARD, [Fields(entry(words))] * 500, "en")
    assert (sum(len(one.text) for one in entries), last.text) == (kept, "[the rest is left out]")


def test_segments_and_text_are_bounded():
    arrival = heard("a" * 99_999 + "[CQ:face,id=1]" * 999)
    assert (len(arrival.text), len(arrival.attachments)) == (MOST_TEXT_CHARS, MOST_SEGMENTS - 1)


KINDS = ["text", "at", "face", "image", "record", "reply", "forward", "node", "json", "share", "video"]
KEYS = ["text", "id", "qq", "name", "file", "url", "data", "meta", "content", "message", "sender", "jumpUrl"]
scraps = st.sampled_from(["[CQ:", "]", "[", ",", "=", "&#91;", "\ud83d", "http://[", "/", "{", *KINDS, *KEYS])
strings = st.lists(scraps | st.text(max_size=3), max_size=10).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | strings,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=6,
)
segments = st.fixed_dictionaries(
    {"type": st.sampled_from(KINDS), "data": st.dictionaries(st.sampled_from(KEYS), values, max_size=4)}
)


@settings(max_examples=100)
@given(
    strings | values | st.lists(segments, max_size=4),
    st.dictionaries(st.sampled_from([*EVENT]), values, max_size=1),
)
def test_whatever_comes_can_be_stored(message, changes):
    words = [one.text + one.author for one in enclosures_of(Enclosed.QUOTE, [Fields(entry(message))], "zh")]
    if arrival := heard(message, **changes):
        assert all(is_handle(one.kind, one.handle) for one in arrival.attachments if one.handle)
        words += [arrival.text, *arrival.shared_links, *(one.text for one in arrival.attachments)]
    assert not any("\ud800" <= character <= "\udfff" for character in "".join(words))
