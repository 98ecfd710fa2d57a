"""The built-in model through its real worker process, on the real clock."""

import json
import os
import subprocess
import sys
from subprocess import PIPE

import pytest
import trio
import trio.testing
from attrs import evolve

from actors.contracts.world import real_world
from actors.taste.embedding import filler
from actors.taste.meaning import aversion, bridges
from supervision.latest import wait_until
from tests.actors.taste.embedders import embedder
from tests.standins.hub import WIDTH, StandInHub, tiny_model
from tests.standins.network import on_socket

PATIENCE_S = 120


@pytest.fixture
def workers():
    return []


@pytest.fixture
def start(tmp_path, workers):
    world = real_world()

    async def spawn(command, variables):
        workers.append(await world.spawn(command, variables))
        return workers[-1]

    yield lambda **chosen: embedder(tmp_path, evolve(world, spawn=spawn), **chosen)
    assert all(worker.returncode is not None for worker in workers)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = StandInHub(tiny_model(padding_bytes=24 * 2**20))
    with on_socket(hub) as address:
        monkeypatch.delenv("HF_HUB_OFFLINE")
        monkeypatch.setenv("HF_ENDPOINT", address)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_TOKEN", "hf_invented")
        yield hub


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "我的 模型"
    folder.mkdir()
    for name, content in tiny_model().items():
        (folder / name).write_bytes(content)
    return folder


async def until(running, condition, timeout_s=PATIENCE_S):
    with trio.fail_after(timeout_s):
        await wait_until(lambda: condition(running.state), running.embedder.state)


async def test_only_the_daemon_downloads_and_only_once_asked(start, hub, workers):
    async with start(scheduled=False) as command:
        assert not await command.vectors(["saturn"], PATIENCE_S)
        assert "not here yet" in command.state.detail.en
        assert not command.state.failing
    hub.stalls = True
    async with start() as daemon:
        await trio.testing.wait_all_tasks_blocked(0.05)
        assert (len(workers), hub.requests) == (1, [])
        assert not await daemon.vectors(["saturn"], PATIENCE_S)
        await until(daemon, lambda state: "(41%)" in state.detail.en)
        [progress] = daemon.around.work.current
        assert (progress.kind, round(progress.fraction, 2)) == ("embedding", 0.41)
        hub.stalls = False
        await until(daemon, lambda state: state.ready)
        assert (await daemon.vectors(["saturn"])).width == WIDTH
        assert not daemon.around.work.current
    assert not any(b"authorization" in headers for _, _, headers in hub.requests)
    hub.requests.clear()
    async with start(scheduled=False) as command:
        assert await command.vectors(["jupiter"], PATIENCE_S)
    assert not hub.requests


async def test_a_failed_download_names_the_remedies_and_a_folder_is_one(start, hub, folder):
    hub.files.clear()
    async with start() as running:
        await running.vectors(["saturn"])
        await until(running, lambda state: state.failing)
        assert "HF_ENDPOINT" in running.state.detail.en
        assert "embedding.folder" in running.state.detail.zh
        running.choose(folder=str(folder))
        assert await running.vectors(["saturn"], PATIENCE_S)


async def test_a_cache_that_cannot_be_written_is_not_blamed_on_the_network(start, hub, tmp_path):
    (tmp_path / "hub").touch()
    async with start() as running:
        await running.vectors(["saturn"])
        await until(running, lambda state: state.failing)
        assert "HF_HOME" in running.state.detail.en


def bare_worker(folder=""):
    order = json.dumps({"repository": "tiny/model", "folder": str(folder), "may_download": True})
    command = [sys.executable, "-m", "actors.taste.embedding.worker", order]
    return subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE)


def test_a_worker_leaves_quietly_when_its_parent_has_gone(folder):
    with bare_worker(folder) as worker:
        assert worker.communicate(timeout=PATIENCE_S) == (b"", b"")


def test_a_download_ends_with_its_parent_and_leaves_no_partial_file(hub, tmp_path):
    abandoned = tmp_path / "hub" / "models--tiny--model" / "blobs" / "earlier.incomplete"
    abandoned.parent.mkdir(parents=True)
    abandoned.touch()
    os.utime(abandoned, (0, 0))
    hub.stalls = True
    with bare_worker() as worker:
        assert any(json.loads(line)["downloaded"] for line in worker.stdout)
        assert len(list(abandoned.parent.glob("*.incomplete"))) == 1
        worker.stdout.close()
        hub.stalls = False
        worker.wait(PATIENCE_S)
    assert not [*tmp_path.rglob("*.incomplete"), *tmp_path.rglob("model.safetensors")]


async def test_a_file_that_is_cut_short_is_reported_with_its_folder(start, folder):
    os.truncate(folder / "model.safetensors", 9000)
    async with start(folder=str(folder)) as running:
        assert not await running.vectors(["saturn"], PATIENCE_S)
        assert running.state.failing
        assert str(folder) in running.state.detail.en


async def test_the_worker_is_replaced_if_killed_and_leaves_when_idle(start, folder, workers, monkeypatch):
    monkeypatch.setattr(filler, "FIRST_RETRY_S", 0.01)
    async with start(folder=str(folder)) as running:
        alone = await running.vectors(["saturn"], PATIENCE_S)
        workers[0].kill()
        monkeypatch.setattr(filler, "REST_AFTER_S", 0.05)
        await running.vectors(["a much longer text than the other", " saturn "], PATIENCE_S)
        await until(running, lambda state: state.ready)
        together = await running.vectors([" saturn "])
        assert together.of([" saturn "]) == pytest.approx(alone.of(["saturn"]), abs=0.01)
        with trio.fail_after(PATIENCE_S):
            await workers[1].wait()


async def test_the_real_model_crosses_languages(start, real_hub):
    liked = ["如何在家做出好吃的面包", "黑洞是怎么形成的", "小猫第一次洗澡"]
    found = ["how black holes form", "bathing a kitten for the first time", "easy homemade bread", "tax tips"]
    async with start() as running:
        await running.vectors(liked + found)
        with trio.move_on_after(600):
            await wait_until(lambda: running.state.ready or running.state.failing, running.embedder.state)
        if "download" in running.state.detail.en.lower():
            pytest.skip(f"the model cannot be had: {running.state.detail.en}")
        meanings = await running.vectors(liked + found, PATIENCE_S)
    assert bridges(meanings.of(found), meanings.of(liked))[1].tolist() == [1, 2, 0, -1]
    penalties = aversion(meanings.of(found), meanings.of(liked[2:]), meanings.of(liked[:2]))
    assert penalties.round().tolist() == [0, 1, 0, 0]
