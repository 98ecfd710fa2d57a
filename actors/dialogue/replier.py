"""Takes one pending turn to its end: completed, with its event and its cards, or failed, with nothing left behind."""

import logging
from contextlib import suppress
from functools import partial
from pathlib import Path
from sqlite3 import Connection

import trio
from attrs import evolve, frozen

from actors.dialogue import topics, video_requests
from actors.dialogue.agent import AgentRun, Outfit
from actors.dialogue.by_rule import HELP, Clerk, Reach
from actors.dialogue.jobs import Decision
from actors.dialogue.pasted import pasted_in, to_archive
from actors.dialogue.requests import Command, Find, Request, Show, Wishes, stance_of, understand
from actors.dialogue.stage import Draft
from actors.dialogue.tools import Errand
from actors.dialogue.tutor import Tutor
from actors.llm.calls import ModelFailure
from actors.pool.keeper import PoolKeeper
from actors.soul.confusions import answer_named
from storage import events, recommendations, runs, turns
from storage.claims import Kind
from storage.records import Basis, Event, EventKind, Item
from storage.turns import NO_WORDS, ORIGIN, Action, Learning, Outcome, Status, Turn
from storage.wording import Refusal, Text
from supervision.mailbox import ActorGone

log = logging.getLogger(__name__)

TURN_TIMEOUT_S = 300.0
# A turn that was cut short by a restart or a crash is begun again, this often in all.
MOST_RUNS = 3
CARDS_REMEMBERED_FOR = 10

_TOO_SLOW = Text("等了太久也没有回答，请重试。", "No answer came in time. Try again.")
_INTERRUPTED = Text("回答被打断了，请重试。", "The answer was interrupted. Try again.")
_NEEDS_MODEL = Text(
    "这句话我需要语言模型才能听懂，可以在“模型”页添加一个。\n\n{help}",
    "I need a language model to understand that. You can add one on the Model page.\n\n{help}",
).fill(help=HELP)
_ONLY_ENCLOSED = Text(
    "收到了。没有语言模型，我只懂你打出来的指令；可以在“模型”页添加一个。",
    "I have it. Without a language model I follow only commands that you type. You can add one on the Model page.",
)
_USE_THE_BUTTONS = Text(
    "没有语言模型，我读不懂这个回答。请点卡片上的按钮，或者在“模型”页添加一个模型。",
    "Without a language model I cannot read that answer. Use the card's buttons, or add a model on the Model page.",
)
_NOTED = Text("好，记下了。", "Noted.")
_PARTLY = Text(
    "其余的话我需要语言模型才能听懂，可以在“模型”页添加一个。",
    "I need a language model to understand the rest. You can add one on the Model page.",
)
_NO_CHAT = Text("现在没法多聊：{why}", "I cannot say more just now. {why}")
# With these, there is nothing for a model to add.
_CONVERSATIONAL = (Action.MORE, Action.LESS)


@frozen
class _Answer:
    reply: Text
    is_command: bool = False
    needs_model: bool = False


class Replier:
    def __init__(self, outfit: Outfit, reach: Reach, keeper: PoolKeeper, traces: Path) -> None:
        self._outfit, self._briefer, self._keeper, self._traces = outfit, reach.briefer, keeper, traces
        self._around, self._clerk, self._profile = outfit.around, Clerk(outfit, reach), reach.profile
        self._archive = reach.archive
        self._viewer = reach.viewer

    async def reply_to(self, turn: Turn) -> None:
        """Raises `Refusal` only if the turn could not even be marked as failed."""
        try:
            if problem := await self._attempt(turn):
                await self._fail(turn, problem)
        finally:
            self._outfit.stage.show(Draft())
        self._outfit.stage.moved()

    async def _attempt(self, turn: Turn) -> Text | None:
        if turn.runs >= MOST_RUNS:
            return _INTERRUPTED
        database, now = self._around.database, self._around.world.now
        await database.write(
            lambda db: turns.update(db, turn.turn_id, now(), runs=turn.runs + 1), urgent=True
        )
        try:
            errand = Errand(await database.read(partial(_last_cards, turn)), message=turn.message)
            with trio.fail_after(TURN_TIMEOUT_S):
                answer = await self._answer(turn, errand)
            await self._keeper.hand_out(partial(self._complete, turn, answer, errand))
        except Refusal as refusal:
            return refusal.text
        except trio.TooSlowError:
            return _TOO_SLOW
        except ActorGone:
            return _INTERRUPTED
        return None

    async def _answer(self, turn: Turn, errand: Errand) -> _Answer:
        request, stance = understand(turn.message), stance_of(turn.message)
        if isinstance(request, Command):
            return _Answer(await self._clerk.obey(turn, request), is_command=True)
        is_dictated = isinstance(request, Wishes) and any(
            wish.action is Action.REMEMBER or wish.content for wish in request.wishes
        )
        if not is_dictated and (urls := to_archive(turn.message)):
            return _Answer(await self._archive(urls, errand), is_command=True)
        if not is_dictated and (pasted := pasted_in(turn.message)):
            has_model = self._outfit.reader.has_model
            if not video_requests.asks_about_video(turn.message, has_model=has_model):
                return _Answer(await self._clerk.follow_links(turn, pasted, errand), is_command=True)
            if has_model:
                return _Answer((await self._run_agent(turn, errand))[0])
            return _Answer(
                await video_requests.weigh_by_rule(self._outfit, self._viewer, turn), is_command=True
            )
        if sent := await video_requests.send_if_told(self._outfit, turn):
            return _Answer(sent, is_command=True)
        offering = await self._around.database.read(partial(turns.offering, before=turn.number))
        if offering and not turn.anchor and stance in ("yes", "no"):
            outcome = Outcome.DONE if stance == "yes" else Outcome.UNDONE
            return _Answer(await self._clerk.answer_offers(offering, outcome), is_command=True)
        problems: list[Text] = []
        if isinstance(request, Wishes):
            problems = await self._clerk.grant(turn, request.wishes, errand)
            if request.whole and (
                problems or not any(wish.action in _CONVERSATIONAL for wish in request.wishes)
            ):
                return _Answer(Text.lines(problems), is_command=True)
        if isinstance(request, Show) or not self._outfit.reader.has_model:
            return await self._without_model(turn, request, errand, problems)
        try:
            reply, trace = await self._run_agent(turn, errand)
        except ModelFailure as failure:
            if request is None and not self._is_plain_answer(turn):
                raise
            lines = [_NO_CHAT.fill(why=failure.text), *problems]
            if isinstance(request, Find):
                lines.append(await self._clerk.fetch(turn, request, errand))
            return _Answer(Text.lines(lines))
        if isinstance(request, Find) and not trace.steps:
            # A model that calls no tool can only have made its findings up.
            reply = await self._clerk.fetch(turn, request, errand)
        return _Answer(Text.lines([*problems, reply]))

    async def _without_model(
        self, turn: Turn, request: Request | None, errand: Errand, problems: list[Text]
    ) -> _Answer:
        if isinstance(request, Show | Find):
            return _Answer(await self._clerk.fetch(turn, request, errand), is_command=True)
        if isinstance(request, Wishes):
            rest = [] if request.whole else [_PARTLY]
            return _Answer(
                Text.lines([*problems, *rest]), is_command=request.whole, needs_model=not request.whole
            )
        if turn.anchor is None:
            return _Answer(_NEEDS_MODEL if turn.message else _ONLY_ENCLOSED, needs_model=True)
        return _Answer(_NOTED) if self._is_plain_answer(turn) else _Answer(_USE_THE_BUTTONS, needs_model=True)

    def _is_plain_answer(self, turn: Turn) -> bool:
        if turn.anchor is None:
            return False
        stance = stance_of(turn.message)
        claim = topics.by_ref(self._profile.value.claims).get(turn.anchor.ref)
        if claim and claim.kind is Kind.CONFUSION:
            # A question has other answers than yes and no.
            return stance == "later" or answer_named(claim, turn.message) is not None
        return stance is not None

    async def _run_agent(self, turn: Turn, errand: Errand) -> tuple[Text, runs.Run]:
        turn = await self._around.database.read(partial(turns.get, turn_id=turn.turn_id))
        tutor = Tutor(self._outfit.lessons)
        context = await self._briefer.context(turn, self._outfit.declared, tutor)
        errand.cited += await self._briefer.note_sent(context)
        run, problem = AgentRun(self._outfit, turn, errand, tutor), _TOO_SLOW.en
        try:
            reply = await run.converse(context.prompt)
            problem = ""
            await run.leave_lessons()
            return reply, run.trace
        except ModelFailure as failure:
            problem = failure.text.en
            raise
        finally:
            await self._keep(
                evolve(run.trace, problem=problem, took_s=self._around.world.now() - run.trace.at_s)
            )

    async def _keep(self, trace: runs.Run) -> None:
        with trio.CancelScope(shield=True):
            try:
                await self._around.world.blocking(partial(runs.save, self._traces, trace))
            except Refusal as refusal:
                log.warning("%s", refusal)

    def _complete(self, turn: Turn, answer: _Answer, errand: Errand, db: Connection) -> list[Item]:
        now_s, position = self._around.world.now(), None
        # Enclosures that came alone are nothing to learn from.
        is_conversation = bool(turn.message) and not answer.is_command
        # In a pause, only a message that a card cites or a verdict may rest on is recorded.
        is_noted = turn.anchor is not None or self._around.settings.value.learning
        if errand.picks or (is_noted and is_conversation):
            # Reflection reads it with no conversation around it.
            about = turn.subject_title or (turn.subject_id if turn.scope in topics.PROBE_KINDS else "")
            words = f"{about}: {turn.message}" if about else turn.message
            said = Event(
                f"chat:{self._around.world.new_id()}", EventKind.DIALOGUE, ORIGIN, turn.created_s, None, words
            )
            position = events.append(db, [said], now_s)[0].position
        picks = [
            (c, evolve(why, position=position) if why.basis is Basis.SAID else why) for c, why in errand.picks
        ]
        cards = recommendations.hand_out(db, picks, now_s)
        turns.update(
            db,
            turn.turn_id,
            now_s,
            status=Status.COMPLETED,
            reply=answer.reply,
            is_command=answer.is_command,
            needs_model=answer.needs_model,
            picks=tuple(card.id for card in cards),
            position=position,
            cited=tuple(dict.fromkeys(errand.cited)),
            learning=Learning.DUE if is_conversation else Learning.NOT_DUE,
        )
        return [card.item for card in cards]

    async def _fail(self, turn: Turn, problem: Text) -> None:
        """What cannot be taken back stays on the turn, for the user to see."""
        database, now = self._around.database, self._around.world.now
        current = await database.read(partial(turns.get, turn_id=turn.turn_id))
        # The keeper may have died just after it committed the answer.
        for deed in reversed(current.deeds if current.status is Status.PENDING else ()):
            if deed.outcome is Outcome.DONE:
                with suppress(Refusal, ActorGone):
                    await self._outfit.settler.decide(turn.turn_id, Decision(deed.wish, Outcome.UNDONE))

        def fail(db: Connection) -> None:
            stored = turns.get(db, turn.turn_id)
            standing = tuple(deed for deed in stored.deeds if deed.outcome is Outcome.DONE)
            if stored.status is Status.PENDING:
                turns.update(
                    db,
                    turn.turn_id,
                    now(),
                    status=Status.FAILED,
                    reply=NO_WORDS,
                    error=problem,
                    deeds=standing,
                )

        await database.write(fail, urgent=True)


def _last_cards(turn: Turn, db: Connection) -> list[Item]:
    earlier = turns.latest(db, CARDS_REMEMBERED_FOR, before=turn.number)
    picks = next((one.picks for one in reversed(earlier) if one.picks), ())
    return [card.item for number in picks if (card := recommendations.get(db, number))]
