"""Both wires against a real llama.cpp server. Opt in as tests/real_model.py says."""

import json
from contextlib import aclosing

import pytest
from attrs import evolve

from actors.contracts.world import real_world
from actors.llm.calls import Fault, Image, Message
from actors.llm.providers import provider_for
from storage.settings import InstanceSettings
from tests.actors.llm.providers.asking import SCHEMA, Ear, ask, failure, request, step_down, streamed_or_not
from tests.real_model import real_model

WINDOW = 512
QUESTION = request("What is the capital of France?", "You answer in one sentence.", 30, temperature=0)
both_wires = pytest.mark.parametrize("wire", ["llama.cpp", "anthropic"])


@pytest.fixture(scope="module")
def url():
    with real_model(window=WINDOW) as url:
        yield url


@pytest.fixture
async def model(url):
    world = real_world()
    async with aclosing(world.transport):
        yield lambda wire, address=url: provider_for(InstanceSettings(wire, address, model="any"), "", world)


@both_wires
async def test_a_reply_is_the_same_whole_and_streamed_and_its_prompt_is_cached(model, wire):
    ear = Ear()
    whole = await ask(model(wire), QUESTION)
    streamed = await model(wire).complete(QUESTION, frozenset(), ear)
    assert "Paris" in whole.text
    assert whole.text == streamed.text == "".join(ear) and len(ear) > 1
    assert (
        whole.usage.total
        == streamed.usage.total
        > streamed.usage.input_tokens
        > streamed.usage.cached_tokens
        > 0
    )


@both_wires
@streamed_or_not
async def test_the_cap_cuts_a_reply_off(model, wire, streamed):
    reply = await ask(model(wire), evolve(QUESTION, reply_tokens=3), streamed=streamed)
    assert (reply.cut_off, reply.usage.output_tokens) == (True, 3)


@pytest.mark.parametrize("wire", ["llama.cpp", "openai"])
@streamed_or_not
async def test_a_schema_is_kept_to(model, wire, streamed):
    reply = await ask(model(wire), request("Classify: how to bake bread", schema=SCHEMA), streamed=streamed)
    assert json.loads(reply.text)["kind"] in ("cooking", "music")


@both_wires
@streamed_or_not
async def test_a_prompt_beyond_the_window_is_too_long(model, wire, streamed):
    asked = request("word " * WINDOW, schema=SCHEMA)
    assert (await failure(model(wire), asked, streamed=streamed)).fault is Fault.TOO_LONG


@both_wires
async def test_a_model_that_cannot_see_is_asked_without_the_image(model, wire):
    message = Message("user", QUESTION.messages[0].text, (Image("image/png", b"pixels"),))
    reply, avoided = await step_down(model(wire), evolve(QUESTION, messages=(message,)))
    assert avoided == ["images"] and "Paris" in reply.text


@both_wires
async def test_its_model_is_listed_and_a_wrong_path_is_a_wrong_address(model, wire, url):
    (name,) = await model(wire, url.removesuffix("/v1")).list_models()
    assert "SmolLM2" in name
    assert (await failure(model(wire, f"{url}/wrong"))).fault is Fault.ADDRESS
