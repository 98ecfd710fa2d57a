"""For each large Bilibili category: 40 of its videos as bookmarks, then how many of 20 cards are in it."""

import gzip
import json
import random
import tempfile
from collections import defaultdict
from pathlib import Path

from gateway.operations import table
from tests.in_process import product
from tests.running import write_bookmarks
from tests.virtual_time import run_virtually

CATALOGUE = Path(__file__).parents[3] / "shared" / "catalog" / "bilibili.jsonl.gz"
SMALLEST_CATEGORY = 80


async def first_cards(folder, history):
    async with product(folder) as app:
        await app(table.IMPORT, path=str(write_bookmarks(folder / "b.html", history)))
        await app(table.SUBSCRIBE_FILE, address=str(CATALOGUE))
        await app(table.DISCOVER)
        return await app.cards(10) + await app.cards(10)


def measure():
    categories, fitting, from_history, unexplained, new_creators = defaultdict(list), {}, 0, 0, 0
    with gzip.open(CATALOGUE, "rt", encoding="utf-8") as lines:
        for video in map(json.loads, lines):
            categories[video["category"]].append(video)
    for category, videos in categories.items():
        if len(videos) >= SMALLEST_CATEGORY:
            history = random.Random(category).sample(videos, 40)
            with tempfile.TemporaryDirectory() as folder:
                cards = run_virtually(first_cards, Path(folder), history)
            fitting[category] = sum(card["topic_label"] == category for card in cards)
            from_history += len({card["bvid"] for card in cards} & {video["id"] for video in history})
            new_creators += sum(
                card["up_name"] not in {video["author"] for video in history} for card in cards
            )
            unexplained += sum(card["evidence"]["event_id"] is None for card in cards)
    return {
        "categories": len(fitting),
        "fitting_of_20": {"lowest": min(fitting.values()), "mean": sum(fitting.values()) / len(fitting)},
        "cards_from_history": from_history,
        "cards_without_evidence": unexplained,
        "share_by_new_creators": round(new_creators / (20 * len(fitting)), 2),
        "by_category": fitting,
    }
