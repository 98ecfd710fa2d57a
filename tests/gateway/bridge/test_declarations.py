"""What is made from the declarations: schemas, flags, SKILL.md, and the commands that need no home."""

import inspect
import json
import os
import subprocess
import sys
from dataclasses import MISSING, fields
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.bridge import envelope, flags, negotiation, skill_pack
from gateway.bridge.reading import arguments_of
from gateway.bridge.skills import BY_NAME, SKILLS
from gateway.operations.operation import Effect
from openbiliclaw.integrations import openclaw
from storage.wording import Refusal
from tests.gateway.bridge import protocol
from tests.gateway.bridge.test_contract import REQUESTS
from tests.running import COMMAND, run

MODULE = [sys.executable, "-m", negotiation.CLI_MODULE]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5), st.lists, max_leaves=3
)


def read(name, **payload):
    return arguments_of(BY_NAME[f"openbiliclaw_{name}"], payload)


def test_the_descriptors_are_the_protocols():
    described = negotiation.descriptors()["skills"]
    assert [one["name"] for one in described] == protocol.NAMES
    for one, (command, inputs, _) in zip(described, protocol.SKILLS.values(), strict=True):
        schema = one["input_schema"]
        jsonschema.Draft202012Validator.check_schema(schema)
        stated = (
            name
            + "*" * (name in schema.get("required", ()))
            + (f"={it['default']}" if "default" in it else "")
            for name, it in schema["properties"].items()
        )
        assert (BY_NAME[one["name"]].command, " ".join(stated)) == (command, inputs)


def test_pythons_signatures_have_the_declared_names_and_defaults():
    for name, skill in zip(protocol.SKILLS, SKILLS, strict=True):
        if name in REQUESTS:
            taken = {
                one.name: None if one.default is MISSING else one.default for one in fields(REQUESTS[name])
            }
        else:
            method = getattr(openclaw.OpenClawAdapter, f"get_{name}" if name.startswith("next_") else name)
            _, *parameters = inspect.signature(method).parameters.values()
            taken = {one.name: None if one.default is one.empty else one.default for one in parameters}
        declared = {one.name: one.default for one in skill.inputs if one.name != "skip_refresh"}
        assert {name: default or None for name, default in taken.items()} == declared


def test_a_skills_effect_is_the_gravest_of_its_operations():
    reading = "get-profile capabilities get-delight runtime-status activity-feed platform-availability"
    reading += " chat-history profile-edit-state list-saved"
    assert [skill.command for skill in SKILLS if skill.effect is Effect.READS] == reading.split()
    assert [skill.command for skill in SKILLS if skill.effect is Effect.DELETES] == ["remove-saved"]


def test_the_shipped_skill_pack_is_the_generated_one():
    shipped = negotiation.SKILL_PACK.read_text(encoding="utf-8")
    assert shipped == skill_pack.text(), "run `python -m gateway.bridge.skill_pack`"
    assert all(name in shipped for name in protocol.NAMES)


def test_input_is_read_loosely():
    loose = read("recommend", limit=" 7 ", refresh_if_needed="Yes", excluded_item_ids=[" a ", "", 3], other=1)
    assert (loose["limit"], loose["refresh_if_needed"], loose["excluded_item_ids"]) == (7, True, ["a", "3"])
    answers = ("true", "1", 1, "on", "false", "0", "no", "", None, ["true"])
    consents = [read("sync_saved", list_kind="favorite", allow_state_changing=one) for one in answers]
    assert [one["allow_state_changing"] for one in consents] == [True] * 4 + [False] * 6
    assert read("get_activity_feed", limit=100)["limit"] == 50


@pytest.mark.parametrize(
    ("name", "payload", "cause"),
    [
        ("recommend", {"limit": 0}, "limit must be from 1 to 50"),
        ("recommend", {"limit": 51}, "limit must be from 1 to 50"),
        ("recommend", {"limit": 1.5}, "limit must be a whole number"),
        ("get_activity_feed", {"limit": 101}, "limit must be from"),
        ("list_saved", {"list_kind": "both"}, "one of favorite, watch_later"),
        ("chat", {"message": " \n"}, "message is required"),
        ("edit_profile", {"target": "likes", "op": "set", "weight": "nan"}, "weight must be from 0 to 1"),
        ("submit_feedback", {"recommendation_id": 0}, "at least 1"),
        ("respond_delight", {"response": "like", "request_id": "x" * 401}, "at most 400 characters"),
    ],
)
def test_bad_input_is_named(name, payload, cause):
    with pytest.raises(Refusal, match=cause):
        read(name, **payload)


@given(st.sampled_from([skill for skill in SKILLS if skill.inputs]), st.data())
def test_whatever_is_read_fits_the_schema(skill, data):
    likely = {one.name: st.sampled_from(one.choices or ("1",)) | JSON for one in skill.inputs}
    try:
        arguments = arguments_of(skill, data.draw(st.fixed_dictionaries(likely)))
    except Refusal:
        return
    jsonschema.validate({name: it for name, it in arguments.items() if it is not None}, skill.input_schema)


@given(st.text() | st.sampled_from(["--", "-h", "--help", "-5", "--mess", "a\u2028b", "@file"]))
def test_any_message_gets_through_the_flags_and_back_on_one_line(message):
    _, parsed = flags.parse(["chat", "--message", message, "--session", "s"], "en", offers_help=True)
    assert (parsed["message"].strip(), parsed["session"]) == (message.strip(), "s")
    [line] = envelope.line_of(envelope.success(parsed)).splitlines()
    assert json.loads(line)["data"] == parsed


@pytest.mark.parametrize(
    "words",
    [
        "",
        "nothing",
        "submit-feedback --recommendation-id 1 --feedback-type like",
        "list-saved --list-kind both",
        "recommend --limit many",
        "recommend --refresh-if-needed --skip-refresh",
        "chat --message --session s",
    ],
)
def test_wrong_usage_exits_with_2_and_prints_no_json(tmp_path, words):
    ended = run(tmp_path, "bridge", *words.split())
    assert (ended.returncode, ended.stdout, ended.stderr[:26]) == (2, "", "usage: openbiliclaw bridge")


@pytest.mark.parametrize("program", [[*COMMAND, "bridge"], MODULE])
def test_negotiation_needs_no_home_and_loads_nothing_heavy(tmp_path, program):
    answers, variables = {}, {"OPENBILICLAW_HOME": str(tmp_path / "home"), "PYTHONPROFILEIMPORTTIME": "1"}
    for command in ("capabilities", "doctor", "emit-skill-descriptors"):
        ended = subprocess.run(
            [*program, command], capture_output=True, encoding="utf-8", env=os.environ | variables
        )
        loaded = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
        assert "gateway.bridge.skills" in loaded
        assert not loaded & {"typer", "attrs", "trio", "asyncio", "httpx", "actors", "gateway.operations"}
        answers[command] = json.loads(ended.stdout)["data"]
    common = {
        "protocol_version": "agent-bridge/v2",
        "host_names": ["openclaw", "hermes", "workbuddy"],
        "skill_names": protocol.NAMES,
    }
    assert answers["capabilities"].pop("adapter_version") and answers["capabilities"] == common
    pack = Path(answers["doctor"].pop("skill_pack_path"))
    assert pack.is_file() and pack.parts[-3:] == ("skills", "openbiliclaw-adapter", "SKILL.md")
    assert answers["doctor"] == common | {
        "skill_pack_exists": True,
        "skill_count": 24,
        "cli_module": MODULE[-1],
    }
    assert len(answers["emit-skill-descriptors"]["skills"]) == 24 and not (tmp_path / "home").exists()


def test_the_other_spelling_of_home_reaches_the_same_commands(tmp_path):
    words = [f"--home={tmp_path}", "bridge", "list-saved", "--list-kind", "favorite", "--limit", "0"]
    ended = subprocess.run([*COMMAND, *words], capture_output=True)
    assert (ended.returncode, json.loads(ended.stdout)["error_type"]) == (1, "validation_error")
