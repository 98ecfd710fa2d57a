"""Lexical against hybrid, with the real built-in model, through the real search.

Only titles and authors are indexed. Categories and tags are held out, and say what is relevant.
"""

import random
import statistics
import string
import tempfile
from collections import defaultdict
from pathlib import Path

import trio

from actors.contracts.world import real_world
from actors.taste.embedding import model_files
from actors.taste.embedding.built_in import REPOSITORY
from actors.taste.meaning import Script, script_of
from gateway.operations import table
from storage.records import Event, EventKind, Identity, Item
from tests.bench.meaning import RETITLED, catalogue
from tests.in_process import product
from tests.standins.network import EPOCH_S

PER_PLATFORM = 1500
QUERIES = 100
TOP = 10
WAYS = {
    "lexical": {"mode": "lexical"},
    "lexical_any_word": {"mode": "lexical", "any_word": True},
    "hybrid": {"mode": "hybrid"},
    "hybrid_any_word": {"mode": "hybrid", "any_word": True},
}


def measure():
    model_files.obtain(REPOSITORY, lambda _: None, may_download=True)
    with tempfile.TemporaryDirectory() as folder:
        return trio.run(_measure, Path(folder))


def _labelled(videos, labels_of, fewest):
    """Each label is a query, and the videos that carry it are what it should find."""
    holders = defaultdict(set)
    for video in videos:
        for label in labels_of(video):
            holders[label.casefold()].add(video["id"])
    return _some([(label, ids) for label, ids in sorted(holders.items()) if len(ids) >= fewest])


def _some(cases):
    return random.Random(0).sample(cases, min(QUERIES, len(cases)))


def _cases(chinese, english, invented):
    chance = random.Random(0)

    def piece(title):
        parts = title.split() if title.isascii() else list(title)
        length = 3 if title.isascii() else 5
        start = chance.randrange(max(1, len(parts) - length))
        return (" " if title.isascii() else "").join(parts[start : start + length])

    return {
        "bilibili_categories": _labelled(chinese, lambda video: [video["category"]], 5),
        "youtube_tags": _labelled(english, lambda video: video["tags"], 3),
        "pieces_of_titles": [(piece(v["title"]), {v["id"]}) for v in _some([*chinese, *english])],
        "translations": [(translated, {title}) for title, translated, _ in invented],
        "rewordings": [(reworded, {title}) for title, _, reworded in invented],
    }


def _nonsense():
    chance, characters = random.Random(0), [chr(code) for code in range(0x4E00, 0x9FA5)]
    letters = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(6, 12))) for _ in range(50)]
    return [*letters, *("".join(chance.choices(characters, k=4)) for _ in range(50))]


async def _measure(home):
    chinese = catalogue("bilibili", lambda title: script_of(title) is Script.CJK)[:PER_PLATFORM]
    english = catalogue("youtube", str.isascii)[:PER_PLATFORM]
    invented = [line.split("\t") for line in RETITLED.read_text(encoding="utf-8").splitlines()]
    videos = [*chinese, *english, *({"id": title, "title": title, "author": ""} for title, *_ in invented)]
    async with product(home, world=real_world()) as app:
        for start in range(0, len(videos), 500):
            await app.tree.journal.record([_viewed(video) for video in videos[start : start + 500]])
        assert (await app(table.PREPARE_MEMORY))["meaning"]["state"] == "ready"

        async def found(text, way):
            answer = await app(table.RECALL, text=text, limit=TOP, **WAYS[way])
            assert answer["fallback"] in ("", "unreadable"), answer["notes"]
            return {hit["id"].removeprefix("item:web:") for hit in answer["items"]}

        figures = {"memories": len(videos)}
        for name, cases in _cases(chinese, english, invented).items():
            figures[name] = {"queries": len(cases)}
            for way in WAYS:
                results = [(await found(text, way), wanted) for text, wanted in cases]
                recall = statistics.mean(len(got & wanted) / min(TOP, len(wanted)) for got, wanted in results)
                precision = sum(len(got & wanted) for got, wanted in results) / (
                    sum(len(got) for got, _ in results) or 1
                )
                figures[name][way] = {"recall": round(recall, 2), "precision": round(precision, 2)}
        answered = [bool(await found(text, "hybrid")) for text in _nonsense()]
        return figures | {
            "nonsense_with_any_hit": {
                "letters": sum(answered[:50]) / 50,
                "characters": sum(answered[50:]) / 50,
            }
        }


def _viewed(video):
    item = Item(Identity("web", video["id"], ""), video["title"], author=video["author"])
    return Event(video["id"], EventKind.VIEW, "takeout", EPOCH_S, item)
