"""Whatever dies or goes unanswered, the social service is sent nothing twice, and what we keep stays within bounds."""

import random
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import count, takewhile

import pytest
import trio
from attrs import evolve

from actors.library.social import records
from gateway.operations import table
from storage.wording import Refusal
from tests.actors.library.social.serviced import add, connect
from tests.in_process import product
from tests.simulation.blows import Fuse, make_disk, strike
from tests.standins.network import virtual_world
from tests.standins.social import SocialService, sung
from tests.virtual_time import run_virtually

SEED = 0
BLOWS = ("ledger", "process", "disk")
MISHAPS = (None, None, None, "lost", "dropped", 502, 400, b"{", {"jobId": None, "receiptId": None})
# Small, so that a short life meets them.
CAPS = {"MOST_JOBS": 5, "MOST_ACTIVE": 2, "MOST_ASSETS": 6}


class Life:
    def __init__(self, folder):
        self.folder, self.service = folder, SocialService()
        self.fuse, self.number, self.was_spared = Fuse(), 0, False
        world = virtual_world({"social.lan": self.fuse.before(self.service)})
        self.world = evolve(world, blocking=self.fuse.work)
        self.seen = Counter()

    async def live(self, rounds, *, tidy):
        """Each round is an errand, the blow that it meets at one of its steps, and the service's own mishap."""
        async with product(self.folder, world=self.world) as app:
            await connect(app)
        errand = None
        while True:
            with trio.CancelScope() as process:
                async with product(self.folder, world=self.world) as app:
                    if errand:
                        await self._insist(app, errand, tidy)
                    for kind, blow, step, mishap in rounds:
                        self.number += 1
                        errand = await self._prepare(app, kind)
                        self.service.mishaps = [mishap]
                        self.fuse.light(step, partial(strike, app, blow, process))
                        with suppress(Refusal):
                            await errand(app, "first")
                        self.was_spared = self.fuse.put_out()
                        await trio.sleep(5)
                        make_disk(app, read_only=False)
                        await self._insist(app, errand, tidy)
                    return

    async def _prepare(self, app, kind):
        number, audio, job = self.number, "none", f"{self.number} job"
        with suppress(Refusal):
            if kind != "publish":
                audio = await add(app, number)
            if kind in ("poll", "cancel"):
                await app(table.SUBMIT_COVER, request_id=job, audio=audio)
        self.service.is_singing = kind != "poll"
        operation, request = {
            "publish": (table.PUBLISH, {"text": f"post {number}"}),
            "submit": (table.SUBMIT_COVER, {"audio": audio}),
            "poll": (table.POLL_COVER, {"job": job}),
            "cancel": (table.CANCEL_COVER, {"job": job}),
        }[kind]
        return lambda app, name: app(operation, request_id=f"{number} {name}", **request)

    async def _insist(self, app, errand, tidy):
        """Under the same id, and then under a new one unless it has been confirmed."""
        # Restarts are rationed.
        await trio.sleep(3600)
        self.service.mishaps = []
        await self._check(app)
        for name in ("first", "second"):
            with suppress(Refusal):
                outcome = await errand(app, name)
                self.seen[state := outcome.get("write", outcome)["state"]] += 1
                if state in ("sent", "completed"):
                    break
        kept = await self._check(app)
        if tidy() and (ids := [one["id"] for one in (*kept["jobs"], *kept["audio"])]):
            await app(table.REMOVE_COVERS, ids=ids)
            assert not any(app.tree.home.audio.glob("*"))

    async def _check(self, app):
        done = Counter(map(repr, self.service.done))
        assert max(done.values(), default=1) == 1, "it was carried out twice"
        asked = Counter(
            one.body["requestId"] for one in self.service.heard if "requestId" in (one.body or ())
        )
        assert max(asked.values(), default=1) == 1, "one request was sent twice"
        writes = Counter(one["state"] for one in (await app(table.WRITES, limit=200))["items"])
        assert not writes["prepared"] + writes["sending"], "it was left in the air"
        assert writes["sent"] <= len(done) <= writes["sent"] + writes["unknown"]
        kept = await app(table.COVER_JOBS)
        files = {str(path): path.read_bytes() for path in app.tree.home.audio.glob("*")}
        assert files.keys() <= {one["path"] for one in kept["audio"]}
        assert len(kept["audio"]) <= CAPS["MOST_ASSETS"] and len(kept["jobs"]) <= CAPS["MOST_JOBS"]
        assert sum(records.Stage(job["state"]).is_active for job in kept["jobs"]) <= CAPS["MOST_ACTIVE"]
        for job in (one for one in kept["jobs"] if one["state"] == "completed"):
            assert files[job["cover"]["path"]] == sung(self.service.jobs[job["remote_id"]])
        return kept


@pytest.fixture(autouse=True)
def small_caps(monkeypatch):
    for name, cap in CAPS.items():
        monkeypatch.setattr(records, name, cap)


@pytest.mark.parametrize(
    ("kind", "blow"),
    [
        ("publish", "ledger"),
        ("submit", "process"),
        ("submit", "disk"),
        ("poll", "process"),
        ("cancel", "ledger"),
    ],
)
def test_a_blow_at_every_step(tmp_path, kind, blow):
    life = Life(tmp_path)
    rounds = ((kind, blow, step, None) for step in takewhile(lambda _: not life.was_spared, count()))
    run_virtually(partial(life.live, rounds, tidy=lambda: True))
    assert life.number > 10 and life.seen["completed" if kind == "poll" else "sent"]
    # A poll can be repeated, and a full disk only delays the recording of a receipt.
    assert life.seen["unknown"] or kind == "poll" or blow == "disk"


def test_blows_and_mishaps_together(tmp_path):
    life, chance = Life(tmp_path), random.Random(SEED)
    kinds = ("publish", "submit", "poll", "cancel")
    rounds = [(*map(chance.choice, (kinds, BLOWS, range(50), MISHAPS)),) for _ in range(30)]
    run_virtually(partial(life.live, iter(rounds), tidy=lambda: chance.random() < 0.2), seed=SEED)
    assert {"sent", "unknown", "not_sent"} <= life.seen.keys()
