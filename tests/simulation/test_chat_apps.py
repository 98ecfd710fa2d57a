"""Whatever dies, repeats or is refused, the owner's every message is answered once, and nobody else's is."""

import re
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import pytest
import trio
from attrs import evolve
from hypothesis import example, given, settings
from hypothesis import strategies as st

from actors.channels import admission, postman
from actors.channels.wiring import PARKED_S
from storage import inbox, writes
from tests.gateway.chat.chatting import Chat
from tests.in_process import NO_DELIVERY
from tests.simulation import invariants
from tests.simulation.blows import Fuse, make_disk, strike
from tests.simulation.life import noting_crashes
from tests.standins.critic import IN_PROCESS
from tests.standins.friend import Friend
from tests.virtual_time import run_virtually

BLOWS = ("process", "ledger", "conversation", "{app}.line", "{app}.postman", "{app}.answerer", "disk")
MISHAPS = ("", "repeat", "stranger", "refusal", "lost answer", "dropped")


def echo(call):
    return "Heard " + " ".join(re.findall(r"word\d+", call.prompt))


class Chatter:
    """Each round is one numbered message, a mishap, and a blow some transactions later."""

    def __init__(self, folder, name):
        self.chat = Chat(folder, name, {"model.example": Friend(talk=echo)})
        self.fuse, self.said, self.crashes, self.process = Fuse(), [], [], None
        self.chat.world = evolve(self.chat.world, blocking=self.fuse.work)

    async def live(self, rounds):
        chat, rounds = self.chat, iter(rounds)
        async with chat.running(NO_DELIVERY + IN_PROCESS):
            await chat.connect()
            await chat.ask(await chat.code())
        with noting_crashes(self.crashes):
            while True:
                with trio.CancelScope() as self.process:
                    async with chat.running():
                        await trio.sleep(60)
                        for one in rounds:
                            await self._round(*one)
                        return await self._check()

    async def _round(self, ending, mishap, blow, step, pause_s):
        phone, is_wechat = self.chat.phone, self.chat.name == "wechat"
        if blow:
            self.fuse.light(
                step, partial(strike, self.chat.app, blow.format(app=self.chat.name), self.process)
            )
        self.said.append(f"word{len(self.said)}")
        message_id = phone.say(self.said[-1] + ending)
        if mishap == "repeat":
            phone.redeliver(message_id)
        elif mishap == "stranger":
            phone.say("word999!!", sender=self.chat.stranger)
        elif mishap == "lost answer":
            phone.lose_next_answer()
        elif mishap == "dropped":
            phone.fail_polls(2) if is_wechat else phone.drop()
        phone.refuses = mishap == "refusal" and self.refusals_left()
        await trio.sleep(pause_s)
        self.fuse.put_out()
        make_disk(self.chat.app, read_only=False)

    def refusals_left(self):
        """A reply is given up at its third refusal, and each message of the owner's may bring one."""
        return len(self.said) < postman.MOST_REFUSALS

    async def _check(self):
        chat = self.chat
        chat.phone.refuses = False
        await trio.sleep(PARKED_S + 100)
        if chat.name == "qq":
            # A bridge has no cursor, so what it sent to a dying connection is only here if it is sent again.
            for message_id in list(chat.phone._said):
                chat.phone.redeliver(message_id)
        await trio.sleep(PARKED_S + 100)
        chat.phone.say("help")
        assert any("picks / today" in text for text in await chat.heard(120))
        invariants.no_actor_crashed_on_a_bug(self, None)
        assert await chat.app.rows("SELECT * FROM inbox WHERE stage != 'answered'") == []
        assert ((await chat.view())["undelivered"], chat.stranger in {one.to for one in chat.phone.sent}) == (
            0,
            False,
        )
        asked = Counter(word for turn in await chat.turns() for word in turn["message"].split())
        assert asked == Counter(self.said), "a message was lost or taken twice"
        delivered = Counter(one.text for one in chat.phone.sent if one.text.startswith("Heard"))
        assert set(delivered.values()) <= {1}, "a reply was sent twice"
        unknown = await chat.app.rows("SELECT write FROM writes WHERE state = 'unknown'")
        told = set(re.findall(r"word\d+", f"{[*delivered]} {unknown}"))
        # A turn that was cut short is answered with an apology, which has no number in it.
        replies = [*(one.text for one in chat.phone.sent[1:-1]), *(write for (write,) in unknown)]
        apologies = sum("Heard" not in text for text in replies)
        unanswered = [turn for turn in await chat.turns() if not told >= set(turn["message"].split())]
        assert len(unanswered) <= apologies, "a reply was lost"


def live(name, rounds, seed=0):
    with tempfile.TemporaryDirectory() as folder:
        run_virtually(Chatter(Path(folder), name).live, rounds, seed=seed)


a_round = st.tuples(
    st.sampled_from(["", "..", "!!"]),
    st.sampled_from(MISHAPS),
    st.sampled_from(BLOWS),
    st.integers(0, 120),
    st.sampled_from([1, 8, 100]),
)


@settings(max_examples=15)
@given(st.sampled_from(["wechat", "qq"]), st.lists(a_round, min_size=1, max_size=8), st.integers(0, 2**32))
@example("wechat", [("!!", "", "process", step, 8) for step in range(0, 90, 2)], 0)
@example("qq", [("!!", "", "{app}.postman", step, 100) for step in range(30, 90, 3)], 0)
def test_each_message_is_answered_once(name, rounds, seed):
    live(name, rounds, seed)


def forgetting_what_came(patch):
    patch.setattr(inbox, "has", lambda db, channel, message_id: False)
    add = inbox.add
    patch.setattr(inbox, "add", lambda db, channel, _, one: add(db, channel, f"{db.total_changes}", one))


def hearing_anyone(patch):
    admit = admission.admit

    def as_the_owner(db, channel, arrivals, *more):
        owner = admission.load(db, channel).owner
        return admit(db, channel, [evolve(one, sender=owner.id) if owner else one for one in arrivals], *more)

    patch.setattr(admission, "admit", as_the_owner)


def retrying_the_unknown(patch):
    patch.setattr(writes, "open_twin", lambda *_: None)
    conclude = postman._conclude
    as_refused = {postman.State.UNKNOWN: postman.State.REFUSED}
    patch.setattr(
        postman,
        "_conclude",
        lambda write, *more: conclude(evolve(write, state=as_refused.get(write.state, write.state)), *more),
    )


@pytest.mark.parametrize(
    ("plant", "mishap", "finding"),
    [
        (forgetting_what_came, "repeat", "taken twice"),
        (hearing_anyone, "stranger", "taken twice"),
        (retrying_the_unknown, "lost answer", "sent twice"),
    ],
)
def test_a_planted_bug_is_caught(monkeypatch, plant, mishap, finding):
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=finding):
        live("wechat", [("!!", mishap, "", 0, 100)])
