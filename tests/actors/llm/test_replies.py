import json
from typing import Literal

import pytest
from attrs import field, frozen
from hypothesis import given
from hypothesis import strategies as st

from actors.llm.calls import Job
from actors.llm.replies import find_items, find_one, items_schema, schema_of, sketch


@frozen
class Verdict:
    score: int = field(metadata={"minimum": 0, "maximum": 10})
    why: str = field(metadata={"maxLength": 8})


@frozen
class Portrait:
    mood: Literal["calm", "busy"]
    sure: bool
    tags: tuple[str, ...] = field(metadata={"maxItems": 2})
    verdicts: list[Verdict]


ONE, TWO = '{"id":1,"score":7,"why":"好 {看}"}', '{"id": 2, "score": 0, "why": "no"}'
BOTH = {1: Verdict(7, "好 {看}"), 2: Verdict(0, "no")}
WHOLE = f'{{"items":[{ONE},{TWO}]}}'
DRAFT = '{"id":1,"score":1,"why":"draft"}'


@pytest.mark.parametrize(
    "reply",
    [
        WHOLE,
        f"Sure {{of course}}!\n```json\n{WHOLE}\n```\nDone.",
        f"[{ONE},{TWO},]",
        f"{ONE}\n{TWO}",
        f'{{"result":{{"data":{WHOLE}}}}}',
        f"<think>{DRAFT}</think>{WHOLE}",
        f"{DRAFT}</think>{WHOLE}",
        json.dumps(items_schema(Verdict)) + sketch(items_schema(Verdict)) + WHOLE,
        f'{{"items":[{ONE},{TWO},{DRAFT},{{"id":9,"score":1,"why":""}},{{"id":3,"score":1',
        WHOLE.replace('"id":1', '"id":"1"').replace(":7", ':7.0,"more":null'),
    ],
)
def test_items_are_found_however_they_are_wrapped(reply):
    assert find_items(reply, Verdict, range(1, 4)) == BOTH


@pytest.mark.parametrize(
    "bad",
    [
        *(
            f'"score":{score},"why":"a"'
            for score in ("11", "-1", "7.5", "true", "null", "NaN", '"high"', "9" * 400)
        ),
        *(f'"score":7,"why":{why}' for why in ("null", "5", '["a"]', '"far too long"', r'"\ud83d"')),
        '"score":7',
    ],
)
def test_a_bad_item_is_dropped_and_the_good_one_kept(bad):
    assert find_items(f'[{{"id":1,{bad}}},{TWO}]', Verdict, range(1, 3)) == {2: BOTH[2]}


@pytest.mark.parametrize(
    "reply", ["", f"<think>{WHOLE}", '{"a":' * 50_000, '{"id":[1]}', '{"id":' + "1" * 5000 + "}"], ids=len
)
def test_a_reply_with_no_answer_gives_nothing(reply):
    assert find_items(reply, Verdict, range(1, 3)) == {}


def test_a_long_reply_is_allowed_fewer_false_starts():
    stumbling = '{"oops ' * 50 + WHOLE
    assert find_items(stumbling, Verdict, range(1, 3)) == BOTH
    assert find_items(stumbling + " " * 64_000, Verdict, range(1, 3)) == {}


@given(st.integers(0, len(WHOLE)))
def test_a_reply_cut_anywhere_gives_exactly_its_whole_items(length):
    cut = WHOLE[:length]
    assert find_items(cut, Verdict, range(1, 3)) == {
        n: BOTH[n] for n, item in [(1, ONE), (2, TWO)] if item in cut
    }


def test_one_object_is_checked_all_the_way_down():
    good = {"mood": "calm", "sure": False, "tags": ["a"], "verdicts": [{"score": 1, "why": "b"}]}
    reply = f"Perhaps {json.dumps(good | {'mood': 'busy'})}. No: {json.dumps({'answer': good})}"
    assert find_one(reply, Portrait) == Portrait("calm", False, ("a",), [Verdict(1, "b")])
    for bad in ({"mood": "x"}, {"sure": "false"}, {"tags": "ab"}, {"tags": list("abc")}, {"verdicts": [7]}):
        assert find_one(json.dumps(good | bad), Portrait) is None
    assert find_one(json.dumps(good).replace('"score": 1', '"score": 11'), Portrait) is None
    assert find_one(json.dumps(schema_of(Portrait)), Portrait) is None


def test_an_enumeration_is_a_choice():
    @frozen
    class Assignment:
        job: Job

    assert schema_of(Assignment)["properties"]["job"]["enum"] == list(Job)
    assert find_one('{"job":"soul"} {"job":"cook"}', Assignment).job is Job.SOUL


def test_a_schema_carries_the_bounds_and_is_strict():
    assert schema_of(Verdict) == {
        "type": "object",
        "properties": {
            "score": {"type": "integer", "minimum": 0, "maximum": 10},
            "why": {"type": "string", "maxLength": 8},
        },
        "required": ["score", "why"],
        "additionalProperties": False,
    }
    assert sketch(schema_of(Portrait)) == (
        '{"mood":"calm" or "busy","sure":<boolean>,"tags":[<string>],'
        '"verdicts":[{"score":<integer 0-10>,"why":<string, max 8 chars>}]}'
    )
