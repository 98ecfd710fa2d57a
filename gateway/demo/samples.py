"""Fills a fresh home with the samples, through the same operations that a user's own data takes."""

import json
import tomllib
import zlib
from importlib import resources
from typing import Any

from actors.contracts.source import Source
from actors.contracts.world import DAY_S
from actors.tree import Tree
from gateway.demo.covers import draw_cover
from gateway.operations import table
from gateway.operations.handlers.cards import timestamp
from gateway.operations.performing import perform
from storage.home import write_private
from storage.wording import Text

SAMPLE_SOURCE = Source("sample", Text("示例", "Sample"))


async def fill_with_samples(tree: Tree) -> None:
    samples = tomllib.loads(resources.files(__package__).joinpath("samples.toml").read_text(encoding="utf-8"))
    # A demo downloads nothing.
    await tree.settings.change(("embedding", "provider"), "off")
    now_s = tree.around.world.now()
    catalogue: list[dict[str, Any]] = []
    history = [
        _event(kind, {"id": f"p{number}", "title": title, "author": author}, now_s - days * DAY_S)
        for number, (days, kind, title, author) in enumerate(samples["past"])
    ]
    for topic in samples["topics"]:
        for place, (picture, title, author) in enumerate(topic["items"]):
            line = _catalogue_line(f"s{len(catalogue)}", title, author, topic["name"], picture, now_s)
            catalogue.append(line)
            if place < len(topic.get("history", ())):
                history.append(_event(topic["history"][place], line, now_s - (place + 1) * DAY_S))
    path = tree.home.root / "samples.jsonl"
    write_private(path, "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in catalogue))
    for operation, request in (
        (table.ADD_INTERESTS, {"interests": samples["interests"]}),
        (table.EVENTS, {"events": history}),
        (table.SUBSCRIBE_FILE, {"address": str(path), "platform": SAMPLE_SOURCE.name}),
        (table.DISCOVER, {}),
        (table.REFLECT, {}),
    ):
        await perform(operation, tree, request, "en")


def _catalogue_line(
    number: str, title: str, author: str, topic: str, picture: str, now_s: float
) -> dict[str, Any]:
    variety = zlib.crc32(title.encode())
    return {
        "id": number,
        "title": title,
        "author": author,
        "category": topic,
        "duration": 180 + variety % 1500,
        "published": timestamp(now_s - (1 + variety % 40) * DAY_S),
        # With no picture, the item shows how a text-only card looks.
        "cover": draw_cover(picture, variety) if picture else "",
    }


def _event(kind: str, line: dict[str, Any], at_s: float) -> dict[str, Any]:
    return {
        "type": kind,
        "event_id": line["id"],
        "timestamp": at_s * 1000,
        "source_platform": SAMPLE_SOURCE.name,
        "title": line["title"],
        "metadata": {"content_id": line["id"], "author": line["author"]},
    }
