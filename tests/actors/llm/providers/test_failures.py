"""Each way that a request fails, and what the caller and the user are told."""

from email.utils import formatdate

import pytest
import trio
from attrs import evolve

from actors.llm.calls import Fault, Image, Message, ModelFailure
from actors.llm.providers.endpoint import DEADLINE_S, MAX_BYTES
from actors.llm.providers.options import reply_cap
from tests.actors.llm.providers.asking import (
    KEY,
    SCHEMA,
    ask,
    both_wires,
    failure,
    provider,
    request,
    step_down,
    streamed_or_not,
)
from tests.standins.llm import FAULTS, Answer, Reply, StandInModel, error
from tests.standins.network import EPOCH_S

PAGE = "<html><title>nginx</title></html>"
EVENTS = {"content-type": "text/event-stream"}


@pytest.fixture
def server():
    return StandInModel()


@both_wires
@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (error(401, "Incorrect API key"), Fault.KEY),
        (error(403, "Forbidden"), Fault.KEY),
        (Answer([{"error": {"code": 400, "message": "API key not valid."}}], 400), Fault.KEY),
        (error(402, "Insufficient Balance"), Fault.BALANCE),
        (FAULTS["no balance"], Fault.BALANCE),
        (error(429, "Suspended", type="exceeded_current_quota_error"), Fault.BALANCE),
        (error(400, "Your credit balance is too low"), Fault.BALANCE),
        (error(402, "Too much in flight", {"retry-after": "3"}), Fault.BUSY),
        (Answer([{"error": {"message": "You exceeded your current quota"}}], 429), Fault.BUSY),
        (error(429, "Request too large for tokens per min"), Fault.BUSY),
        (error(408, "Timeout"), Fault.BUSY),
        (error(500, "Oops"), Fault.BUSY),
        (error(529, "Overloaded"), Fault.BUSY),
        (Answer(PAGE, 502), Fault.BUSY),
        (FAULTS["error in 200"], Fault.BUSY),
        (Answer({"choices": [{"error": {"code": 402, "message": "No"}}]}), Fault.BALANCE),
        (error(404, "The model `small` does not exist"), Fault.MODEL),
        (error(400, "Model Not Exist"), Fault.MODEL),
        (Answer({"error": "model 'small' not found"}, 404), Fault.MODEL),
        (Answer("404 page not found", 404), Fault.ADDRESS),
        (Answer(PAGE, 403), Fault.ADDRESS),
        (Answer("", 301, {"location": "https://other.example/"}), Fault.ADDRESS),
        (Answer({"hello": "world"}), Fault.ADDRESS),
        (error(400, "Content Exists Risk"), Fault.CONTENT),
        (error(403, "Your input was flagged by moderation"), Fault.CONTENT),
        (error(400, "prompt is too long: 9000 tokens > 8192 maximum"), Fault.TOO_LONG),
        (Answer(PAGE, 413), Fault.TOO_LONG),
        (error(400, "No."), Fault.REQUEST),
        (Answer('{"choices": [{"mess'), Fault.UNREACHABLE),
        (Answer("Proxy Authentication Required", 407), Fault.UNREACHABLE),
    ],
)
async def test_a_failure_is_classified_after_one_request(server, wire, answer, fault):
    server.misbehave(answer)
    failed = await failure(provider(server, wire))
    assert (failed.fault, len(server.calls)) == (fault, 1)
    assert "llm.example" in failed.text.zh and "llm.example" in failed.text.en


@both_wires
async def test_a_key_is_never_repeated_and_a_server_s_words_stay_text(server, wire):
    server.key = "another"
    assert "Check the key" in (await failure(provider(server, wire))).text.en
    server.misbehave(error(500, f"No {{site}} for {'x' * 170}{KEY}\n"))
    text = (await failure(provider(server, wire))).text.en
    assert "500 No {site} for" in text and KEY[:8] not in text


@both_wires
async def test_a_page_is_a_wrong_address_shown_without_its_secrets(server, wire):
    server.misbehave("page", times=None)
    model = provider(server, wire, "https://me:hunter2@llm.example/?k=hunter2")
    failed = await failure(model)
    route = "chat/completions" if wire == "openai" else "messages"
    assert failed.fault is Fault.ADDRESS
    assert f"https://llm.example/v1/{route} is not" in failed.text.en
    with pytest.raises(ModelFailure, match="/v1/models is not"):
        await model.list_models()


@both_wires
@pytest.mark.parametrize("url", ["http://", "http://[::1", "http://llm.example:99999", "http://xn--/"])
async def test_an_invalid_address_is_for_the_user_to_mend(server, wire, url):
    assert (await failure(provider(server, wire, url))).fault is Fault.ADDRESS


@pytest.mark.parametrize("key", ["", "密钥"])
async def test_a_missing_or_mistyped_key_sends_nothing(server, key):
    failed = await failure(provider(server, "deepseek", "", key=key, host="api.deepseek.com"))
    assert (failed.fault, server.calls) == (Fault.KEY, [])


@both_wires
async def test_a_server_that_is_down_has_a_remedy_that_suits_where_it_is(server, wire):
    local = await failure(provider(server, wire, "http://127.0.0.1:1"))
    remote = await failure(provider(server, wire, "https://down.example"))
    assert local.fault is remote.fault is Fault.UNREACHABLE
    assert "is running" in local.text.en and "your network" in remote.text.en


@pytest.mark.parametrize(
    ("headers", "wait_s"),
    [
        ({}, None),
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": "9", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": formatdate(EPOCH_S + 30, usegmt=True)}, 30),
        ({"retry-after": "-4"}, 0),
        ({"retry-after": "inf"}, 3600),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "soon"}, None),
    ],
)
async def test_how_long_to_wait(server, headers, wait_s, autojump_clock):
    server.misbehave(error(429, "Slow down", headers))
    assert (await failure(provider(server))).retry_after_s == wait_s


@both_wires
@pytest.mark.parametrize("fault", ["hang", "blank lines"])
async def test_the_deadline_covers_the_whole_call(server, wire, fault, autojump_clock):
    server.misbehave(fault)
    assert (await failure(provider(server, wire))).fault is Fault.BUSY
    assert trio.current_time() == DEADLINE_S


async def test_a_reply_has_a_largest_size(server):
    server.answer = lambda _: "a" * MAX_BYTES
    assert (await failure(provider(server))).fault is Fault.UNUSABLE_REPLY


@pytest.mark.parametrize(
    ("wire", "events", "fault"),
    [
        ("openai", 'data: {"choices": [{"delta": {"content": "Half"}}]}\n\n', Fault.UNREACHABLE),
        ("openai", 'data: {"error": {"code": 429, "message": "Slow"}}\r\n\r\n', Fault.BUSY),
        ("openai", 'data: {"choices": [{"finish_reason": "content_filter"}]}\n\n', Fault.CONTENT),
        ("anthropic", 'event: ping\ndata: {"type": "ping"}\n\n', Fault.UNREACHABLE),
        ("anthropic", 'event: error\ndata: {"error": {"type": "overloaded_error"}}\n\n', Fault.BUSY),
        ("anthropic", "event: message_delta\ndata: {half\n\n", Fault.UNUSABLE_REPLY),
        pytest.param(
            "anthropic", f"event: message_delta\ndata: {'[' * 50_000}\n\n", Fault.UNUSABLE_REPLY, id="deep"
        ),
        pytest.param(
            "anthropic", f"event: message_delta\ndata: {'9' * 5000}\n\n", Fault.UNUSABLE_REPLY, id="digits"
        ),
    ],
)
async def test_a_stream_that_ends_badly_is_a_failure(server, wire, events, fault):
    server.misbehave(Answer(events, headers=EVENTS))
    assert (await failure(provider(server, wire), streamed=True)).fault is fault


@both_wires
async def test_a_risky_title_and_a_long_prompt_are_not_blamed_on_an_option(server, wire):
    server.risky_text, server.window = "title 37", 200
    model, options = provider(server, wire), {"schema": SCHEMA, "temperature": 0.2}
    assert (await failure(model, request("title 37", **options))).fault is Fault.CONTENT
    assert (await failure(model, request("title " * 200, **options))).fault is Fault.TOO_LONG
    assert (await ask(model, request("title 36", **options))).text == "OK"


@pytest.mark.parametrize(
    ("refuses", "avoided", "form"),
    [
        ({"json_schema"}, ["json_schema"], "json_object"),
        ({"response_format"}, ["json_schema", "json_object"], None),
        ({"temperature"}, ["temperature"], "json_schema"),
        ({"max_completion_tokens"}, ["max_completion_tokens"], "json_schema"),
        ({"reasoning_effort"}, ["reasoning_off", "reasoning_low"], "json_schema"),
        ({"stream_options"}, ["stream_options"], "json_schema"),
    ],
)
async def test_only_the_refused_option_is_stepped_down(server, refuses, avoided, form):
    server.refuses = refuses
    model = provider(server, "openai", "", host="api.openai.com")
    reply, stepped = await step_down(model, request(schema=SCHEMA, temperature=0.2), streamed=True)
    assert (reply.text, stepped, server.calls[-1].format) == ("OK", avoided, form)


async def test_the_cap_is_renamed_but_never_dropped(server):
    server.refuses = {"max_tokens"}
    await step_down(provider(server), request())
    assert server.calls[-1].body["max_completion_tokens"] == 50
    server.refuses.add("max_completion_tokens")
    assert (await failure(provider(server), avoided=["max_tokens"])).fault is Fault.REQUEST


async def test_anthropic_s_options_step_down_too(server):
    server.refuses = {"output_config", "temperature"}
    server.misbehave(error(400, "system.0.cache_control: Extra inputs are not permitted"))
    _, avoided = await step_down(provider(server, "anthropic"), request(schema=SCHEMA, temperature=0.2))
    assert avoided == ["cache_control", "json_schema", "temperature"]


@pytest.mark.parametrize(
    ("answer", "avoid"),
    [
        (Answer("", 422), "json_schema"),
        (error(500, "Failed to parse grammar"), "json_schema"),
        (error(400, "invalid temperature: only 1 is allowed for this model"), "temperature"),
        (error(404, "No endpoints found that support image input"), "images"),
        (
            Answer({"detail": [{"loc": ["temperature"], "msg": "No", "input": {"response_format": 1}}]}, 422),
            "temperature",
        ),
    ],
)
async def test_the_refused_option_is_found_in_a_server_s_own_words(server, answer, avoid):
    server.misbehave(answer)
    message = Message("user", "Look", (Image("image/png", b"pixels"),))
    asked = evolve(request(schema=SCHEMA, temperature=0.2), messages=(message,))
    assert (await step_down(provider(server), asked))[1] == [avoid]
    assert bool(server.calls[-1].images) is (avoid != "images")


@both_wires
@streamed_or_not
async def test_an_empty_reply_under_a_format_is_paid_for_once_and_then_asked_without(server, wire, streamed):
    server.empty_under_format = True
    model, asked = provider(server, wire), request(schema=SCHEMA)
    failed = await failure(model, asked, streamed=streamed)
    assert (failed.fault, failed.usage.input_tokens) == (Fault.OPTION, server.calls[0].input_tokens)
    assert (await ask(model, asked, avoided=[failed.avoid])).text == "OK"
    server.answer = lambda _: " \n"
    assert (await failure(model, asked, avoided=[failed.avoid])).fault is Fault.UNUSABLE_REPLY


@both_wires
async def test_a_model_that_must_reason_is_given_room_once(server, wire):
    server.answer = lambda _: Reply("<think>On and on", cut_off=True)
    with pytest.raises(ModelFailure, match="reasoning") as raised:
        await step_down(provider(server, wire), request(schema=SCHEMA))
    assert raised.value.fault is Fault.UNUSABLE_REPLY
    roomy = reply_cap(request(), frozenset({"tight_cap"}))
    assert [call.body["max_tokens"] for call in server.calls] == [50, roomy] and roomy > 1000


async def test_a_prompt_that_ollama_cut_in_silence_is_too_long():
    server = StandInModel(count=lambda text: min(len(text) // 4, 4096))
    model = provider(server, "ollama", context_tokens=32_000)
    assert (await ask(model, request("word " * 3000))).text == "OK"
    failed = await failure(model, request("word " * 3300))
    assert failed.fault is Fault.TOO_LONG and "OLLAMA_CONTEXT_LENGTH" in failed.text.en
    server.count = lambda _: 300
    assert (await failure(model, request("word " * 3000))).fault is Fault.TOO_LONG


async def test_a_missing_model_is_not_taken_for_the_option_in_its_name(server):
    server.misbehave(error(404, "Model small-thinking not found. Names are case-sensitive."))
    assert (await failure(provider(server, "moonshot"))).fault is Fault.MODEL
