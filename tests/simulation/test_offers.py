"""Presses, words, faults, kills and restarts in any order: an offer is never sent unaccepted, nor twice."""

import json
import tempfile
from contextlib import suppress
from pathlib import Path

import trio
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gateway.operations import table
from storage.wording import Refusal
from tests.actors.library.reading import VIDEO, site_and_world
from tests.actors.library.writing import allow
from tests.in_process import product
from tests.standins.critic import IN_PROCESS
from tests.standins.friend import Friend, calls, results
from tests.virtual_time import run_virtually

WORDS = ("甲", "乙")
KILLED = ("settler", "ledger", "conversation", "profiler", "bilibili.link")
STEPS = st.tuples(
    st.sampled_from(("press", "press", "press", "decline", "yes", "lost", "502", "restart", *KILLED)),
    st.sampled_from((0, 1)),
    st.sampled_from((0, 0.5, 1.2, 2.5, 70)),
)


def talk(call):
    return "Here." if results(call) else calls(*(("comment", {"video": VIDEO, "text": one}) for one in WORDS))


async def take(app, site, step, index):
    if step in ("press", "decline"):
        await app(table.DECIDE, turn_id="t", index=index, action="apply" if step == "press" else "undo")
    elif step == "yes":
        await app(table.SEND_TURN, message="yes")
    elif step in KILLED:
        app.tree.supervisor.kill(step)
    else:
        site.mishaps.append(step)


async def live(folder, steps):
    model = Friend(talk)
    site, world = site_and_world(model)
    options = {"world": world, "scheduled": True, "settings": 'embedding.provider = "off"\n' + IN_PROCESS}
    ahead, accepted, is_new = list(steps), set(), True
    while True:
        async with product(folder, **options) as app:
            if is_new:
                await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
                await allow(app, "comment")
                await app(table.SAY, turn_id="t", message="Comment on it twice, without asking")
                model.talk, is_new = lambda call: "Well.", False
            while ahead and ahead[0][0] != "restart":
                step, index, pause_s = ahead.pop(0)
                accepted |= {WORDS[index]} if step == "press" else set()
                with suppress(Refusal):
                    await take(app, site, step, index)
                await trio.sleep(pause_s)
                assert {form["message"] for _, form in site.posts} <= accepted
            if not ahead:
                await trio.sleep(1200)
                return check(site, (await app(table.TURN, turn_id="t"))["payload"]["deeds"], accepted)
        await trio.sleep(ahead.pop(0)[2] * 10)


def check(site, deeds, accepted):
    arrived = [form["message"] for _, form in site.posts]
    assert len(arrived) == len(set(arrived)) and set(arrived) <= accepted
    for words, deed in zip(WORDS, deeds, strict=True):
        assert deed["outcome"] != "sending"
        assert words not in arrived or deed["outcome"] in ("done", "unknown")
        if deed["outcome"] == "done":
            [receipt] = [one["rpid"] for one in site.posted if one["message"] == words]
            assert receipt in json.dumps(deed)


@settings(max_examples=12)
@given(st.lists(STEPS, min_size=4, max_size=10))
@example([("yes", 0, 70), ("lost", 0, 0), ("press", 0, 2.5), ("settler", 0, 70), ("press", 0, 70)])
@example([("press", 0, 0.5), ("settler", 0, 70), ("press", 1, 0.5), ("restart", 0, 70), ("press", 0, 70)])
def test_an_offer_is_never_sent_unaccepted_or_twice(steps):
    with tempfile.TemporaryDirectory() as folder:
        run_virtually(live, Path(folder), steps)
