"""One simulated life: the real tree and stand-in platforms on a virtual clock, and what the person was told."""

import logging
from collections import deque
from contextlib import contextmanager, suppress

import trio

from actors.contracts.news import DelightFound, PicksReady
from actors.contracts.world import HOUR_S
from gateway.operations import table
from storage.wording import Cause, Refusal
from supervision.supervisor import GaveUp
from tests.in_process import bilibili_hosts, product
from tests.samples import TOPICS, videos
from tests.simulation import invariants
from tests.simulation.steps import SOURCES, Restart, Switch
from tests.standins.bilibili import StandInBilibili
from tests.standins.critic import IN_PROCESS
from tests.standins.embeddings import StandInEmbeddings
from tests.standins.feeds import StandInSite
from tests.standins.friend import Friend
from tests.standins.network import virtual_world

TARGET = 40
DAILY_TOKENS = 40_000
LOCAL = f"pool.target = {TARGET}\n"
WITH_MODELS = (
    LOCAL
    + IN_PROCESS.replace("[llm]", f"[llm]\ndaily_tokens = {DAILY_TOKENS}")
    + """
[embedding]
provider = "openai"
base_url = "https://vectors.example/v1"
model = "small"
"""
)


class Life:
    def __init__(self, folder, seed, with_models):
        self.folder, self.target, self.videos = folder, TARGET, videos(250)
        self.bilibili = StandInBilibili(self.videos, now=lambda: self.world.now())
        self.bilibili.history = self.videos[-40:]
        self.blog = StandInSite("A blog")
        self.settings, self.daily_tokens = WITH_MODELS if with_models else LOCAL, DAILY_TOKENS
        self.model, self.vectors = Friend(), StandInEmbeddings()
        self.model.delay_s = 3
        others = {"blog.example": self.blog, "model.example": self.model, "vectors.example": self.vectors}
        self.world = virtual_world(bilibili_hosts(self.bilibili) | others, seed)
        self.background = None
        self.acknowledged, self.seen, self.cards, self.verdicts = set(), set(), [], {}
        self.blocked, self.edits, self.saved = set(), {}, set()
        self.forgotten_words, self.forgotten_events = set(), set()
        self.reshuffles = self.answers = 0
        self.delivered, self.announced = set(), []
        self.off_since, self.cool_downs, self.crashes = {}, {}, []

    def receive(self, cards, excluded):
        invariants.batch_is_new(self, cards, excluded)
        self.cards += cards
        self.seen |= {card["item_key"] for card in cards}

    def receive_delivered(self, cards):
        """Unlike a batch, these are shown again at every look."""
        invariants.nothing_barred_is_shown(self, cards)
        assert not [card for card in cards if self.verdicts.get(card["id"]) in ("dislike", "dismiss")]
        fresh = [card for card in cards if card["id"] not in self.delivered]
        invariants.delivered_cards_are_new(self, fresh)
        self.delivered |= {card["id"] for card in fresh}
        self.cards += fresh
        self.seen |= {card["item_key"] for card in fresh}

    async def persist(self, attempt):
        while True:
            try:
                return await attempt()
            except Refusal as refusal:
                assert refusal.cause is Cause.UNAVAILABLE, refusal
                await trio.sleep(1)

    async def live(self, steps):
        with noting_crashes(self.crashes):
            await self._set_up()
            ahead = deque(steps)
            while ahead:
                # A root that gives up ends the process, and the person starts it again.
                with suppress(GaveUp):
                    await self._one_run(ahead)
            await self._reopen()

    async def _set_up(self):
        self.blog.publish("黑洞 and other things")
        async with product(self.folder, world=self.world, settings=self.settings) as app:
            await app(table.ADD_INTERESTS, interests=["天文", "写信给 me@example.org"])
            await app(table.SUBSCRIBE, address="https://blog.example/")
            await app(table.SWITCH_SOURCE, name="bilibili", enabled=True)
            # The catalogue has items of its own, some that Bilibili also offers, and reposts of others.
            reposts = [
                {**video, "id": f"copy-{video['id']}", "author": "搬运工"} for video in self.videos[60:160]
            ]
            await app.stock(self.videos[:60] + videos(15, first=9000) + reposts)

    async def _one_run(self, ahead):
        async with (
            product(self.folder, world=self.world, scheduled=True) as app,
            trio.open_nursery() as background,
        ):
            self.background = background
            listening = await background.start(self._hear_announcements, app)
            while ahead and not isinstance(step := ahead.popleft(), Restart):
                with suppress(Refusal):
                    await step.happen(self, app)
                await invariants.check_always(self, app)
            if not ahead:
                await self._let_faults_end(app)
            listening.cancel()

    async def _hear_announcements(self, app, task_status):
        with trio.CancelScope() as scope, app.tree.around.news.listen(1000) as heard:
            task_status.started(scope)
            async for item in heard:
                if isinstance(item, DelightFound | PicksReady):
                    self.announced.append(self.world.now())

    async def _let_faults_end(self, app):
        """Recovery must come from the supervisors, with no restart of the whole."""
        self.bilibili.behave()
        self.blog.behave()
        self.model.behave()
        self.vectors.recover()
        await trio.sleep(60)
        for source in SOURCES:
            await self.persist(lambda source=source: Switch(source, True).happen(self, app))
        await self.persist(lambda: app(table.ADD_INTERESTS, interests=list(TOPICS)))
        # Not on the half hour, when resting sources look again.
        await trio.sleep(5 * HOUR_S + 400)
        await invariants.check_always(self, app)
        await invariants.check_recovered(self, app)

    async def _reopen(self):
        async with product(self.folder, world=self.world) as app:
            await invariants.check_always(self, app)


@contextmanager
def noting_crashes(crashes):
    def note(record):
        crashes.append(record.exc_info[1])
        return False

    supervisor_log = logging.getLogger("supervision.supervisor")
    supervisor_log.addFilter(note)
    try:
        yield
    finally:
        supervisor_log.removeFilter(note)
