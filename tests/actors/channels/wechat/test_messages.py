import json

from hypothesis import given, settings
from hypothesis import strategies as st

from actors.channels.wechat.messages import arrivals_in
from actors.sources.json_fields import Fields
from storage.inbox import Attachment
from storage.packing import pack
from storage.turns import Enclosed
from tests.standins.wechat import BOT, OWNER, text_item


def heard(*items, **fields):
    return arrivals_in(Fields({"msgs": [{"from_user_id": OWNER, "item_list": list(items), **fields}]}))


def test_only_typed_words_are_text():
    voice = {"type": 3, "voice_item": {"text": "spoken"}}
    (arrival,) = heard(text_item("one"), voice, {"text_item": {"text": "two"}}, message_id=2**64 - 1)
    assert (arrival.message_id, arrival.text) == ("18446744073709551615", "one\ntwo")
    assert arrival.attachments == (Attachment(Enclosed.VOICE, text="spoken"),)


def test_a_quote_is_its_words_or_else_its_id():
    def quote(**quoted):
        (arrival,) = heard(text_item("this", ref_msg=quoted))
        assert arrival.text == "this"
        return arrival.attachments[0]

    assert quote(title="ol…", message_item=text_item("older"), svr_id=1) == Attachment(
        Enclosed.QUOTE, "1", "older"
    )
    assert quote(title="a picture", message_item={"type": 2}).text == "a picture"
    assert quote(svr_id=2**64 - 1) == Attachment(Enclosed.QUOTE, handle="18446744073709551615")
    assert quote(svr_id=[]).problem


def test_media_is_not_understood_and_its_address_is_dropped():
    media = {"media": {"full_url": "https://cdn.example/signed", "aes_key": "signed"}}
    names = {2: "image_item", 3: "voice_item", 4: "file_item", 5: "video_item", 9: "new_item"}
    (arrival,) = heard(*({"type": number, name: media} for number, name in names.items()))
    assert [one.kind for one in arrival.attachments] == ["image", "voice", "file", "file", "file"]
    assert all("not understood: " in one.problem.en and not one.handle for one in arrival.attachments)
    assert "signed" not in repr(arrival)


def test_bots_and_nobody_are_skipped():
    said = text_item("a")
    assert (
        heard(said, message_type=2) == heard(said, from_user_id=BOT) == heard(said, from_user_id=None) == []
    )


def test_a_message_with_no_id_gets_one_that_repeats_only_with_it():
    def made_up(text, **fields):
        return heard(text_item(text), message_id=0, **fields)[0].message_id

    assert made_up("a", seq=1, context_token="x") == made_up("a", seq=1, context_token="y")
    others = [made_up("a", seq=1), made_up("a", seq=2), made_up("b", seq=1), made_up("a", context_token="x")]
    assert len({*others, made_up("a", context_token="y")}) == 5


WORDS = st.text("a 字\0\ud800", max_size=3)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 6) | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=3,
)


def shaped(**fields):
    """Each field is as expected, or absent, or any JSON."""
    return st.fixed_dictionaries(
        {}, optional={name: st.one_of(usual, JSON) for name, usual in fields.items()}
    )


CONTENT = {"type": st.integers(0, 6), "text_item": shaped(text=WORDS), "voice_item": shaped(text=WORDS)}
ITEM = shaped(**CONTENT, ref_msg=shaped(title=WORDS, svr_id=WORDS, message_item=shaped(**CONTENT)))
MESSAGE = st.builds(
    lambda items, fields: {"from_user_id": OWNER, "item_list": items, **fields},
    st.lists(ITEM | JSON, max_size=3) | JSON,
    shaped(
        message_id=st.integers(0, 2**64), from_user_id=WORDS, message_type=JSON, context_token=WORDS, seq=JSON
    ),
)


@settings(max_examples=150, derandomize=True)
@given(st.lists(MESSAGE, max_size=2), JSON)
def test_no_json_crashes_the_parser_or_costs_a_neighbour(messages, anything):
    good = {"message_id": 1, "from_user_id": OWNER, "item_list": [text_item("good")]}
    arrivals = arrivals_in(Fields(json.loads(json.dumps({"msgs": [anything, *messages, good]}))))
    assert arrivals[-1].text == "good" and arrivals_in(Fields({"msgs": anything})) == []
    for arrival in arrivals:
        assert arrival.message_id and arrival.sender and (arrival.text or arrival.attachments)
        # All of it can be stored.
        assert pack(arrival).encode()
