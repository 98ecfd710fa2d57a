"""Every skill through every transport: real processes, a real daemon or none, and a stand-in Bilibili."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import asdict

import pytest
import trio
from attrs import evolve

from gateway.operations import table
from openbiliclaw.integrations import agent, openclaw
from tests.gateway.bridge.hosting import FAILED, INVALID, SETTINGS, UNTIL_A_DELIGHT_S, settle_in
from tests.gateway.bridge.protocol import NAMES, SKILLS, outcome_of, words_for
from tests.in_process import product
from tests.running import COMMAND, daemon
from tests.samples import videos
from tests.standins.bilibili_writes import WATCH_LATER, WritableBilibili, writable_hosts
from tests.standins.network import on_socket, virtual_world
from tests.virtual_time import run_virtually

ON_THE_SITE = videos(1, first=9000)
REQUESTS = {
    "submit_feedback": openclaw.FeedbackRequest,
    "respond_delight": openclaw.DelightFeedbackRequest,
    "chat": openclaw.ChatRequest,
    "respond_interest_probe": openclaw.InterestProbeFeedbackRequest,
    "respond_avoidance_probe": openclaw.AvoidanceProbeFeedbackRequest,
    "edit_profile": openclaw.ProfileEditRequest,
    "save_local": openclaw.SavedItemRequest,
    "remove_saved": openclaw.SavedRemoveRequest,
    "sync_saved": openclaw.SavedSyncRequest,
}


def by_process(command, **variables):
    def send(skill, given):
        # The output is UTF-8 whatever the system's own encoding is.
        environment = os.environ | {"PYTHONIOENCODING": "ascii", **variables}
        ended = subprocess.run(
            [*command, *words_for(skill, given)], capture_output=True, env=environment, timeout=120
        )
        [line] = ended.stdout.decode().splitlines()
        envelope = json.loads(line)
        assert (ended.returncode, line) == (
            0 if envelope["ok"] else 1,
            json.dumps(envelope, ensure_ascii=False),
        )
        return envelope

    return send


def by_command(home, _):
    return by_process([*COMMAND, "--home", str(home), "bridge"])


def by_module(home, _):
    return by_process(
        [sys.executable, "-m", "openbiliclaw.integrations.openclaw.cli"], OPENBILICLAW_HOME=str(home)
    )


def by_http(_, running):
    def send(skill, given):
        command, *argv = words_for(skill, given)
        response = running.http.post("/agent-bridge", json={"command": command, "argv": argv})
        assert response.status_code == 200
        return response.json()

    return send


def by_handlers(home, _):
    skills = agent.build_agent_skills(agent.build_agent_adapter(home=home))
    handlers = {skill.name: skill.handler for skill in skills}
    return lambda skill, given: asyncio.run(handlers[f"openbiliclaw_{skill}"](given))


def by_methods(home, _):
    adapter = openclaw.build_openclaw_adapter(home=home)

    def send(skill, given):
        method = getattr(adapter, f"get_{skill}" if skill.startswith("next_") else skill)
        try:
            answer = asyncio.run(method(REQUESTS[skill](**given)) if skill in REQUESTS else method(**given))
        except openclaw.AdapterValidationError as error:
            return {"ok": False, "error": str(error), "error_type": INVALID}
        except openclaw.AdapterOperationError as error:
            return {"ok": False, "error": str(error), "error_type": FAILED}
        assert getattr(openclaw, type(answer).__name__) is type(answer)
        return {"ok": True, "data": asdict(answer)}

    return send


@pytest.fixture(scope="module")
def lived_in(tmp_path_factory):
    """Lived on virtual time that ends a little before now."""
    home, began_s = tmp_path_factory.mktemp("lived-in"), time.time() - UNTIL_A_DELIGHT_S - 1800

    async def live():
        site = WritableBilibili(ON_THE_SITE, now=lambda: world.now())
        world = evolve(virtual_world(writable_hosts(site)), now=lambda: began_s + trio.current_time())
        async with product(home, settings=SETTINGS, scheduled=True, world=world) as app:
            await settle_in(app)
        async with product(home, world=world) as app:
            await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
            await app(table.PERMIT, outlet="bilibili", action="watch_later", allowed=True)

    run_virtually(live)
    return home


@pytest.mark.parametrize(
    ("transport", "has_daemon"),
    [(by_command, True), (by_module, False), (by_http, True), (by_handlers, False), (by_methods, True)],
)
def test_every_skill_keeps_the_contract(lived_in, tmp_path, transport, has_daemon):
    home, site, asked = shutil.copytree(lived_in, tmp_path / "家 home"), WritableBilibili(ON_THE_SITE), set()
    with ExitStack() as stack:
        url = stack.enter_context(on_socket(site))
        chosen = (
            f'sources.bilibili = {{enabled = true, base_url = "{url}"}}\nsources.catalog.enabled = true\n'
        )
        automatic = "saved_sync.auto_sync_enabled = true\n"
        (home / "config.toml").write_text(SETTINGS + chosen + automatic, encoding="utf-8")
        send = transport(home, stack.enter_context(daemon(home)) if has_daemon else None)

        def ask(skill, **given):
            asked.add(skill)
            return outcome_of(skill, send(skill, given))

        assert ask("get_capabilities")["skill_names"] == NAMES
        cards_and_feedback(ask)
        guesses_and_talk(ask)
        profile(ask)
        lists_and_account(ask, site)
    assert asked == SKILLS.keys()


def cards_and_feedback(ask):
    stock = ask("get_platform_availability")
    assert stock["total_available"] == sum(stock["by_platform"].values()) > 20
    batches = [ask(skill)["items"] for skill in ("recommend", "reshuffle", "append_recommendations")]
    assert list(map(len, batches)) == [5, 5, 10]
    assert len({card["item_key"] for batch in batches for card in batch}) == 20
    card = batches[0][0]
    assert card["reason"] == card["expression"] != "" and card["author_name"] == card["up_name"] != ""

    like = {"recommendation_id": card["recommendation_id"], "feedback_type": "like", "request_id": "-1 号"}
    first = ask("submit_feedback", **like)
    assert (first["duplicate"], first["processing"]) == (False, "queued")
    assert ask("submit_feedback", **like) == first | {"duplicate": True}
    assert ask("submit_feedback", **like | {"feedback_type": "dislike"}) == INVALID
    assert ask("submit_feedback", **like | {"recommendation_id": 99999, "request_id": "2"}) == FAILED
    assert any(card["title"] in one["summary"] for one in ask("get_activity_feed", limit=100)["items"])

    delight = ask("get_delight")["item"]
    answer = ask("respond_delight", response="like", content_id=delight["content_id"], request_id="-1 号")
    assert (answer["action"], answer["duplicate"], answer["processing"]) == ("liked", False, "queued")


def guesses_and_talk(ask):
    probe, avoidance = ask("next_probe")["probe"], ask("next_avoidance_probe")["probe"]
    assert probe["domain"] in probe["question"] and avoidance["domain"] in avoidance["question"]
    deferred = ask("respond_interest_probe", domain=probe["domain"], response="defer")
    assert (deferred["action"], deferred["defer_count"]) == ("deferred", 1)
    assert (
        ask("respond_avoidance_probe", domain=avoidance["domain"], response="confirm")["action"]
        == "confirmed"
    )

    said = ask("chat", message=" 少推 园艺 ", turn_id="一")
    assert (said["session"], said["scope"], said["status"]) == ("openclaw", "chat", "completed")
    [turn] = ask("get_chat_history")["items"]
    assert (turn["turn_id"], turn["message"], turn["reply"]) == ("一", "少推 园艺", said["reply"])


def profile(ask):
    assert "天文" in ask("get_profile")["top_interests"]
    target = "surface.exploration_openness"
    edited = ask("edit_profile", target=target, op="set", value=0.7)["edit_state"]["fields"][target]
    assert (edited["value"], edited["pinned"]) == (0.7, True)
    assert ask("get_profile_edit_state")["fields"][target] == edited


def lists_and_account(ask, site):
    later, video, title = {"list_kind": "watch_later"}, ON_THE_SITE[0]["id"], ON_THE_SITE[0]["title"]
    saved = ask("save_local", **later, source_platform="bili", content_id=video, title=title)
    assert (saved["item_key"], saved["sync_status"], saved["sync_task_id"]) == (
        f"bilibili:{video}",
        "pending",
        "",
    )
    assert ask("sync_saved", **later, allow_state_changing=False) == INVALID
    assert site.posts == []
    synced = ask("sync_saved", **later, allow_state_changing=True, item_keys=[saved["item_key"]])
    assert [one["status"] for one in synced["items"]] == ["synced"]
    [row] = ask("list_saved", **later)["items"]
    assert (row["title"], row["sync_task_id"], bool(row["synced_at"])) == (title, synced["task_id"], True)
    assert ask("remove_saved", **later, item_key=saved["item_key"])["removed"]
    assert [path for path, _ in site.posts] == [WATCH_LATER]

    assert ask("sync_account")["errors"] == []
    status = ask("get_runtime_status")
    assert status["initialized"] and status["last_account_sync_at"] and status["pool_target_count"] == 120
