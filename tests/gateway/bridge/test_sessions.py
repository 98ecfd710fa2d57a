"""A host that lives on: many calls at once, cancelled calls, and a daemon that comes and goes."""

import asyncio
import logging
import threading
import time

import pytest
import trio

from openbiliclaw.integrations import agent, openclaw
from storage import ownership
from storage.home import Home
from storage.ownership import claim, claim_in_turn
from tests.running import daemon
from tests.standins.critic import MODEL_SETTINGS
from tests.standins.friend import Friend
from tests.standins.network import on_socket


def saving(number):
    return openclaw.SavedItemRequest("favorite", "web", content_url=f"https://example.org/{number}")


def test_calls_made_at_once_all_count_and_a_daemon_comes_and_goes_between_them(tmp_path, capfd):
    adapter, handlers = agent.build_agent_adapter(home=tmp_path), list(logging.getLogger().handlers)

    async def save(numbers):
        await asyncio.gather(*(adapter.save_local(saving(number)) for number in numbers))
        return (await adapter.list_saved(list_kind="favorite")).total

    assert asyncio.run(save(range(4))) == 4
    with daemon(tmp_path) as running:
        assert asyncio.run(save(range(2, 24))) == running.http.get("/saved/favorite").json()["total"] == 24
        running.process.kill()
    assert asyncio.run(save([24])) == 25
    assert (capfd.readouterr().out, logging.getLogger().handlers) == ("", handlers)


def test_a_cancelled_call_lets_go_of_the_home_and_its_retry_is_answered(tmp_path, monkeypatch):
    reached = threading.Event()

    async def talk(call):
        if not reached.is_set():
            reached.set()
            await trio.sleep_forever()
        return "Fine, thanks."

    async def host():
        adapter, turn = (
            agent.build_agent_adapter(home=tmp_path),
            openclaw.ChatRequest("How are you", turn_id="t"),
        )
        chatting = asyncio.create_task(adapter.chat(turn))
        assert await asyncio.to_thread(reached.wait, 60)
        waiting = asyncio.create_task(adapter.save_local(saving(1)))
        await asyncio.sleep(0)
        for task in (waiting, chatting):
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
        with monkeypatch.context() as impatient:
            impatient.setattr(ownership, "WAIT_S", 0)
            with claim(Home(tmp_path)) as owner:
                assert owner is None
        assert (await adapter.chat(turn)).reply == "Fine, thanks."
        assert len((await adapter.get_chat_history()).items) == 1
        assert (await adapter.list_saved(list_kind="favorite")).total == 0

    with on_socket(Friend(talk)) as url:
        (tmp_path / "config.toml").write_text(MODEL_SETTINGS.format(url=url), encoding="utf-8")
        asyncio.run(host())


def test_unreadable_settings_are_a_failure_to_start(tmp_path):
    (tmp_path / "config.toml").write_text("language = ", encoding="utf-8")
    adapter = agent.build_agent_adapter(services=agent.build_agent_adapter_services(home=tmp_path))
    with pytest.raises(openclaw.AdapterInitializationError, match=r"config\.toml"):
        asyncio.run(adapter.get_profile())
    assert asyncio.run(agent.build_agent_skills(adapter)[1].handler({}))["error_type"] == "operation_error"
    assert asyncio.run(adapter.get_capabilities()).protocol_version == "agent-bridge/v2"


async def test_a_client_that_is_never_idle_lets_a_waiting_daemon_go_first(tmp_path):
    home, owners = Home(tmp_path), []

    def start_daemon():
        with claim(home):
            owners.append("daemon")

    async def client():
        async with claim_in_turn(home):
            owners.append("client")

    def until_it_is_in_line():
        line = ownership.FileLock(home.lock.with_name("next-owner.lock"))
        with pytest.raises(ownership.Timeout):
            for _ in range(1000):
                with line.acquire(blocking=False):
                    pass
                time.sleep(0.01)

    async with trio.open_nursery() as nursery:
        async with claim_in_turn(home):
            for _ in range(3):
                nursery.start_soon(client)
            nursery.start_soon(trio.to_thread.run_sync, start_daemon)
            await trio.to_thread.run_sync(until_it_is_in_line)
        await client()
    assert owners == ["daemon", *["client"] * 4]


async def test_a_clients_own_calls_wait_for_each_other_however_long(tmp_path, monkeypatch, autojump_clock):
    monkeypatch.setattr(ownership, "WAIT_S", 0)
    ended_s = []

    async def slow_call():
        async with claim_in_turn(Home(tmp_path)):
            await trio.sleep(5)
        ended_s.append(round(trio.current_time()))

    async with trio.open_nursery() as nursery:
        for _ in range(3):
            nursery.start_soon(slow_call)
    assert ended_s == [5, 10, 15]
