"""The embedder against a stand-in server, on virtual time."""

import logging
from functools import partial, wraps

import numpy as np
import pytest
import trio

from actors.contracts.world import DAY_S, HOUR_S
from actors.taste.embedding import cache
from actors.taste.embedding.meanings import Meanings
from tests.actors.taste.embedders import embedder
from tests.standins.embeddings import StandInEmbeddings
from tests.standins.network import virtual_world
from tests.virtual_time import run_virtually

KEY = "sk-very-secret"


def virtually(test):
    return wraps(test)(lambda **fixtures: run_virtually(partial(test, **fixtures)))


@pytest.fixture
def server():
    return StandInEmbeddings(width=64, key=KEY)


@pytest.fixture
def start(tmp_path, server):
    chosen = {"provider": "openai", "base_url": "http://vectors.test/v1", "model": "small", "api_key": KEY}
    return lambda **changes: embedder(tmp_path, virtual_world({"vectors.test": server}), **chosen | changes)


def titles(count, first=0):
    return [f"title {number}" for number in range(first, first + count)]


def sent(server):
    """Without the landmarks."""
    return [text for text in server.embedded if text.startswith("title")]


def test_no_meanings_are_falsy_and_give_empty_rows():
    assert not Meanings.none()
    assert Meanings.none().of(["a", "b"]).shape == (2, 0)


@pytest.mark.parametrize("bias", [0, 3])
@virtually
async def test_vectors_match_their_texts_on_one_scale_whatever_the_model(start, server, bias):
    server.bias, server.width = bias, 256
    texts = ["土星 望远镜", "saturn through a telescope", "饺子", "never asked for"]
    async with start() as running:
        rows = (await running.vectors(texts[:3], patience_s=5)).of(texts)
        assert running.state.ready
    assert rows.dtype == np.float32
    assert np.linalg.norm(rows, axis=1) == pytest.approx([1, 1, 1, 0], abs=1e-5)
    assert rows[0] @ rows[1] > 0.8
    assert abs(rows[0] @ rows[2]) < 0.25


@pytest.mark.parametrize(("count", "is_shown"), [(40, False), (640, True)])
@virtually
async def test_only_a_long_backlog_shows_its_progress(start, server, count, is_shown):
    server.delay_s, fractions = 1, []
    async with start() as running:
        await running.vectors(titles(count))
        for _ in range(60):
            await trio.sleep(1)
            fractions += [line.fraction for line in running.around.work.current]
        assert not running.around.work.current
    assert fractions == sorted(fractions)
    assert (fractions[0] < 0.1 < 0.9 < fractions[-1]) if is_shown else not fractions


@virtually
async def test_a_backlog_is_worked_in_order_announced_a_few_times_and_kept(start, server):
    async with start() as running:
        assert not await running.vectors(titles(1500))
        await trio.sleep(60)
        assert sent(server) == titles(1500)
        assert running.revision == 3
    requests = len(server.requests)
    async with start() as running:
        assert len(await running.vectors(titles(1500), patience_s=5)) == 1500
        await trio.sleep(2 * DAY_S)
        assert (running.revision, len(server.requests), running.state.ready) == (0, requests, True)


@virtually
async def test_a_waiting_caller_goes_first_and_waits_no_longer_than_it_chose(start, server):
    server.delay_s = 1
    async with start() as running:
        await running.vectors(titles(1000))
        assert len(await running.vectors(titles(5, first=2000), patience_s=10)) == 5
        began = trio.current_time()
        assert 0 < len(await running.vectors(titles(500, first=3000), patience_s=4)) < 500
        assert trio.current_time() - began == pytest.approx(4)


@virtually
async def test_a_single_command_embeds_only_while_somebody_waits(start, server):
    server.delay_s = 1
    async with start(scheduled=False) as running:
        await running.vectors(titles(100))
        await trio.sleep(60)
        assert not server.requests
        assert await running.vectors(titles(500), patience_s=6)
        await trio.sleep(60)
        assert len(sent(server)) < 100


@virtually
async def test_more_texts_than_the_cache_holds_settle_and_later_give_way(start, server, monkeypatch):
    monkeypatch.setattr(cache, "STORED_BYTES", 64_000)
    monkeypatch.setattr(cache, "MEMORY_BYTES", 4_000)

    async def keep_asking(running, *groups):
        for _ in range(12):
            for texts in groups:
                await running.vectors(texts)
            await trio.sleep(6 * HOUR_S)

    async with start() as running:
        await keep_asking(running, titles(100), titles(300, first=100))
        settled = running.revision, len(server.requests)
        await keep_asking(running, titles(100), titles(300, first=100))
        assert (running.revision, len(server.requests)) == settled
        await keep_asking(running, titles(100, first=1000))
        assert len(await running.vectors(titles(100, first=1000))) == 100
        assert 100 < (await running.stored())[64] <= 64_000 / 528


@virtually
async def test_batches_halve_until_the_server_takes_them(start, server):
    server.largest_batch = 5
    async with start() as running:
        assert len(await running.vectors(titles(50), patience_s=5)) == 50
    assert [len(texts) for texts in server.requests if len(texts) > 5] == [16, 8]


@virtually
async def test_a_text_that_is_refused_or_blank_holds_up_no_other(start, server):
    server.refused_words = {"forbidden"}
    texts = [*titles(11), "forbidden", " ", "\ud83d", *titles(30, first=11)]
    async with start() as running:
        known = (await running.vectors(texts, patience_s=5)).of(texts).any(axis=1)
        assert [text for text, has in zip(texts, known, strict=True) if not has] == ["forbidden", " "]
        requests = len(server.requests)
        await running.vectors(texts, patience_s=5)
        assert (len(server.requests), running.state.ready) == (requests, True)


@virtually
async def test_texts_are_scrubbed_before_they_leave(start, server):
    async with start(scrub=lambda text: text.replace("13800138000", "[phone]")) as running:
        assert "title 13800138000" in await running.vectors(["title 13800138000"], patience_s=5)
    assert sent(server) == ["title [phone]"]


@pytest.mark.parametrize("fault", ["503", "429", "401", "hang", "garbage", "short", "ragged", "nan"])
@virtually
async def test_an_outage_backs_off_is_logged_twice_and_ends_by_itself(start, server, caplog, fault):
    caplog.set_level(logging.INFO, "actors")
    server.misbehave(fault, times=1000)
    async with start() as running:
        assert not await running.vectors(titles(20), patience_s=5)
        await trio.sleep(2 * DAY_S)
        assert running.state.failing
        assert KEY not in running.state.detail.en + caplog.text
        assert (len(server.requests) < 60, running.revision, await running.stored()) == (True, 0, {})
        began = trio.current_time()
        await running.vectors(titles(20), patience_s=5)
        assert trio.current_time() == began
        server.recover()
        await trio.sleep(2 * HOUR_S)
        assert (running.state.ready, running.revision, await running.stored()) == (True, 1, {64: 20})
    assert [record.levelname for record in caplog.records] == ["WARNING", "INFO"]


@pytest.mark.parametrize(
    ("setting", "wrong", "right"),
    [
        ("api_key", "sk-other", KEY),
        ("model", "", "small"),
        ("base_url", "http://vectors.test", "http://vectors.test/v1/"),
        ("base_url", "http://absent.test/v1", "http://vectors.test/v1/embeddings"),
        ("base_url", "http://[broken", "http://vectors.test/v1"),
    ],
)
@virtually
async def test_a_wrong_setting_is_named_and_its_repair_applies_at_once(start, setting, wrong, right):
    async with start(**{setting: wrong}) as running:
        assert not await running.vectors(titles(3), patience_s=5)
        assert running.state.failing
        assert all(f"embedding.{setting}" in running.state.detail.say(language) for language in ("zh", "en"))
        running.choose(**{setting: right})
        assert len(await running.vectors(titles(3), patience_s=5)) == 3


@virtually
async def test_another_model_never_meets_the_old_vectors_and_reclaims_them(start, server):
    async with start() as running:
        await running.vectors(titles(300), patience_s=5)
        await trio.sleep(1)
        before, server.width = running.revision, 32
        running.choose(model="other")
        await trio.sleep(1)
        assert running.revision > before
        assert await running.stored() == {64: 300}
        assert not await running.vectors(titles(10))
        await trio.sleep(60)
        assert await running.stored() == {32: 10}


@virtually
async def test_a_change_of_width_is_followed_but_not_back_and_forth(start, server):
    async with start() as running:
        await running.vectors(titles(100), patience_s=5)
        server.width = 32
        meanings = await running.vectors(titles(101), patience_s=5)
        assert (len(meanings), meanings.width) == (1, 32)
        await trio.sleep(60)
        assert await running.stored() == {32: 101}
        server.width = 64
        assert (await running.vectors(titles(102), patience_s=5)).width == 32
        assert running.state.failing


@virtually
async def test_switching_off_stops_the_work_and_frees_whoever_waits(start, server):
    server.delay_s = 1
    async with start() as running, trio.open_nursery() as nursery:
        nursery.start_soon(running.vectors, titles(1000), DAY_S)
        await trio.sleep(10.5)
        running.choose(provider="off")
        requests = len(server.requests)
        await trio.sleep(60)
        assert not nursery.child_tasks
        assert not await running.vectors(titles(10))
        assert (len(server.requests), "is off" in running.state.detail.en) == (requests, True)


@virtually
async def test_after_a_crash_callers_are_told_to_ask_again(start, server):
    server.delay_s = 1
    async with start() as running:
        await running.vectors(titles(100))
        await trio.sleep(6.5)
        running.supervisor.kill("embedder")
        await trio.sleep(1)
        assert running.revision == 1
        assert len(await running.vectors(titles(100), patience_s=60)) == 100
