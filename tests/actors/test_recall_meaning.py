"""Search by meaning: what runs and why not, what a server is sent and when, and what is kept."""

from contextlib import asynccontextmanager

import numpy as np
import pytest
import trio
from attrs import evolve

from actors.contracts.world import HOUR_S
from actors.memory import recall, vectors
from actors.taste.embedding.built_in import BuiltInModel
from gateway.operations import table
from storage.forgetting.selection import Selection
from storage.records import EventKind
from storage.wording import Refusal
from tests.actors.test_forgetting import LOCAL, claim, files_holding
from tests.actors.test_recall import act, chat
from tests.actors.test_recall_reach import archive
from tests.in_process import product
from tests.standins.embeddings import StandInEmbeddings, vector_of

SERVER, OTHER = "vectors.example", "other.example"
REMOTE = f'[embedding]\nprovider = "openai"\nbase_url = "https://{SERVER}/v1"\nmodel = "small"\n'
TITLES = ["土星的光环", "saturn tonight", "红烧肉的做法", "季后赛集锦"]


@asynccontextmanager
async def remote(home, **options):
    hosts = {SERVER: StandInEmbeddings(), OTHER: StandInEmbeddings()}
    async with product(home, hosts, settings=REMOTE, **options) as app:
        await app.tree.journal.record([act(number, title) for number, title in enumerate(TITLES)])
        yield app, *hosts.values()


def choose(app, **changes):
    settings = app.tree.around.settings
    settings.publish(evolve(settings.value, embedding=evolve(settings.value.embedding, **changes)))


async def ways(app, text, **request):
    answer = await app(table.RECALL, text=text, **request)
    assert (answer["mode"], answer["fallback"]) == ("hybrid", "")
    return [(hit["id"], *hit["found_by"]) for hit in answer["items"]]


async def fallback(app, text="saturn", **request):
    answer = await app(table.RECALL, text=text, **request)
    assert answer["mode"] == "lexical" and [hit["id"] for hit in answer["items"]] == ["item:web:1"]
    assert answer["notes"][0].startswith("Searched by words alone.")
    return answer["fallback"]


async def coverage(app):
    meaning = (await app(table.MEMORY_STATUS))["meaning"]
    return meaning["state"], meaning["embedded"], meaning["eligible"]


async def test_hybrid_finds_across_languages_and_nothing_for_nonsense(tmp_path, autojump_clock):
    async with remote(tmp_path) as (app, *_):
        await app(table.PREPARE_MEMORY, server=SERVER)
        assert await coverage(app) == ("ready", 4, 4)
        assert await ways(app, "saturn") == [("item:web:1", "words", "meaning"), ("item:web:0", "meaning")]
        assert await ways(app, "qwzx vbnm") == []
        assert len((await app(table.RECALL, text="saturn", mode="lexical"))["items"]) == 1
        await archive(app, 9, "杂记", "今天没有什么可写的。" * 100 + "后来去学了扦插。")
        await claim(app, "sport", "爱看扣篮", (1,))
        await claim(app, "sport", "不好说", (1,))
        [deep] = (await app(table.RECALL, text="cutting"))["items"]
        assert (deep["id"], deep["found_by"]) == ("archive:1", ["meaning"]) and deep["closeness"] > 0.8
        assert await ways(app, "dunk") == [("item:web:3", "meaning")]
        assert await ways(app, "dunk", time="past") == [("claim:1", "meaning")]


async def test_a_rare_kind_is_not_crowded_out_by_nearer_things_of_another(tmp_path, autojump_clock):
    async with remote(tmp_path) as (app, *_):
        await app.tree.journal.record([act(10 + n, f"土星 {n}") for n in range(100)])
        await app(table.REMEMBER, text="喜欢彗星")
        await app(table.PREPARE_MEMORY, server=SERVER)
        assert await ways(app, "saturn", kind="memory", limit=1) == [("memory:1", "meaning")]


async def test_a_server_gets_nothing_until_the_user_names_it_and_no_other_inherits_that(
    tmp_path, autojump_clock
):
    async with remote(tmp_path, scheduled=True) as (app, server, other):
        await chat(app, "one", "写信到 me@example.com，" + "聊聊火星。" * 26 + "电话 13812345678")
        await trio.sleep(HOUR_S)
        assert await fallback(app, mode="hybrid") == "not_started"
        for named in ("", OTHER):
            with pytest.raises(Refusal, match=f"to {SERVER}"):
                await app(table.PREPARE_MEMORY, server=named)
        assert server.requests == [] and await coverage(app) == ("not_started", 0, 5)
        await app(table.PREPARE_MEMORY, server=SERVER)
        await trio.sleep(1)
        sent = " ".join(server.embedded)
        assert await coverage(app) == ("ready", 5, 5)
        assert "火星" in sent and "me@example" not in sent and "5678" not in sent
        choose(app, base_url=f"https://{OTHER}/v1")
        await trio.sleep(HOUR_S)
        assert await fallback(app, mode="hybrid") == "not_started" and other.requests == []
        await app(table.PREPARE_MEMORY, server=OTHER)
        await trio.sleep(1)
        assert await app.rows("SELECT count(*), count(DISTINCT model) FROM recall_vectors") == [(5, 1)]
        await app(table.PREPARE_MEMORY, start=False)
        other.requests.clear()
        await app(table.REMEMBER, text="饺子")
        await trio.sleep(HOUR_S)
        assert await fallback(app) == "not_started" and other.requests == []


async def test_a_batch_in_hand_does_not_follow_the_settings_to_another_server(tmp_path, autojump_clock):
    async with remote(tmp_path) as (app, _, other):
        agreed = app.tree.embedder.choice
        choose(app, base_url=f"https://{OTHER}/v1")
        with pytest.raises(Refusal, match="just changed"):
            await app.tree.embedder.make(agreed, TITLES, urgent=False)
        await trio.sleep(1)
        assert other.requests == []


async def test_falling_back_says_why(tmp_path, autojump_clock):
    async with remote(tmp_path, scheduled=True) as (app, server, _):
        server.misbehave("401", 1000)
        await app(table.PREPARE_MEMORY, server=SERVER)
        await trio.sleep(HOUR_S)
        status = (await app(table.MEMORY_STATUS))["meaning"]
        assert (
            status["state"] == "failing"
            and "refused the key" in status["detail"]
            and len(server.requests) < 10
        )
        assert (await fallback(app), await fallback(app, mode="hybrid")) == ("no_vectors", "unavailable")
        server.recover()
        await app(table.PREPARE_MEMORY, server=SERVER)
        await trio.sleep(1)
        assert await coverage(app) == ("ready", 4, 4)
        server.misbehave("hang")
        began_s = trio.current_time()
        assert await fallback(app) == "slow" and trio.current_time() - began_s == pytest.approx(
            recall.PATIENCE_S["auto"]
        )
        assert (
            await app.tree.recall.search("saturn")
            and trio.current_time() - began_s < recall.PATIENCE_S["auto"] + 1
        )
        choose(app, provider="off")
        assert await fallback(app) == "off"


async def test_vectors_of_another_width_are_never_compared_and_are_made_again(tmp_path, autojump_clock):
    async with remote(tmp_path, scheduled=True) as (app, server, _):
        await app(table.PREPARE_MEMORY, server=SERVER)
        await trio.sleep(5)
        assert len(await ways(app, "saturn")) == 2
        server.width, server.largest_batch = 100, 3
        assert await fallback(app) == "no_vectors"
        await trio.sleep(HOUR_S)
        assert await app.rows("SELECT width, count(*) FROM recall_vectors GROUP BY width") == [(100, 4)]
        assert len(await ways(app, "saturn")) == 2


async def test_the_built_in_model_works_unasked_after_the_feed_and_the_index_is_let_go(
    tmp_path, autojump_clock, monkeypatch
):
    read, shown = [], []

    async def embed(self, texts, downloading):
        read.extend(texts)
        shown.extend(
            line.fraction for line in app.tree.around.work.current if "by meaning" in line.message.en
        )
        await trio.sleep(1)
        return np.array([vector_of(text, 128) for text in texts], np.float32)

    monkeypatch.setattr(BuiltInModel, "embed", embed)
    async with product(tmp_path, settings="pool.target = 30", scheduled=True) as app:
        await app.tree.journal.record([act(n, f"土星 {n}", EventKind.HOVER) for n in range(320)])
        await trio.sleep(vectors.FIRST_PAUSE_S + 8.5)
        state, embedded, _ = await coverage(app)
        assert state == "working" and 0 < embedded < 100
        feed, before = [f"饺子 {n}" for n in range(48)], len(read)
        assert len(await app.tree.embedder.vectors(feed, 10)) == 48 and read[before : before + 48] == feed
        assert (await app(table.RECALL, text="saturn"))["unembedded"] > 100
        await trio.sleep(HOUR_S)
        assert await coverage(app) == ("ready", 320, 320) and shown == sorted(shown) and shown[-1] > 0.9
        assert app.tree.recall.loaded_bytes == 0 and len(await ways(app, "saturn")) == 10
        assert app.tree.recall.loaded_bytes == 320 * (128 // 8 + 8)
        read.clear()
        await app.tree.recall.search("saturn")
        await trio.sleep(24 * HOUR_S)
        assert app.tree.recall.loaded_bytes == 0 and read == []


async def test_a_full_store_says_so(tmp_path, autojump_clock, monkeypatch):
    monkeypatch.setattr("storage.recall_vectors.STORED_BYTES", 1000)
    async with remote(tmp_path) as (app, *_):
        await app(table.PREPARE_MEMORY, server=SERVER)
        await app(table.REMEMBER, text="饺子")
        with pytest.raises(Refusal, match="have filled"):
            await app(table.PREPARE_MEMORY, server=SERVER)
        assert (await app(table.RECALL, text="saturn"))["unembedded"] == 1


async def test_forgetting_takes_the_vectors_of_what_went_and_pays_for_no_other_again(
    tmp_path, autojump_clock
):
    async with remote(tmp_path) as (app, server, _):
        await archive(app, 9, "杂记", "开头。" * 100 + "zyzzyva 住在火星")
        await chat(app, "kept", "聊聊火锅", "好啊")
        await app(table.PREPARE_MEMORY, server=SERVER)
        assert await ways(app, "mars")
        gone = (
            "SELECT vector FROM recall_vectors JOIN recall_pieces USING (digest) WHERE text LIKE '%zyzzyva%'"
        )
        [(vector,)] = await app.rows(gone)
        await app.tree.forgetter.forget(Selection(events=(5,)))
        assert app.tree.recall.loaded_bytes == 0 and files_holding(tmp_path, "zyzzyva") == []
        assert not any(vector in path.read_bytes() for path in tmp_path.glob("*.db*"))
        server.embedded.clear()
        await app(table.PREPARE_MEMORY, server=SERVER)
        assert await coverage(app) == ("ready", 6, 6) and server.embedded == []


async def test_with_meaning_off_there_is_nothing_to_start(tmp_path):
    async with product(tmp_path, settings=LOCAL) as app:
        with pytest.raises(Refusal, match=r"embedding\.provider"):
            await app(table.PREPARE_MEMORY)
