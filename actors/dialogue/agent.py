"""One bounded run of the agent: the model speaks or calls tools, and a watchdog decides what follows each step."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import trio
from attrs import evolve, field, frozen

from actors.contracts.surroundings import Surroundings
from actors.dialogue import fitting, watchdog
from actors.dialogue.jobs import Decision
from actors.dialogue.reading import Reader
from actors.dialogue.run_lessons import lessons_of
from actors.dialogue.settlement import Settler
from actors.dialogue.stage import Draft, Stage
from actors.dialogue.toolbox import CHOOSE, CONSULT, PLAN, Choice, Toolbox
from actors.dialogue.tools import AgentTool, Errand, Toolkit
from actors.dialogue.tutor import SECTION, Question, Tutor
from actors.dialogue.warrant import warranted
from actors.dialogue.watchdog import Move
from actors.llm import replies
from actors.llm.calls import Completion, Fault, Job, Message, ModelFailure, Priority, Tool, ToolCall
from actors.llm.models import Models
from actors.llm.packs import Prompt, estimate_tokens
from actors.memory.lessons.keeper import Lessons
from storage.runs import Run, Step
from storage.traces import Trim
from storage.turns import NO_WORDS, Outcome, Turn, Wish
from storage.wording import Cause, Refusal, Text
from supervision.mailbox import ActorGone

STEP_TIMEOUT_S = 240.0
RETRY_PAUSE_S = 2.0
MOST_OFFERS = 3
LONGEST_REPLY = 8000

_NUDGES = {
    Move.REPLAN: "That got nowhere. Make a new plan, and try something different.",
    Move.ASK_USER: "This is getting nowhere. Call no more tools. Say what you tried, and ask them how to go on.",
    Move.STOP: "You are out of steps. Call no more tools. Say what you did, and what is left.",
}
_LAST_WORDS = {
    Move.ASK_USER: Text(
        "我试了几种办法都没有结果。能换个说法，或者再多告诉我一点吗？",
        "I tried a few ways and got nowhere. Could you put it differently, or tell me more?",
    ),
    Move.STOP: Text("这件事步骤太多，我先停在这里。", "That took too many steps, so I have stopped here."),
}
_NOTHING_SAID = Text("模型没有给出回答。", "The model gave no answer.")
_OFFERED = "Not done yet: it needs their consent, and they have a button to give it."


class _WrongArguments(Refusal):
    pass


@frozen
class _Plan:
    steps: list[str] = field(metadata={"maxItems": watchdog.MOST_STEPS})


@frozen
class Outfit:
    """What every run works with."""

    around: Surroundings
    models: Models
    reader: Reader
    settler: Settler
    stage: Stage
    tools: Sequence[AgentTool[Any]]
    kits: Callable[[], Sequence[Toolkit]]
    lessons: Lessons

    @property
    def declared(self) -> list[Tool]:
        """As a run begins."""
        return _declared(Toolbox(self.tools, self.kits()))


class AgentRun:
    def __init__(self, outfit: Outfit, turn: Turn, errand: Errand, tutor: Tutor) -> None:
        self._outfit, self._turn, self._errand = outfit, turn, errand
        self._now = outfit.around.world.now
        # It counts as failed until it has ended in some other way.
        self.trace = Run(turn.turn_id, self._now(), turn.session, turn.message, "failed")
        self._toolbox = Toolbox(outfit.tools, outfit.kits())
        self._tutor = tutor
        self._said = ""
        self._replans = 0

    async def converse(self, prompt: Prompt) -> Text:
        """Raises `ModelFailure`."""
        move, later = Move.GO_ON, [section for section in prompt.sections if section.name != SECTION]
        while True:
            completion = await self._ask(prompt)
            if not completion.tool_calls or move in _LAST_WORDS:
                return self._ending(move, completion)
            results, move = await self._take_steps(completion.tool_calls)
            calling = Message("assistant", completion.text, tool_calls=completion.tool_calls)
            tools = _declared(self._toolbox) if prompt.tools else ()
            prompt = evolve(prompt, sections=later, tools=tools, history=[*prompt.history, calling, *results])

    async def leave_lessons(self) -> None:
        lessons = self._outfit.lessons
        await lessons.learn(list(lessons_of(self.trace, self._toolbox, lessons.environment)))

    def _ending(self, move: Move, completion: Completion) -> Text:
        reply = Text.verbatim(self._said.strip()[:LONGEST_REPLY])
        if move in _LAST_WORDS and (completion.tool_calls or not completion.text.strip()):
            reply = _LAST_WORDS[move]
        elif not (reply.en or self.trace.steps):
            raise ModelFailure(Fault.UNUSABLE_REPLY, _NOTHING_SAID)
        outcome: Literal["answered", "asked_user", "stopped"] = (
            "asked_user" if move is Move.ASK_USER else "stopped" if move is Move.STOP else "answered"
        )
        self.trace = evolve(self.trace, outcome=outcome, reply=reply.en)
        return reply

    async def _ask(self, prompt: Prompt) -> Completion:
        before = f"{self._said.rstrip()}\n\n".lstrip()
        heard = ""

        async def hear(piece: str) -> None:
            nonlocal heard
            heard += piece
            self._outfit.stage.show(Draft(self._turn.turn_id, before + heard))

        prompt, pack = await fitting.with_results_cut(self._outfit.models, prompt)
        trims: dict[Trim, None] = dict.fromkeys((*self.trace.trims, *pack.trims))
        self.trace = evolve(
            self.trace, trims=tuple(trims), calls=self.trace.calls + 1, lessons=self._tutor.offered
        )
        completion = await self._outfit.models.ask(Job.DIALOGUE, Priority.DIALOGUE, prompt, hear)
        self._said, usage = before + completion.text, completion.usage
        self.trace = evolve(
            self.trace,
            input_tokens=self.trace.input_tokens + (usage.input_tokens if usage else pack.input_tokens),
            output_tokens=self.trace.output_tokens
            + (usage.output_tokens if usage else estimate_tokens(heard)),
        )
        return completion

    async def _take_steps(self, calls: Sequence[ToolCall]) -> tuple[list[Message], Move]:
        """Every call gets a result, as providers demand, even those that come after the run has to end."""
        if not self.trace.plans and calls[0].name != PLAN:
            self.trace = evolve(self.trace, plans=(tuple(call.name for call in calls),))
        results, move = [], Move.GO_ON
        for call in calls:
            observation = "Not done."
            if move not in _LAST_WORDS:
                observation, move = await self._take_step(call)
                reviewed = await self._review() if move in (Move.REPLAN, Move.ASK_USER) else ""
                observation = _lines(observation or "Nothing found.", reviewed, _NUDGES.get(move, ""))
            results.append(Message("tool", observation, tool_call_id=call.id))
        return results, move

    async def _review(self) -> str:
        """The run has got nowhere, and is about to think again."""
        tools = dict.fromkeys(step.tool for step in self.trace.steps if self._toolbox.has(step.tool))
        about = {*tools, *filter(None, map(self._toolbox.skill_of, tools))}
        return await self._tutor.tell("review", self._turn.message, about)

    async def _take_step(self, call: ToolCall) -> tuple[str, Move]:
        while True:
            began_s = self._now()
            step, may_pass = await self._attempt(call)
            step = watchdog.weighed(evolve(step, took_s=self._now() - began_s), self.trace.steps)
            move = watchdog.next_move([*self.trace.steps, step], self._replans, may_pass=may_pass)
            self.trace = evolve(self.trace, steps=(*self.trace.steps, evolve(step, watchdog=move)))
            self._replans += move is Move.REPLAN
            if move is not Move.RETRY:
                return step.observation, move
            await trio.sleep(RETRY_PAUSE_S)

    async def _attempt(self, call: ToolCall) -> tuple[Step, bool]:
        """The step, and whether it failed in a way that waiting could mend."""
        step = partial(Step, call.name, call.arguments)
        try:
            with trio.fail_after(STEP_TIMEOUT_S):
                result = self._plan(call) if call.name == PLAN else await self._use(call)
                if isinstance(result, str):
                    return step(result, "ok"), False
                observation, is_done = await self._grant(result)
                return step(observation, "ok" if is_done else "offered"), False
        except _WrongArguments as refusal:
            return step(f"Failed: {refusal.text.en}", "failed", fault="arguments"), False
        except Refusal as refusal:
            may_pass = refusal.cause in (Cause.UPSTREAM, Cause.UNAVAILABLE)
            return step(f"Failed: {refusal.text.en}", "failed", fault="outage" if may_pass else ""), may_pass
        except (ActorGone, trio.TooSlowError):
            return step("Failed: it did not answer.", "failed", fault="outage"), True

    def _plan(self, call: ToolCall) -> str:
        steps = tuple(_arguments(call, _Plan).steps)
        was_asked_for = bool(self.trace.steps) and self.trace.steps[-1].watchdog == Move.REPLAN
        if self.trace.plans and not was_asked_for:
            if self._replans >= watchdog.MOST_REPLANS:
                raise Refusal(Text.verbatim("no more new plans. Finish with the one that you have."))
            self._replans += 1
        self.trace = evolve(self.trace, plans=(*self.trace.plans, steps))
        return f"Plan: {'; '.join(steps)}"

    async def _use(self, call: ToolCall) -> str | Wish:
        if call.name == CHOOSE:
            kit = self._toolbox.choose(_arguments(call, Choice).name)
            names = ", ".join(tool.name for tool in kit.tools)
            about = [kit.name, *(tool.name for tool in kit.tools)]
            lessons = await self._tutor.tell("skill", f"{kit.name} {kit.description}", about)
            return _lines(kit.instructions, names and f"You can now call: {names}.", lessons)
        if call.name == CONSULT:
            return await self._tutor.tell("on_demand", _arguments(call, Question).query, ())
        tool = self._toolbox.tool(call.name)
        stage, turn_id = self._outfit.stage, self._turn.turn_id
        stage.show(Draft(turn_id, self._said, tool.activity))
        try:
            return await tool.use(self._errand, _arguments(call, tool.arguments))
        finally:
            stage.show(Draft(turn_id, self._said, NO_WORDS))

    async def _grant(self, wish: Wish) -> tuple[str, bool]:
        turn = self._turn
        asked = [deed.wish for deed in turn.deeds if deed.outcome is Outcome.DONE]
        if (allowed := warranted(wish, asked, turn.message)) is None:
            allowed = warranted(wish, await self._asked_for(), turn.message)
        if allowed is None and sum(step.status == "offered" for step in self.trace.steps) >= MOST_OFFERS:
            raise Refusal(Text.verbatim("they did not ask for that."))
        decision = Decision(allowed) if allowed else Decision(wish, Outcome.OFFERED)
        deed = await self._outfit.settler.decide(turn.turn_id, decision)
        is_done = deed.outcome is Outcome.DONE
        return f"{deed.summary.en}: {'done.' if is_done else _OFFERED}", is_done

    async def _asked_for(self) -> Sequence[Wish]:
        try:
            return (await self._outfit.reader.lesson(self._turn, Priority.DIALOGUE)).wishes
        except ModelFailure:
            return ()


def _declared(toolbox: Toolbox) -> list[Tool]:
    planning = Tool(PLAN, "State or revise your steps.", replies.schema_of(_Plan))
    consulting = Tool(CONSULT, "What worked or failed before.", replies.schema_of(Question))
    return [planning, consulting, *toolbox.declared]


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def _arguments(call: ToolCall, shape: type[Any]) -> Any:
    if (found := replies.read_arguments(call.arguments, shape)) is None:
        expected = json.dumps(replies.schema_of(shape)["properties"], separators=(",", ":"))
        raise _WrongArguments(Text.verbatim(f"the arguments must be {expected}."))
    return found
