"""What the settlement worker does with a completed turn. Every step may be done again after a crash."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Literal

from actors.contracts.news import ProbeAnswered
from actors.contracts.surroundings import Surroundings
from actors.dialogue import cards, topics
from actors.dialogue.granting import is_overtaken
from actors.dialogue.hands import Hands
from actors.dialogue.jobs import Decision
from actors.dialogue.reading import Reader
from actors.dialogue.requests import Wishes, stance_of, understand
from actors.journal.signals import Signal
from actors.llm.calls import Fault, ModelFailure, Priority
from actors.soul import confusions, probes
from actors.soul.confusions import Attribution
from actors.soul.edits import Pen
from actors.soul.thoughts import Thought, Weighing
from storage import claims, turns
from storage.claims import Claim
from storage.records import Basis
from storage.turns import Action, Anchor, Learning, Scope, Turn
from storage.wording import Cause, Refusal

MOST_REPLAYS = 5
# A turn that the model keeps failing on, or that keeps crashing the worker, is left to reflection.
MOST_READINGS = 3

# Saving and writing need the agent, to say what.
_LEARNED = (
    Action.MORE,
    Action.LESS,
    Action.BLOCK_WORD,
    Action.BLOCK_CREATOR,
    Action.UNBLOCK,
    Action.MAX_MINUTES,
    Action.REMEMBER,
)
_ABOUT_THE_TURN = (Fault.UNUSABLE_REPLY, Fault.CONTENT, Fault.TOO_LONG, Fault.REQUEST)
_OPEN_ENDED = {
    "later": "they would rather leave it for now",
    "unsure": "they talk about it, with no clear answer yet",
    "unrelated": "they talk about something else",
}
_ON_A_GUESS = {"yes": "they agree", "no": "they disagree", **_OPEN_ENDED}
_ON_A_HYPOTHESIS = {**_ON_A_GUESS, "instead": "they disagree, and give the true reason"}
_PROBE_RESPONSES: dict[str, tuple[Literal["confirm", "reject", "defer"], str]] = {
    "yes": ("confirm", "confirmed"),
    "no": ("reject", "rejected"),
    "later": ("defer", "deferred"),
}


class Learner:
    def __init__(self, around: Surroundings, hands: Hands, reader: Reader) -> None:
        self._around, self._hands, self._reader = around, hands, reader

    async def learn(self, turn_id: str) -> bool:
        """False if the model could not read it. It then stays due."""
        turn = await self._around.database.read(partial(turns.find, turn_id=turn_id))
        if turn is None or turn.learning not in (Learning.DUE, Learning.REPLAY):
            return True
        if turn.readings < MOST_READINGS:
            await self._update(turn, readings=turn.readings + 1)
            faults = []
            for step in (self._read_anchor_once, self._take_lesson):
                try:
                    await step(turn)
                except ModelFailure as failure:
                    faults.append(failure.fault)
            if faults:
                if not any(fault in _ABOUT_THE_TURN for fault in faults):
                    await self._update(turn, readings=turn.readings)
                return False
        await self._update(turn, learning=Learning.DONE)
        return True

    async def apply_confusion_reply(self, turn_id: str) -> bool:
        """It never overtakes an earlier reply that is waiting to be replayed."""
        if await self.replay() and await self.learn(turn_id):
            return True
        await self._hands.write(partial(_queue_for_replay, turn_id))
        return False

    async def replay(self) -> bool:
        """Stops at the first that fails again."""
        for turn in await self._around.database.read(partial(turns.to_learn, learning=Learning.REPLAY)):
            if not await self.learn(turn.turn_id):
                return False
        return True

    async def _update(self, turn: Turn, **changes: object) -> None:
        now_s = self._around.world.now()
        await self._around.database.write(
            lambda db: turns.update(db, turn.turn_id, now_s, **changes), urgent=True
        )

    async def _read_anchor_once(self, turn: Turn) -> None:
        """Or a second reading would bring back a verdict that the user has undone since."""
        if turn.anchor and not turn.is_anchor_read:
            await self._settle_anchor(turn, turn.anchor)
            await self._update(turn, is_anchor_read=True)

    async def _settle_anchor(self, turn: Turn, anchor: Anchor) -> None:
        """Only ever the anchor that was frozen with the turn, whatever is being talked about by now."""
        profile = self._hands.profile
        if anchor.kind in topics.PROBE_KINDS:
            if probe := topics.probe_behind(profile, anchor):
                await self._settle_probe(turn, anchor, probe)
            return
        claim = topics.by_ref(profile.claims).get(anchor.ref)
        agenda = await self._around.database.read(topics.load_agenda)
        had_moved_on = anchor.generation == agenda.abandoned and not turn.reply_to
        if claim is None or not topics.is_open(claim) or had_moved_on:
            return
        if anchor.kind is Scope.CONFUSION:
            option = await self._answer_to_question(turn, claim)
        else:
            option = await self._option(turn, topics.title_of(claim).en, _ON_A_HYPOTHESIS)
        await self._act_on(option, turn, anchor)

    async def _act_on(self, option: str, turn: Turn, anchor: Anchor) -> None:
        hands, ref = self._hands, anchor.ref
        if option in ("yes", "no", "instead"):
            instead = turn if option == "instead" else None
            await hands.write(
                partial(cards.settle_hypothesis, ref=ref, agrees=option == "yes", instead=instead)
            )
        elif option in tuple(Attribution):
            await hands.write(
                lambda pen: cards.settle_confusion(pen, hands.profile, ref, Attribution(option))
            )
            await hands.follow_edit()
        elif option == "later":
            await hands.write(partial(cards.defer, ref=ref))
        elif option == "unrelated":
            await hands.write(partial(cards.abandon, anchor=anchor))

    async def _settle_probe(self, turn: Turn, anchor: Anchor, probe: Claim) -> None:
        would = topics.would(probe)
        option = await self._option(turn, f"a guess that they would {would} {probe.text.en}", _ON_A_GUESS)
        if option in _PROBE_RESPONSES:
            (response, action), hands = _PROBE_RESPONSES[option], self._hands
            if await hands.write(
                lambda pen: probes.answer_probe(pen, hands.profile, probe.kind, anchor.ref, response)
            ):
                self._around.news.publish(ProbeAnswered(probe.kind, action, anchor.ref))
                await hands.follow_edit()

    async def _answer_to_question(self, turn: Turn, confusion: Claim) -> str:
        if named := confusions.answer_named(confusion, turn.message):
            return named
        options: dict[str, str] = {one: words.en for one, words in confusions.answers_to(confusion).items()}
        put = f"{confusion.text.en} {confusions.question_about(confusion).en}"
        return await self._option(turn, put, options | _OPEN_ENDED)

    async def _option(self, turn: Turn, put: str, options: Mapping[str, str]) -> str:
        earlier = await self._around.database.read(partial(turns.latest, limit=1, before=turn.number))
        # After a question of the model's own, a bare "yes" may answer that instead.
        asked_on = (
            self._reader.has_model
            and earlier
            and earlier[0].anchor == turn.anchor
            and not earlier[0].is_command
        )
        last_said = earlier[0].reply.en if asked_on else ""
        if not last_said and (stance := stance_of(turn.message)) in options:
            return stance or ""
        if not self._reader.has_model:
            return "unsure"
        return await self._reader.choice(put, last_said, turn.message, options)

    async def _take_lesson(self, turn: Turn) -> None:
        request = understand(turn.message)
        is_plain = stance_of(turn.message) or (isinstance(request, Wishes) and request.whole)
        # A turn from a pause has no event.
        may_learn = turn.position is not None and self._around.settings.value.learning
        if is_plain or not (may_learn and self._reader.has_model):
            return
        lesson = await self._reader.lesson(turn, Priority.CORRECTION)
        for wish in lesson.wishes:
            if wish.action in _LEARNED and not is_overtaken(self._hands.profile, wish, turn.created_s):
                try:
                    await self._hands.decide(turn.turn_id, Decision(wish))
                except Refusal as refusal:
                    # A wish that makes no sense is dropped. After a fault of ours, the turn stays due.
                    if refusal.cause is Cause.UNAVAILABLE:
                        raise
        if lesson.guess:
            await self._hands.write(partial(self._propose, turn, lesson.guess))

    def _propose(self, turn: Turn, guess: str, pen: Pen) -> None:
        """Held to the same rules as any thought of a model's."""
        position = turn.position or 0
        said = Signal(f"said {position}", Basis.SAID, 1, turn.created_s, position, None, turn.message)
        weighing = Weighing(self._hands.profile, [said], [Thought("insight", guess, [1])], "off")
        for revision in weighing.revisions():
            claims.revise(pen.db, revision, pen.now_s)


def _queue_for_replay(turn_id: str, pen: Pen) -> None:
    """The oldest make room. Their question stays open, and their words still reach reflection."""
    with suppress(Refusal):
        if turns.get(pen.db, turn_id).learning is Learning.DUE:
            turns.update(pen.db, turn_id, pen.now_s, learning=Learning.REPLAY)
    for turn in turns.to_learn(pen.db, Learning.REPLAY)[:-MOST_REPLAYS]:
        turns.update(pen.db, turn.turn_id, pen.now_s, learning=Learning.DONE)
