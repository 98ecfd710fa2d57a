"""One simulated life: the real tree and stand-in platforms on a virtual clock, and what the person was told."""

import logging
import os
import sqlite3
import time
from collections import Counter
from contextlib import closing, contextmanager
from unittest.mock import patch

import trio

from actors.contracts.news import DelightFound, PicksReady
from actors.contracts.world import HOUR_S
from gateway.operations import table
from storage.home import Home
from storage.wording import Refusal
from supervision.groups import ungrouped
from tests.in_process import product
from tests.samples import videos
from tests.simulation import invariants, phones, recovery
from tests.simulation.extension import Extension
from tests.simulation.machine import Machine
from tests.simulation.outside import Outside
from tests.simulation.people import SUBSCRIBED, Person
from tests.standins.critic import IN_PROCESS
from tests.standins.network import EPOCH_S, virtual_world

TARGET = 40
VECTORS = """
[embedding]
provider = "openai"
base_url = "https://vectors.example/v1"
model = "small"
"""
# Longer than any fault that a step may have to wait out.
PATIENCE_S = 2 * HOUR_S


class Life:
    def __init__(self, folder, seed, with_models=False, person=None):
        self.person = person = person or Person(
            has_model=with_models, has_vectors=with_models, ends_idle=with_models
        )
        self.folder, self.home = folder, Home(folder)
        self.target = self.largest_target = TARGET
        self.phones = {name: phones.phone_for(name) for name in person.chat_apps}
        self.outside = Outside(folder, seed, person, lambda: self.machine.true_now(), phones.echo)
        self.bilibili, self.model, self.videos = (
            self.outside.bilibili,
            self.outside.model,
            self.outside.videos,
        )
        hosts = self.outside.hosts | {phones.HOSTS[name]: phone for name, phone in self.phones.items()}
        self.machine = Machine(folder, virtual_world(hosts, seed))
        self.world, self.extension = self.machine.world, Extension(self.outside.pages)
        # The life's own connection, which works whatever state the daemon is in.
        self.background = self.db = None
        self.steps_taken, self.lived_s, self.tally, self.told = 0, 0, Counter(), []
        # What the person was told, and so what the invariants hold the product to.
        self.acknowledged, self.seen, self.marked, self.cards, self.verdicts = set(), set(), set(), [], {}
        self.blocked, self.edits, self.saved = set(), {}, set()
        self.forgotten_words, self.forgotten_events = set(), set()
        self.reshuffles = self.answers = self.reports = 0
        self.delivered, self.announced = set(), []
        self.off_since, self.cool_downs, self.crashes = {}, {}, []
        self.sent_feedback, self.held_events, self.receipts = [], [], set()
        # By word: the app and the message's id there.
        self.texted, self.last_texted = {}, {}
        self.audit = invariants.Audit()

    def receive(self, cards, excluded):
        invariants.batch_is_new(self, cards, excluded)
        self._take(cards)

    def receive_delivered(self, cards):
        """Unlike a batch, these are shown again at every look."""
        invariants.nothing_barred_is_shown(self, cards)
        invariants.nothing_turned_down_is_shown(self, cards)
        fresh = [card for card in cards if card["id"] not in self.delivered]
        invariants.delivered_cards_are_new(self, fresh)
        self.delivered |= {card["id"] for card in fresh}
        self._take(fresh)

    def _take(self, cards):
        self.cards += cards
        self.note_seen(card["item_key"] for card in cards)
        self.told += [(card["id"], card["item_key"], card["expression"]) for card in cards]

    def note_seen(self, keys):
        """`marked` loses what is forgotten, while `seen` loses nothing."""
        keys = set(keys)
        self.seen |= keys
        self.marked |= keys

    async def persist(self, attempt):
        began_s, pause_s = trio.current_time(), 1
        while True:
            try:
                return await attempt()
            except Refusal as refusal:
                invariants.what_is_asked_again_gets_through(
                    refusal, trio.current_time() - began_s < PATIENCE_S
                )
                await trio.sleep(pause_s)
                pause_s = min(2 * pause_s, 60)

    async def live(self, steps, recovers=True):
        with noting_crashes(self.crashes, self.machine), _in_zone(self.person.zone), ungrouped():
            await self._set_up()
            with closing(sqlite3.connect(self.home.database, isolation_level=None)) as self.db:
                async with trio.open_nursery() as self.background:
                    browsers = [self.extension.run] * self.person.has_extension
                    self.background.start_soon(self.machine.run, [self._hear_announcements, *browsers])
                    await self._take_steps(steps, recovers)
                    self.background.cancel_scope.cancel()
                invariants.check_thoroughly(self)

    async def _take_steps(self, steps, recovers):
        app = self.machine
        for name, phone in self.phones.items():
            await phones.pair(app, name, phone)
        for step in steps:
            self.steps_taken += 1
            try:
                with invariants.every_step_ends(step):
                    await app.wait_until_up()
                    await step.happen(self, app)
            except Refusal as refusal:
                self.tally["refusals"] += 1
                self.told.append((self.steps_taken, refusal.cause.name))
            self.lived_s = app.true_now() - EPOCH_S
            invariants.check_always(self)
        self.steps_taken += 1
        if recovers:
            with invariants.every_step_ends("the recovery"):
                await recovery.let_faults_end(self, app)

    async def _set_up(self):
        person = self.person
        self.outside.blog.publish("黑洞 and other things")
        self.bilibili.date_history()
        model = IN_PROCESS.replace("[llm]", f"[llm]\ndaily_tokens = {person.daily_tokens}")
        settings = f"pool.target = {TARGET}\n" + model * person.has_model + VECTORS * person.has_vectors
        async with product(self.folder, world=self.world, settings=settings) as app:
            await app(table.ADD_INTERESTS, interests=[*person.interests, "写信给 me@example.org"])
            for source in person.sources:
                if source in SUBSCRIBED:
                    await app(table.SUBSCRIBE, address=SUBSCRIBED[source], platform=source)
                elif source != "catalog":
                    await app(table.SWITCH_SOURCE, name=source, enabled=True)
            if person.writes:
                await app(table.COOKIE_LOGIN, name="bilibili", cookie=self.bilibili.cookie)
                await app(table.PERMIT, outlet="bilibili", action="comment", also=["message"], allowed=True)
            if "catalog" in person.sources:
                # The catalogue has items of its own, some that Bilibili also offers, and reposts of others.
                reposts = [
                    {**one, "id": f"copy-{one['id']}", "author": "搬运工"} for one in self.videos[40:100]
                ]
                await app.subscribe(self.videos[:40] + videos(15, first=9000) + reposts)
            await app(table.DISCOVER)

    async def _hear_announcements(self, tree):
        with tree.around.news.listen(1000) as heard:
            async for item in heard:
                if isinstance(item, DelightFound | PicksReady):
                    self.announced.append(self.world.now())


@contextmanager
def _in_zone(zone):
    try:
        with patch.dict(os.environ, TZ=zone):
            time.tzset()
            yield
    finally:
        time.tzset()


@contextmanager
def noting_crashes(crashes, machine=None):
    def note(record):
        # What a process does after its power is cut never happened.
        if not (machine and machine.is_dead):
            crashes.append(record.exc_info[1])
        return False

    supervisor_log = logging.getLogger("supervision.supervisor")
    supervisor_log.addFilter(note)
    try:
        yield
    finally:
        supervisor_log.removeFilter(note)
