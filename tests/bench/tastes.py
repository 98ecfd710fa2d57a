"""For each large Bilibili category: 40 of its videos as bookmarks, then how many of 20 cards are in it."""

import gzip
import json
import random
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from gateway.operations import table
from tests.in_process import product
from tests.running import write_bookmarks
from tests.virtual_time import run_virtually

CATALOGUE = Path(__file__).parents[3] / "shared" / "catalog" / "bilibili.jsonl.gz"
SMALLEST_CATEGORY = 80


def catalogue():
    with gzip.open(CATALOGUE, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


async def first_cards(history, offered):
    with tempfile.TemporaryDirectory() as folder:
        async with product(Path(folder)) as app:
            await app(table.IMPORT, path=str(write_bookmarks(Path(folder) / "b.html", history)))
            await app.stock(offered)
            return await app.cards(10) + await app.cards(10)


def trial(videos, categories, *, titles_only):
    fitting, from_history, unexplained, new_creators, exploring = {}, 0, 0, 0, 0
    for category in categories:
        history = random.Random(category).sample(
            [video for video in videos if video["category"] == category], 40
        )
        ids, authors = {video["id"] for video in history}, {video["author"] for video in history}
        # With the history left out of the catalogue, nothing more than its titles can be learned.
        cards = run_virtually(
            first_cards, history, [v for v in videos if not (titles_only and v["id"] in ids)]
        )
        fitting[category] = sum(card["topic_label"] == category for card in cards)
        from_history += sum(card["bvid"] in ids for card in cards)
        unexplained += sum(card["evidence"]["event_id"] is None for card in cards)
        exploring += sum(card["exploring"] for card in cards)
        new_creators += sum(card["up_name"] not in authors for card in cards)
    return {
        "categories": len(fitting),
        "fitting_of_20": {
            "lowest": min(fitting.values()),
            "mean": round(statistics.mean(fitting.values()), 1),
        },
        "cards_from_history": from_history,
        "cards_without_evidence": unexplained,
        "exploring_of_20": round(exploring / len(fitting), 1),
        "share_by_new_creators": round(new_creators / (20 * len(fitting)), 2),
        "by_category": fitting,
    }


def measure():
    videos = catalogue()
    sizes = Counter(video["category"] for video in videos)
    categories = [category for category, size in sizes.most_common() if size >= SMALLEST_CATEGORY]
    return {
        "in_catalogue": trial(videos, categories, titles_only=False),
        "titles_only": trial(videos, categories[::4], titles_only=True),
    }
