"""Whatever dies, fails or goes unanswered, no write arrives twice or unallowed, and none is sent with no receipt."""

import json
import tempfile
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import count, takewhile
from pathlib import Path

import pytest
import trio
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from actors.contracts.world import DAY_S
from gateway.operations import table
from storage.wording import Refusal
from storage.writes import Intent
from supervision.mailbox import ActorGone
from tests.actors.library.writing import VIDEO, allow, world_with_account
from tests.in_process import product
from tests.simulation.blows import Fuse, make_disk, strike
from tests.virtual_time import run_virtually

INTENTS = {
    "comment": Intent("comment", VIDEO, "第一"),
    "reply": Intent("reply", f"{VIDEO}/1/1", "第二"),
    "message": Intent("message", "77", "第三"),
    "watch_later": Intent("watch_later", VIDEO),
    "favorite": Intent("favorite", VIDEO),
}
BLOWS = ("ledger", "bilibili.link", "process", "disk")


class Stubborn:
    """Someone who asks again and again, under new ids too, until they are told that a write is confirmed."""

    def __init__(self, folder):
        self.folder, (self.site, world) = folder, world_with_account()
        self.fuse, self.rounds, self.allowed = Fuse(), 0, ()
        self.world = evolve(world, blocking=self.fuse.work)
        world.transport.hosts = dict.fromkeys(world.transport.hosts, self.fuse.before(self.site))
        self.seen, self.was_spared = Counter(), False

    async def live(self, allowed, rounds):
        """Each round is one write, the blow that it meets at one of its steps, and the site's own mishaps."""
        self.allowed, rounds, action = allowed, iter(rounds), None
        async with product(self.folder, world=self.world) as app:
            await app(table.COOKIE_LOGIN, name="bilibili", cookie=self.site.cookie)
            await allow(app, *allowed)
        while True:
            with trio.CancelScope() as process:
                async with product(self.folder, world=self.world) as app:
                    if action:
                        await self._insist(app, action)
                    for action, blow, step, mishaps in rounds:
                        self.rounds, self.site.mishaps = self.rounds + 1, list(mishaps)
                        self.fuse.light(step, partial(strike, app, blow, process))
                        await self._ask(app, action, "first")
                        self.was_spared = self.fuse.put_out()
                        await trio.sleep(5)
                        make_disk(app, read_only=False)
                        await trio.sleep(60)
                        await self._insist(app, action)
                    return

    async def _insist(self, app, action):
        for name in ("first", "second", "third"):
            if await self._ask(app, action, name) == "sent":
                break
        await self._check(app, action)
        # Restarts are rationed, and requests counted by the day.
        await trio.sleep(DAY_S)

    async def _ask(self, app, action, name):
        with suppress(Refusal, ActorGone):
            return (
                await app.tree.library.ledger.send(f"{self.rounds} {name}", "bilibili", INTENTS[action])
            ).state

    async def _check(self, app, action):
        site = self.site
        assert action in self.allowed or not site.posts
        writes = [
            one for one in (await app(table.WRITES))["items"] if one["id"].startswith(f"{self.rounds} ")
        ]
        self.seen.update(one["state"] for one in writes)
        refusals = sum(one["state"] == "refused" for one in writes)
        assert len(site.posts) - refusals <= len({path for path, _ in site.posts}), "it arrived twice"
        done = Counter(
            comment=len(site.posted),
            message=len(site.messages),
            watch_later=len(site.watch_later),
            favorite=sum(len(folder["videos"]) for folder in site.folders.values()),
            folder=len(site.folders),
        )
        for write in writes:
            assert write["state"] not in ("prepared", "sending"), "it was left in the air"
            if write["state"] == "unknown":
                write = await app(table.CHECK_WRITE, id=write["id"])
            if write["state"] == "unknown":
                write = await app(table.DECLARE_UNDELIVERED, id=write["id"])
            assert bool(write["receipt"]) == (write["state"] == "sent")
            kind = "folder" if write["target"] == "new folder" else action.replace("reply", "comment")
            done[kind] -= write["state"] == "sent"
        assert not any(done.values()), f"the ledger and the platform disagree: {json.dumps(writes)}"
        # The next round meets an account with nothing in it.
        for held in (site.posts, site.posted, site.messages, site.watch_later, site.folders):
            held.clear()
        site.first_id += 100


@pytest.mark.parametrize(
    ("action", "blow"), [*(("comment", blow) for blow in BLOWS), ("favorite", "process")]
)
def test_a_crash_at_every_step_of_a_write(tmp_path, action, blow):
    person = Stubborn(tmp_path)
    steps = takewhile(lambda _: not person.was_spared, count())
    run_virtually(person.live, [action], ((action, blow, step, ()) for step in steps))
    assert person.rounds > 12 and person.seen["sent"]
    # A full disk only delays the recording of a receipt that is in hand.
    assert person.seen["unknown"] or blow == "disk"


rounds = st.tuples(
    st.sampled_from(list(INTENTS)),
    st.sampled_from(BLOWS),
    st.integers(0, 50),
    st.lists(st.sampled_from([None, "lost", "dropped", "502", 12002]), max_size=3),
)


@settings(max_examples=6)
@given(st.lists(rounds, min_size=4, max_size=8), st.sampled_from(list(INTENTS)), st.integers(0, 2**32))
def test_crashes_and_mishaps_together(some, barred, seed):
    with tempfile.TemporaryDirectory() as folder:
        allowed = [action for action in INTENTS if action != barred]
        run_virtually(Stubborn(Path(folder)).live, allowed, some, seed=seed)


async def test_a_write_left_in_the_air_is_settled_once_the_disk_has_room(tmp_path, autojump_clock):
    site, world = world_with_account()
    async with product(tmp_path, world=world) as app, trio.open_nursery() as nursery:
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
        await allow(app, "comment")
        ledger, site.mishaps = app.tree.library.ledger, ["lost"]

        async def send(refused_with):
            with pytest.raises(refused_with):
                await ledger.send("one", "bilibili", INTENTS["comment"])

        nursery.start_soon(send, ActorGone)
        await trio.sleep(10)
        make_disk(app, read_only=True)
        app.tree.supervisor.kill("ledger")
        await trio.sleep(100)
        await send(Refusal)
        make_disk(app, read_only=False)
        assert (await ledger.send("one", "bilibili", INTENTS["comment"])).state == "unknown"
        assert [one.restarts for one in app.tree.supervisor.statistics() if one.name == "ledger"] == [1]
