"""Searching 100,000 different memories in a running tree, from the request to its JSON.

The titles are spliced from real ones. The vectors are synthetic, and a query's is made before the clock starts.
"""

import random
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import trio

from actors.contracts.world import real_world
from actors.memory import finding, indexing, nearest
from actors.taste.embedding import model_files
from actors.taste.embedding.built_in import REPOSITORY
from actors.taste.embedding.errands import Made
from actors.taste.embedding.meanings import unit_rows
from gateway.operations import table
from storage import events, recall_vectors
from storage.recall import Scope
from storage.records import Event, EventKind, Identity, Item
from storage.vectors import Space
from tests.bench.meaning import catalogue
from tests.in_process import product
from tests.standins.network import EPOCH_S

MEMORIES = 100_000
QUERIES = 200
WIDTH = 384
# Vectors of one cluster have cosines around 0.5, so every query has more neighbours above the floor than it can use.
CLUSTERS = 300
AT_ONCE = 2000
_SIZE = "SELECT page_count * page_size / 1048576.0 FROM pragma_page_count, pragma_page_size"


def measure():
    # The profile gains a few claims, which are embedded for real.
    model_files.obtain(REPOSITORY, lambda _: None, may_download=True)
    with tempfile.TemporaryDirectory() as folder:
        return trio.run(_measure, Path(folder))


def _history():
    chance, real, titles = random.Random(0), catalogue("bilibili", lambda title: len(title) > 8), {}
    while len(titles) < MEMORIES:
        first, second = chance.sample(real, 2)
        spliced = first["title"][: len(first["title"]) // 2] + second["title"][len(second["title"]) // 2 :]
        titles[spliced] = first["author"]
    return [
        Event(
            str(n),
            EventKind.VIEW,
            "takeout",
            EPOCH_S - 600 * n,
            Item(Identity("web", str(n), ""), title, author=by),
        )
        for n, (title, by) in enumerate(titles.items())
    ]


def _synthetic(count, seed):
    centres = unit_rows(np.random.default_rng(0).standard_normal((CLUSTERS, WIDTH), np.float32))
    chance = np.random.default_rng(seed)
    noise = unit_rows(chance.standard_normal((count, WIDTH), np.float32))
    return unit_rows(
        centres[chance.integers(CLUSTERS, size=count)] + noise * chance.uniform(0.6, 1.4, (count, 1))
    )


async def _build(app, history):
    write = app.tree.around.database.write
    for start in range(0, MEMORIES, AT_ONCE):
        await write(partial(events.append, batch=history[start : start + AT_ONCE], now_s=EPOCH_S))
    [(bare,)], batches_s, waiting = await app.rows(_SIZE), [], True
    while waiting:
        began_s = time.perf_counter()
        waiting = await write(indexing.index_more)
        batches_s.append(time.perf_counter() - began_s)
    [(worded,)], space = await app.rows(_SIZE), Space(app.tree.embedder.choice.model, WIDTH)
    pieces = await app.rows("SELECT digest, id FROM recall_pieces ORDER BY id")
    vectors = _synthetic(len(pieces), seed=1)
    for start in range(0, len(pieces), AT_ONCE):
        some = pieces[start : start + AT_ONCE]
        made = dict(zip(dict(some), nearest.packed(vectors[start : start + AT_ONCE]), strict=False))
        await write(partial(recall_vectors.save, space=space, vectors=made, reaches=some[-1][1]))
    [(whole,)] = await app.rows(_SIZE)
    figures = {
        "events_per_s": round(MEMORIES / sum(batches_s)),
        "batch_ms": _spread(batches_s),
        "words_mb": round(worded - bare, 1),
        "vectors_mb": round(whole - worded, 1),
    }
    return figures, space


async def _measure(home):
    history = _history()
    async with product(home, world=real_world()) as app:
        figures, space = await _build(app, history)
    chance, queries = random.Random(0), _synthetic(QUERIES, seed=2)
    titles = [event.item.title for event in chance.sample(history, QUERIES)]
    del history
    async with product(home, world=real_world(), scheduled=True) as app:
        await app.tree.profiler.current()

        async def timed(vector, **request):
            async def of_query(choice, text):
                return Made(space, vector[None])

            app.tree.recall.vectors.of_query = of_query
            began_s = time.perf_counter()
            answer = await app(table.RECALL, **request)
            took_s = time.perf_counter() - began_s
            assert answer["mode"] == request["mode"] and not answer["notes"], answer["notes"]
            assert request["mode"] == "lexical" or len(answer["items"]) == 10
            return took_s

        figures["first_hybrid_ms"] = round(1000 * await timed(queries[0], text="咖啡", mode="hybrid"))
        figures["loaded_mb"] = round(app.tree.recall.loaded_bytes / 2**20, 1)
        for name, length in (("one_character", 1), ("two_characters", 2), ("sentence", 6)):
            texts = [
                title[(start := chance.randrange(len(title) - length)) : start + length] for title in titles
            ]
            texts = [f"还记得我上次说的{text}吗" if name == "sentence" else text for text in texts]
            cases = [
                (text, vector)
                for text, vector in zip(texts, queries, strict=True)
                if any(map(str.isalnum, text))
            ]
            figures[f"{name}_ms"] = {
                mode: _spread(
                    [await timed(v, text=text, mode=mode, any_word=name == "sentence") for text, v in cases]
                )
                for mode in ("lexical", "hybrid")
            }
        status = await app(table.MEMORY_STATUS)
        figures["memories"] = sum(status["words"]["indexed"].values())
        figures["share_of_exact_top_10"] = await app.tree.around.database.read(
            partial(_agreement, space, queries[:50])
        )
    return figures


def _agreement(space, queries, db):
    """How many of the truly nearest survive the search by one bit for each dimension, as deep as a search for ten."""
    rows, index = recall_vectors.after(db, space, 0, -1), nearest.Index(space)
    every = unit_rows(
        np.frombuffer(b"".join(v for _, v in rows), np.int8).reshape(-1, WIDTH).astype(np.float32)
    )
    tenth = np.sort(every @ queries.T, axis=0)[-10]
    found = (index.nearest(db, query, Scope(), 10 * finding.MATCHES_PER_HIT)[:10] for query in queries)
    return statistics.mean(
        sum(n.closeness > least - 1e-5 for n in near) / 10 for near, least in zip(found, tenth, strict=True)
    )


def _spread(times_s):
    cuts = statistics.quantiles(times_s, n=20)
    return {"p50": round(cuts[9] * 1000, 1), "p95": round(cuts[18] * 1000, 1)}
