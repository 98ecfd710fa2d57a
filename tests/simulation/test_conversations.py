"""Several surfaces talk and press buttons at once, while actors die, the model fails and settings reload."""

import os
import tempfile
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import pytest
import trio
from attrs import frozen
from hypothesis import given, settings
from hypothesis import strategies as st

from actors.contracts.world import HOUR_S
from gateway.operations import table
from storage import turns
from storage.wording import Refusal
from supervision.mailbox import ActorGone
from supervision.supervisor import GaveUp
from tests.actors.dialogue.talking import talker
from tests.simulation.life import noting_crashes
from tests.standins.friend import Friend, calls, results
from tests.virtual_time import run_virtually

HYPOTHESES = ("You watch to unwind.", "You admire craft.", "You like a puzzle.")
VERDICTS = {"yes": "confirmed", "confirm": "confirmed", "no": "rejected", "reject": "rejected"}
ACTORS = ("settler", "conversation", "profiler", "keeper", "gate", "settings", "rulebook", "learner")


def read(message):
    return [("more", message.split()[-1])] if "fallen for" in message else []


def talk(call):
    """Half the time the agent makes the change itself, and the reading afterwards must not make it again."""
    if "quite fallen for" in call.prompt and not results(call):
        return calls(("edit", {"action": "more", "subject": call.prompt.split()[-1]}))
    return "Why is that?"


class Talks:
    def __init__(self):
        self.model = Friend(talk, read)
        self.model.delay_s = 2
        self.model.choose = lambda call: (
            word if (word := call.prompt.split()[-1]) in ("yes", "no") else "unrelated"
        )
        self.cards, self.messages, self.crashes = [], {}, []
        # By card: the verdicts that were asked for, and the answers that came back.
        self.pressed, self.answers = defaultdict(set), defaultdict(list)

    async def press(self, person, number, action):
        if action in ("confirm", "reject"):
            self.pressed[number].add(action)
        self.answers[number].append(await person.act(self.cards[number], action))

    async def send(self, person, message):
        self.messages[turn_id := f"turn {len(self.messages)}"] = message
        await person.app(table.SEND_TURN, turn_id=turn_id, message=message)


@frozen
class Press:
    card: int
    action: str

    async def happen(self, talks, person):
        await talks.press(person, self.card, self.action)


@frozen
class Reply:
    card: int
    words: str

    async def happen(self, talks, person):
        await person.app(table.OPEN_TOPIC, ref=talks.cards[self.card]["subject_id"])
        await talks.send(person, self.words)


@frozen
class Tell:
    opening: str

    async def happen(self, talks, person):
        await talks.send(
            person,
            f"{self.opening} hobby{chr(97 + len(talks.messages) % 26) * (1 + len(talks.messages) // 26)}",
        )


@frozen
class MarkUseful:
    async def happen(self, talks, person):
        await talks.send(person, "useful 1")


@frozen
class Kill:
    actor: str
    after_s: int
    checkpoints: int

    async def happen(self, talks, person):
        await trio.sleep(self.after_s)
        for _ in range(self.checkpoints):
            await trio.lowlevel.checkpoint()
        person.app.tree.supervisor.kill(self.actor)


@frozen
class Reload:
    level: int

    async def happen(self, talks, person):
        await person.app(table.SET_ADVENTURE, level=self.level)


@frozen
class ModelFails:
    status: int

    async def happen(self, talks, person):
        talks.model.misbehave(self.status, 3)


cards = st.integers(0, len(HYPOTHESES) - 1)
acts = st.one_of(
    st.builds(Press, cards, st.sampled_from(["confirm", "reject", "discuss", "defer"])),
    st.builds(Reply, cards, st.sampled_from(["yes", "no"])),
    st.builds(Tell, st.sampled_from(["I have fallen for", "I have quite fallen for", "more", "remember"])),
    st.builds(MarkUseful),
    st.builds(Kill, st.sampled_from(ACTORS), st.sampled_from([0, 2, 4, 6]), st.integers(0, 150)),
    st.builds(Reload, st.integers(0, 5)),
    st.builds(ModelFails, st.sampled_from([429, 500])),
)
# Acts that happen at once, how long they are given, and whether the whole process then restarts.
scenes = st.tuples(
    st.lists(acts, min_size=3, max_size=8), st.sampled_from([0.01, 1.5, 3, 5, 70]), st.booleans()
)


async def attempt(act, talks, person):
    with suppress(Refusal):
        await act.happen(talks, person)


async def live(talks, folder, script):
    async with talker(folder, talks.model, history=False) as person:
        await person.watch(美食=3)
        await person.say("remember I like tea")
        await person.suppose(*HYPOTHESES)
        talks.cards = [await person.open(text) for text in HYPOTHESES]
    ahead = list(script)
    while ahead:
        with suppress(GaveUp):
            async with talker(folder, talks.model) as person, trio.open_nursery() as nursery:
                restart = False
                while ahead and not restart:
                    some, given_s, restart = ahead.pop(0)
                    for act in some:
                        nursery.start_soon(attempt, act, talks, person)
                    await trio.sleep(given_s)
                nursery.cancel_scope.cancel()
    talks.model.behave()
    async with talker(folder, talks.model) as person:
        await send_everything_again(talks, person)
        await each_reply_counts_for_its_own_card(talks, person)
        await each_card_has_one_verdict(talks, person)
        await nothing_learned_is_lost_or_doubled(talks, person)


async def send_everything_again(talks, person):
    """As clients do when they cannot tell what came of it."""
    for turn_id, message in talks.messages.items():
        turn = await person.answered(await person.app(table.SEND_TURN, turn_id=turn_id, message=message))
        await person.answered(await person.app(table.RETRY_TURN, turn_id=turn["turn_id"]))
    await trio.sleep(HOUR_S)


async def each_reply_counts_for_its_own_card(talks, person):
    """Before any button is pressed again, which would hide a verdict that was lost."""
    anchored = await person.app.tree.around.database.read(
        lambda db: [turn for turn in turns.every(db) if turn.anchor]
    )
    # After talk of something else, a reply rightly settles nothing.
    left = {turn.anchor for turn in anchored if turn.message not in ("yes", "no")}
    for number, card in enumerate(talks.cards):
        replies = [t for t in anchored if t.anchor.ref == card["subject_id"] and t.message in ("yes", "no")]
        asked_for = {VERDICTS[words] for words in (*talks.pressed[number], *(t.message for t in replies))}
        if (state := await person.state(card)) in VERDICTS.values():
            assert state in asked_for
        else:
            assert {turn.anchor for turn in replies} <= left


async def each_card_has_one_verdict(talks, person):
    for number, actions in talks.pressed.items():
        for action in sorted(actions):
            await talks.press(person, number, action)
    for number, (card, text) in enumerate(zip(talks.cards, HYPOTHESES, strict=True)):
        state, answers = await person.state(card), talks.answers[number]
        logged = [
            verdict
            for verdict in ("confirmed", "rejected")
            for _ in range(await person.logged(f"{verdict}: {text}"))
        ]
        assert logged == ([state] if talks.pressed[number] or state in ("confirmed", "rejected") else [])
        assert {answer["verdict"] for answer in answers} <= {"", state}
        assert sum(answer["outcome"] == "applied" for answer in answers) <= 1
        assert not logged or text not in [one["title"] for one in await person.pending()]


async def nothing_learned_is_lost_or_doubled(talks, person):
    said = Counter(talks.messages.values())
    history = {turn["turn_id"]: turn for turn in await person.history()}
    assert {history[turn_id]["status"] for turn_id in talks.messages} <= {"completed"}
    assert await person.app.rows("SELECT turn_id FROM turns WHERE learning IN ('due', 'replay')") == []
    events = Counter(
        text for (text,) in await person.app.rows("SELECT text FROM events WHERE origin = 'chat'")
    )
    for message in (message for message in said if "hobby" in message):
        hobby = message.split()[-1]
        is_memory = message.startswith("remember")
        assert await person.logged(f'): {hobby}"' if is_memory else f"added “{hobby}”") == 1
        assert events[message] == (0 if is_memory else 1)
    [tea] = [
        claim for claim in person.app.tree.profiler.profile.value.claims if claim.text.en == "I like tea"
    ]
    assert tea.details["useful"] == said["useful 1"]


def run(script, seed):
    talks = Talks()
    with tempfile.TemporaryDirectory() as folder, noting_crashes(talks.crashes):
        run_virtually(live, talks, Path(folder), script, seed=seed)
    for crash in talks.crashes:
        assert ExceptionGroup("", [crash]).split((ActorGone, GaveUp, trio.TooSlowError))[1] is None, repr(
            crash
        )


@settings(max_examples=int(os.environ.get("LIVES", "15")))
@given(st.lists(scenes, min_size=2, max_size=5), st.integers(0, 2**32))
def test_one_verdict_for_each_card_and_no_learning_lost_or_doubled(script, seed):
    run(script, seed)


@pytest.mark.parametrize("actor", ["settler", "conversation", "profiler"])
def test_whoever_dies_at_whichever_checkpoint_of_a_change(actor):
    deaths = [
        ([MarkUseful(), Tell("more"), Kill(actor, 0, checkpoints)], 70, False)
        for checkpoints in range(0, 120, 6)
    ]
    run(deaths, seed=1)


def test_the_anchor_moves_during_a_reply_and_the_process_ends_during_a_reading():
    run(
        [
            ([Reply(0, "yes")], 1.5, False),
            ([Press(1, "discuss")], 70, False),
            ([Press(1, "defer")], 5, False),
            ([Tell("I have fallen for")], 3, True),
        ],
        seed=1,
    )
