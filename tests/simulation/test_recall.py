"""Storing, forgetting, consent, kills and restarts in any order, with an embedding server that counts what it gets."""

import tempfile
from pathlib import Path

import trio
from hypothesis import example, given, settings
from hypothesis import strategies as st

from actors.contracts.world import HOUR_S
from gateway.operations import table
from tests.actors.test_recall import act, chat
from tests.actors.test_recall_meaning import REMOTE, SERVER
from tests.in_process import product
from tests.standins.embeddings import StandInEmbeddings
from tests.virtual_time import run_virtually

STORING = ("watch", "say", "remember")
STEPS = (*STORING, *STORING, "forget", "agree", "withdraw", "kill", "wait", "restart")


class Life:
    def __init__(self):
        self.server = StandInEmbeddings()
        self.stored, self.forgotten, self.has_agreed = [], [], False

    async def take(self, app, step):
        if step in STORING:
            await self.store(app, step)
        elif step == "forget" and self.stored:
            self.forgotten.append(self.stored.pop(0))
            await app(table.FORGET, matching=self.forgotten[-1])
        elif step in ("agree", "withdraw"):
            self.has_agreed = step == "agree"
            await app(table.PREPARE_MEMORY, start=self.has_agreed, server=SERVER)
        elif step == "kill":
            app.tree.supervisor.kill("indexer")
            app.tree.supervisor.kill("vectors")
        self.server.requests.clear()
        await trio.sleep(400 if step == "wait" else 2)
        await self.check(app)

    async def store(self, app, step):
        number = len(self.stored) + len(self.forgotten)
        self.stored.append(word := f"{step}{number}x")
        if step == "watch":
            await app.tree.journal.record([act(number, f"About {word}")])
        elif step == "say":
            await chat(app, word, f"I think {word}")
        else:
            await app(table.REMEMBER, text=f"Keep {word}", own_words=True)

    async def check(self, app):
        for word in (*self.stored, *self.forgotten):
            hits = (await app(table.RECALL, text=word, time="all", mode="lexical"))["items"]
            assert bool(hits) == (word in self.stored), word
        anything = await app(table.RECALL, text="about think keep", time="all", any_word=True, limit=100)
        sent = str(self.server.requests)
        assert not any(word in str(anything) or word in sent for word in self.forgotten)
        # The ranker sends the titles of the history to the chosen server in any case.
        assert self.has_agreed or not any(word in sent for word in self.stored if "watch" not in word)

    async def check_at_rest(self, app):
        await self.take(app, "agree")
        await trio.sleep(HOUR_S)
        status = await app(table.MEMORY_STATUS)
        assert status["words"]["complete"]
        assert status["meaning"]["embedded"] == status["meaning"]["eligible"] >= len(self.stored)


async def live(folder, steps):
    life, written = Life(), REMOTE
    for stretch in ",".join(steps).split("restart"):
        async with product(folder, {SERVER: life.server}, settings=written, scheduled=True) as app:
            for step in filter(None, stretch.split(",")):
                await life.take(app, step)
        written = ""
    async with product(folder, {SERVER: life.server}, scheduled=True) as app:
        await life.check_at_rest(app)


@settings(max_examples=15)
@given(st.lists(st.sampled_from(STEPS), min_size=8, max_size=20))
@example(
    ["say", "remember", "wait", "agree", "watch", "kill", "forget", "withdraw", "say", "restart", "wait"]
)
def test_what_is_stored_is_found_what_is_forgotten_is_not_and_nothing_leaves_unasked(steps):
    with tempfile.TemporaryDirectory() as folder:
        run_virtually(live, Path(folder), steps)
