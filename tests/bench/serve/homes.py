"""Homes with long histories and full pools, made from the real catalogue and by the product's own code."""

import itertools
import os
import random
import shutil
import sqlite3
import tempfile
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from actors.sources.platforms.bilibili.identity import from_aid, from_id
from storage import events as stored
from storage.database import Database
from storage.home import Home
from storage.records import Event, EventKind, Item
from tests.bench.tastes import CATALOGUE, catalogue
from tests.running import run_json, write_catalogue

# Of every twenty events. That makes five videos, and fills the learner's window for each of these kinds.
MIX = {"view": 5, "click": 4, "scroll": 3, "pause": 3, "seek": 2, "like": 2, "favorite": 1}
EVENTS_PER_VIDEO = 4
HISTORY_S = 365 * 86_400
SETTINGS = '[pool]\ntarget = {pool}\n[embedding]\nprovider = "off"\n'


class Homes:
    def __init__(self, folder):
        self._folder = folder

    @cached_property
    def _real(self):
        return catalogue()

    def videos(self, series):
        """Endless distinct videos, each a real one with half of its title from another of its category."""
        chance, by_category = random.Random(series), defaultdict(list)
        for video in self._real:
            by_category[video["category"]].append(video["title"])
        for aid in itertools.count(chance.getrandbits(48)):
            video = chance.choice(self._real)
            one, other = video["title"], chance.choice(by_category[video["category"]])
            yield video | {
                "id": from_aid(aid).content_id,
                "title": one[: len(one) // 2] + other[len(other) // 2 :],
            }

    def acts(self, series):
        """Endless pairs of a kind of event and its video."""
        chance = random.Random(series)
        for video in self.videos(series):
            for kind in chance.choices(list(MIX), list(MIX.values()), k=EVENTS_PER_VIDEO):
                yield kind, video

    @contextmanager
    def stocked(self, *, events, pool):
        """A copy to use up."""
        prepared = self._once(f"{events}-events-pool-{pool}", lambda home: self._stock(home, events, pool))
        with tempfile.TemporaryDirectory() as folder:
            home = Path(shutil.copytree(prepared, Path(folder) / "home"))
            # Or the first commits would wait for the copy to reach the disk.
            os.sync()
            yield home

    def _once(self, name, prepare):
        home = self._folder / name
        if not home.exists():
            unfinished = Path(tempfile.mkdtemp())
            prepare(unfinished)
            shutil.move(unfinished, home)
        return home

    def _stock(self, home, events, pool):
        history = self._once(f"{events}-events", lambda empty: self._live(empty, events))
        shutil.copytree(history, home, dirs_exist_ok=True)
        Home(home).settings.write_text(SETTINGS.format(pool=pool), encoding="utf-8")
        source = CATALOGUE
        # Only about a third of what is offered resembles the history enough to be admitted.
        if (missing := pool * 7 // 2 - len(self._real)) > 0:
            more = itertools.islice(self.videos("offered"), missing)
            source = write_catalogue(self._folder / f"{pool}.jsonl", [*self._real, *more])
        run_json(home, "sources", "add", source)
        stock = run_json(home, "discover")
        assert stock["available"] == pool, stock

    def _live(self, home, count):
        path, now_s, chance = Home(home).database, time.time(), random.Random(count)
        Database(path, None).close()
        history = (
            Event(
                f"client:{chance.getrandbits(128):032x}",
                EventKind(kind),
                "client",
                now_s - HISTORY_S * (1 - number / count),
                Item(from_id(video["id"]), video["title"], author=video["author"]),
            )
            for number, (kind, video) in zip(range(count), self.acts("history"), strict=False)
        )
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("PRAGMA cache_size = -500000")
            while batch := list(itertools.islice(history, 2000)):
                stored.append(db, batch, now_s)
