"""A user whose acts can be put on any day."""

from contextlib import asynccontextmanager
from datetime import datetime

import trio
from attrs import evolve

from gateway.operations import table
from storage import archives, events
from storage.records import Event, EventKind, Verdict
from tests.in_process import NO_DELIVERY, product
from tests.samples import item
from tests.standins.network import virtual_world

SETTINGS = f'language = "en"\nembedding.provider = "off"\n{NO_DELIVERY}'


def at(when):
    """Such as "2026-12-25 10:00", by this computer's clock."""
    return datetime.fromisoformat(when).timestamp()


class Clock:
    """The wall clock, which runs on while the timers sleep."""

    def __init__(self, when):
        self.set(when)

    def __call__(self):
        return self._offset_s + trio.current_time()

    def set(self, when):
        self._offset_s = at(when) - trio.current_time()

    def skip(self, seconds):
        self._offset_s += seconds

    async def run_until(self, when):
        await trio.sleep(at(when) - self())


@asynccontextmanager
async def living(folder, clock, *, scheduled=False, settings=""):
    world = evolve(virtual_world(seed=int(clock())), now=clock)
    async with product(folder, settings=SETTINGS + settings, scheduled=scheduled, world=world) as app:
        yield app


async def did(app, when, kind, *things, origin="client", apart_s=10, **more):
    """With no `when`, the acts are undated, as many imports are."""
    start_s, new_id = when and at(when), app.tree.around.world.new_id
    await app.tree.journal.record(
        [
            Event(new_id(), EventKind(kind), origin, start_s and start_s + n * apart_s, one, **more)
            for n, one in enumerate(things)
        ]
    )


async def took_back(app, when, kind, thing):
    await did(app, when, "feedback", thing, verdict=Verdict.RETRACTION, details={"retracted_action": kind})


async def archived(app, thing, status=archives.Status.ARCHIVED, **words):
    now_s = app.tree.around.world.now()

    def add(db):
        asked = Event(f"archive:{thing.key}", EventKind.FAVORITE, archives.ORIGIN, now_s, thing)
        [receipt] = events.append(db, [asked], now_s)
        task = archives.add(db, receipt.position, thing.identity.url, thing.title, archives.Task(), now_s)
        archives.save(db, evolve(task, status=status, archived_s=now_s, **words))

    await app.tree.around.database.write(add)


def on(topic, count, first):
    return [item(first + n, f"{topic} {first + n}", tags=(topic,)) for n in range(count)]


async def report(app, period="today", language="en", **more):
    return await app(table.REPORT, language, period=period, **more)


def section(shown, name):
    return next((one for one in shown["sections"] if one["name"] == name), {"lines": []})


def titles(shown, name):
    return [line["title"] for line in section(shown, name)["lines"]]


def files(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in sorted((folder / "reports").glob("*"))}
