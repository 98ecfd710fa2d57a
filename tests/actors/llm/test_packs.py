import subprocess
import sys

import bpe_openai
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.llm.calls import Fault, Message, ModelFailure, ToolCall
from actors.llm.packs import Prompt, Section, estimate_tokens, fit

RULES = Section("instructions", "Judge each title.\nBe brief.", stable=True)


def lines(name, count):
    return "\n".join(f"{name}第{number}行" for number in range(count))


def fitted(prompt, window_tokens):
    return fit(prompt, window_tokens, vision=False, scrubbed=True)


@given(
    st.lists(st.tuples(st.integers(0, 150), st.integers(0, 900), st.booleans()), max_size=4),
    st.integers(200, 2000),
    st.integers(0, 30),
)
def test_a_prompt_fits_with_its_reply_and_every_lost_line_is_recorded(shapes, window_tokens, turns):
    sections = [
        Section(f"s{at}", lines(f"s{at}", count), budget, stable)
        for at, (count, budget, stable) in enumerate(shapes)
    ]
    history = [Message("user", "今天看什么？"), Message("assistant", "看咖啡。")] * turns
    pack = fitted(
        Prompt([RULES, *sections, Section("question", "Which?")], 100, history=history), window_tokens
    )

    said = [pack.request.system, *(message.text for message in pack.request.messages)]
    assert estimate_tokens("".join(said)) <= pack.input_tokens <= window_tokens - 100
    assert said[0].startswith(RULES.text)
    assert said[-1].endswith("Which?")
    assert pack.request.messages[0].role == "user"
    for section in sections:
        lost = sum(trim.count for trim in pack.trims if trim.name == section.name)
        sent = [
            line for line in said[0 if section.stable else -1].splitlines() if line.startswith(section.name)
        ]
        assert sent == section.text.splitlines()[: len(sent)]
        assert len(sent) + lost == len(section.text.splitlines())
        assert estimate_tokens("\n".join(sent)) <= section.budget_tokens
    assert len(said) - 2 + sum(trim.count for trim in pack.trims if trim.name == "history") == len(history)


def test_what_changes_gives_way_before_what_is_cached():
    prompt = Prompt(
        [Section("recent", lines("r", 200), 500), Section("taste", lines("t", 20), 500, stable=True)], 50
    )
    pack = fitted(prompt, 400)
    assert pack.request.system == lines("t", 20)
    assert [(trim.name, trim.why) for trim in pack.trims] == [("recent", "budget"), ("recent", "window")]


def test_instructions_are_refused_rather_than_trimmed():
    with pytest.raises(ModelFailure, match="context_tokens") as raised:
        fitted(Prompt([Section("instructions", lines("i", 200))], 100), 1024)
    assert raised.value.fault is Fault.TOO_LONG


def test_the_last_turn_is_kept_whole_and_scrubbed_when_it_is_the_question():
    call = ToolCall("1", "search", '{"q":"me@mail.example"}')
    turn = [
        Message("user", "13912345678"),
        Message("assistant", "", tool_calls=(call,)),
        Message("tool", "10.0.0.7"),
    ]
    pack = fitted(Prompt([RULES], 50, history=[Message("user", "旧" * 500), *turn]), 300)
    asked, calling, result = pack.request.messages
    assert (asked.text, calling.tool_calls[0].arguments, result.text) == (
        "[phone]",
        '{"q":"[email]"}',
        "[ip]",
    )


@pytest.mark.parametrize(
    "text",
    [
        "1|【手冲咖啡入门】从选豆到注水，一次讲清楚|咖啡小站|美食\n2|为什么我不喜欢早起？|日常",
        "Score each title for this person, and say why in a few words.",
        '{"items":[{"id":1,"score":7},{"id":2,"score":10}]}',
        "BV1GJ411x7h7 2026-12-25 1,234,567 views 🎉",
    ],
)
def test_the_estimate_errs_a_little_high(text):
    real = len(bpe_openai.get_encoding("o200k_base").encode(text))
    assert real <= estimate_tokens(text) <= 1.75 * real


def test_importing_models_loads_no_sdk_and_no_tokenizer():
    probe = "import sys, actors.llm.models; print({'anthropic', 'httpx2', 'tokenizers'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"
