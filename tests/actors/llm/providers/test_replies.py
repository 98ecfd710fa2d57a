"""What is sent, and what is made of a reply that succeeds."""

import json
import subprocess
import sys
from contextlib import aclosing

import httpx
import pytest
import trio
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from actors.contracts.world import real_world
from actors.llm.calls import Image, Message, ModelFailure, Tool, ToolCall, Usage
from actors.llm.providers import provider_for
from actors.llm.providers.presets import PRESETS
from storage.settings import PROVIDERS, InstanceSettings
from tests.actors.llm.providers.asking import (
    KEY,
    SCHEMA,
    Ear,
    ask,
    both_wires,
    provider,
    request,
    streamed_or_not,
)
from tests.standins.llm import Answer, Reply, StandInModel
from tests.standins.proxy import listening
from tests.virtual_time import run_virtually

SEARCH = Tool("search", "Finds videos.", {"type": "object", "properties": {"q": {"type": "string"}}})


@both_wires
@streamed_or_not
async def test_a_reply_comes_with_its_usage_and_a_repeated_system_text_is_cached(wire, streamed):
    server = StandInModel(lambda call: Reply(f"你好\u2028{call.prompt}", reasoning="Hmm."), key=KEY)
    model, system = provider(server, wire), "A long portrait. " * 40
    first = await ask(model, request("one", system), streamed=streamed)
    second = await ask(model, request("two", system), streamed=streamed)
    call = server.calls[1]
    assert (first.text, second.text, call.model, call.system) == (
        "你好\u2028one",
        "你好\u2028two",
        "small",
        system,
    )
    assert second.usage == Usage(call.input_tokens, call.cached_tokens, call.output_tokens)
    assert first.usage.cached_tokens == 0 < second.usage.cached_tokens


@both_wires
@streamed_or_not
async def test_a_reply_may_be_cut_off_and_have_no_usage(wire, streamed):
    server = StandInModel(lambda _: Reply("Half a", cut_off=True))
    server.sends_usage = False
    reply = await ask(provider(server, wire), streamed=streamed)
    assert (reply.text, reply.cut_off, reply.usage) == ("Half a", True, None)


@pytest.mark.parametrize(
    ("usage", "read"),
    [
        ({"prompt_tokens": 9, "completion_tokens": 2, "prompt_cache_hit_tokens": 4}, Usage(9, 4, 2)),
        ({"prompt_tokens": 9, "completion_tokens": 2, "cached_tokens": 4}, Usage(9, 4, 2)),
        ({"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": None}, Usage(9, 0, 2)),
        ({"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 40}, Usage(9, 0, 31)),
        ({"input_tokens": 9, "output_tokens": 2}, Usage(9, 0, 2)),
        ({"prompt_tokens": 0, "completion_tokens": 0}, None),
        ({"prompt_tokens": -5}, None),
    ],
)
async def test_usage_in_each_spelling(usage, read):
    server = StandInModel()
    server.misbehave(Answer({"choices": [{"message": {"content": "OK"}}], "usage": usage}))
    assert (await ask(provider(server))).usage == read


@both_wires
@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("Plain words, in pieces.", "Plain words, in pieces."),
        ("\n<think>Is it <b>?</think>\n\nYes, it is.", "Yes, it is."),
        ("<thin ice> ahead", "<thin ice> ahead"),
        ('{"title": "Why </think> leaks"}', '{"title": "Why </think> leaks"}'),
        ("Models write <think> and </think>.", "Models write <think> and </think>."),
    ],
)
async def test_a_listener_hears_the_answer_in_pieces_and_no_reasoning(wire, written, answer):
    model, ear = provider(StandInModel(lambda _: written), wire), Ear()
    assert (await model.complete(request(), frozenset(), ear)).text == answer == "".join(ear)
    assert len(ear) > 1
    assert (await ask(model)).text == answer


async def test_once_a_model_omits_the_opening_tag_its_streams_wait_for_the_closing_one():
    model, ear = provider(StandInModel(lambda _: "Let me see.</think>Yes, it is.")), Ear()
    assert (await ask(model)).text == "Yes, it is."
    await model.complete(request(), frozenset(), ear)
    assert "".join(ear) == "Yes, it is."


async def test_a_server_that_will_not_stream_is_still_heard():
    server, ear = StandInModel(), Ear()
    server.misbehave(Answer({"choices": [{"message": {"content": [{"type": "text", "text": "Hi \u00e9"}]}}]}))
    await provider(server).complete(request(), frozenset(), ear)
    assert ear == ["Hi é"]


@both_wires
async def test_a_listener_s_own_failure_is_not_blamed_on_the_model(wire):
    async def listener(_piece):
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        await provider(StandInModel(), wire).complete(request(), frozenset(), listener)


@both_wires
@streamed_or_not
async def test_tool_calls_come_back_whole(wire, streamed):
    server = StandInModel(lambda _: Reply(tool_calls=(("search", '{"q":"咖啡"}'), ("search", "{}"))))
    reply = await ask(provider(server, wire), request(tools=(SEARCH,)), streamed=streamed)
    assert [(call.id, call.name, json.loads(call.arguments)) for call in reply.tool_calls] == [
        ("call_0", "search", {"q": "咖啡"}),
        ("call_1", "search", {}),
    ]
    assert "Finds videos." in server.calls[0].text


async def test_tool_results_go_back_in_each_wire_s_shape():
    calls = (ToolCall("a", "search", '{"q": "tea"}'), ToolCall("b", "search", "{broken"))
    results = [Message("tool", f"found {call.id}", tool_call_id=call.id) for call in calls]
    asked = evolve(
        request(), messages=(Message("user", "Find"), Message("assistant", "", (), calls), *results)
    )
    server = StandInModel()
    await ask(provider(server), asked)
    await ask(provider(server, "anthropic"), asked)
    chat, messages = (call.body["messages"] for call in server.calls)
    assert chat[2]["tool_calls"][0]["function"] == {"name": "search", "arguments": '{"q": "tea"}'}
    assert [message["tool_call_id"] for message in chat[3:]] == ["a", "b"]
    assert [block["input"] for block in messages[1]["content"]] == [{"q": "tea"}, {}]
    assert [block["tool_use_id"] for block in messages[2]["content"]] == ["a", "b"]


@both_wires
async def test_an_image_and_half_an_emoji_are_sent(wire):
    server = StandInModel()
    message = Message("user", "Look \ud83d", (Image("image/png", b"pixels"),))
    await ask(provider(server, wire), evolve(request(), messages=(message,)))
    (image,) = server.calls[0].images
    assert "image/png" in str(image) and "cGl4ZWxz" in str(image)
    assert server.calls[0].prompt == "Look \ufffd"


async def test_half_an_emoji_in_a_tool_calls_id_or_name_is_replaced():
    server, call = StandInModel(), {"id": "c\ud83d", "function": {"name": "find\ud83d"}}
    server.misbehave(Answer(json.dumps({"choices": [{"message": {"tool_calls": [call]}}]})))
    assert (await ask(provider(server), request())).tool_calls == (ToolCall("c\ufffd", "find\ufffd", "{}"),)


@pytest.mark.parametrize(
    ("wire", "written", "prefix"),
    [
        ("openai", "", "/v1"),
        ("openai", "/v1/", "/v1"),
        ("openai", "/v1/chat/completions", "/v1"),
        ("openai", "/api/v4", "/api/v4"),
        ("openai", "/api/v4/chat/completions/ ", "/api/v4"),
        ("openai", "/chat/completions", ""),
        ("openai", "/openai/v1?api-version=1", "/openai/v1"),
        ("anthropic", "", "/v1"),
        ("anthropic", "/v1/messages", "/v1"),
        ("anthropic", "/anthropic/", "/anthropic/v1"),
    ],
)
async def test_every_spelling_of_an_address_reaches_the_same_place(wire, written, prefix):
    model = provider(StandInModel(prefix=prefix), wire, f"http://llm.example{written}")
    assert (await ask(model)).text == "OK"
    assert await model.list_models() == ["large", "small"]


@pytest.mark.parametrize(
    ("name", "form", "fields"),
    [
        ("openai", "json_schema", {"max_completion_tokens": 50, "reasoning_effort": "none"}),
        ("anthropic", "json_schema", {"max_tokens": 50}),
        ("deepseek", "json_object", {"max_tokens": 50, "thinking": {"type": "disabled"}}),
        ("gemini", "json_schema", {"max_tokens": 50, "reasoning_effort": "none"}),
        ("openrouter", "json_schema", {"max_tokens": 50, "reasoning": {"enabled": False}}),
        ("moonshot", "json_object", {"max_tokens": 50, "thinking": {"type": "disabled"}}),
        ("ollama", "json_schema", {"max_tokens": 50, "reasoning_effort": "none"}),
        ("llama.cpp", "json_schema", {"max_tokens": 50, "chat_template_kwargs": {"enable_thinking": False}}),
    ],
)
async def test_a_preset_needs_only_its_name(name, form, fields):
    url = httpx.URL(PRESETS[name].base_url)
    server = StandInModel(prefix=url.path)
    await ask(provider(server, name, "", host=url.host), request(schema=SCHEMA))
    (call,) = server.calls
    assert call.format == form
    assert fields.items() <= call.body.items()
    assert tuple(PRESETS) == PROVIDERS


async def test_a_compatible_server_gets_a_plain_request_unless_its_address_is_known():
    server = StandInModel()
    await ask(provider(server, key=""))
    await ask(provider(server, "openai", "https://api.deepseek.com", host="api.deepseek.com"))
    plain, known = server.calls
    assert set(plain.body) == {"model", "stream", "max_tokens", "messages"}
    assert "authorization" not in plain.headers
    assert "thinking" in known.body
    assert provider(server, "openai", "http://localhost:11434").context_tokens == 4096
    assert provider(server, "ollama", "", context_tokens=9000).context_tokens == 9000


@both_wires
async def test_a_cancelled_stream_hangs_up(wire):
    hung_up, world = trio.Event(), real_world()
    delta = {
        "index": 0,
        "delta": {"type": "text_delta", "text": "Hi"},
        "choices": [{"delta": {"content": "Hi"}}],
    }

    async def endless(client):
        await client.receive_some()
        head = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"
        await client.send_all(f"{head}event: content_block_delta\ndata: {json.dumps(delta)}\n\n".encode())
        async for _ in client:
            pass
        hung_up.set()

    async def listener(_piece):
        call.cancel()
        await trio.lowlevel.checkpoint()

    async with aclosing(world.transport), listening(endless) as address:
        model = provider_for(InstanceSettings(wire, f"http://{address}"), "", world)
        with trio.CancelScope() as call:
            await model.complete(request(), frozenset(), listener)
        with trio.fail_after(10):
            await hung_up.wait()
    assert call.cancelled_caught


async def test_a_key_in_the_environment_is_never_sent(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "another-program-s")
    server = StandInModel()
    await ask(provider(server, "anthropic", key=""))
    assert "another-program-s" not in str(server.calls[0].headers)


def test_the_sdk_is_not_loaded_until_it_is_used():
    program = (
        "import sys, actors.tree, actors.llm.providers; print({'anthropic', 'httpx2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


_NAMES = (
    "choices message delta content tool_calls function arguments usage prompt_tokens input_tokens error code "
    "type text index id name detail data content_block content_block_delta message_start message_delta tool_use"
)
_WORDS = st.sampled_from(_NAMES.split())
_JSON = st.recursive(
    st.none() | st.integers() | st.floats() | _WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_WORDS, inner, max_size=4),
    max_leaves=12,
)


@both_wires
@settings(max_examples=100)
@given(_JSON, st.sampled_from([200, 200, 400]), st.booleans(), st.booleans())
def test_whatever_a_server_sends_is_a_completion_or_a_model_failure(wire, data, status, as_events, streamed):
    async def outcome():
        server = StandInModel()
        events = f"event: message_delta\ndata: {json.dumps(data)}\n\n"
        kind = "text/event-stream" if as_events else "application/json"
        server.misbehave(Answer(events if as_events else json.dumps(data), status, {"content-type": kind}))
        try:
            reply = await ask(provider(server, wire), streamed=streamed)
        except ModelFailure as failed:
            return failed.text.zh
        return reply.text or reply.tool_calls

    assert run_virtually(outcome)
