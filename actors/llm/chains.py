"""Takes a question down its job's chain of instances, and round again while waiting may help."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import TypeVar

import trio

from actors.contracts.surroundings import Surroundings
from actors.llm.calls import Fault, ModelFailure, Priority
from actors.llm.gate import Gate
from actors.llm.instances import Instance, Instances
from actors.llm.sending import Question, Sender
from actors.llm.standing import why_paused
from storage.wording import Text
from supervision.mailbox import ActorGone

T = TypeVar("T")

ROUNDS = 3
# The longest rest that is waited out. After a longer one, the standing says when to ask again.
PATIENCE_S = 30.0
DIALOGUE_PATIENCE_S = 5.0

_NO_MODEL = Text(
    "还没有配置语言模型。请先在设置中添加一个。",
    "No language model is set up. Add one in the settings first.",
)
_INTERRUPTED = Text("模型调用意外中断，请重试。", "The model call was interrupted. Try again.")
_ABOUT_THE_PROMPT = (Fault.CONTENT, Fault.TOO_LONG, Fault.UNUSABLE_REPLY)


class Chains:
    def __init__(
        self, around: Surroundings, gate: Gate, instances: Instances, sender: Sender, look: Callable[[], None]
    ) -> None:
        self._around = around
        self._gate = gate
        self._instances = instances
        self._sender = sender
        # Brings the standing up to date, so that whoever hears of a failure also sees what it changed.
        self._look = look

    async def ask(self, question: Question[T]) -> T:
        patience_s = DIALOGUE_PATIENCE_S if question.priority is Priority.DIALOGUE else PATIENCE_S
        # The instances that waiting would not help.
        given_up: dict[Instance, ModelFailure] = {}
        for rounds_left in reversed(range(ROUNDS)):
            if self._to_try(question, given_up):
                async with self.slot(question.priority):
                    if answered := await self._go_round(question, given_up):
                        return answered[0]
            resting = [one for one in self._chain(question) if one not in given_up]
            wait_s = min((one.rests_until_s - self._around.world.now() for one in resting), default=None)
            if not rounds_left or wait_s is None or wait_s > patience_s:
                break
            await trio.sleep(max(wait_s, 0) + self._around.world.random.uniform(0.05, 0.5))
        raise _most_telling(self._chain(question), given_up)

    async def ask_one(self, instance: Instance, question: Question[T]) -> T:
        """In a slot that the caller holds."""
        try:
            return await self._sender.send(instance, question)
        finally:
            self._look()

    @asynccontextmanager
    async def slot(self, priority: Priority) -> AsyncIterator[None]:
        try:
            async with self._gate.slot(priority):
                yield
        except ActorGone:
            raise ModelFailure(Fault.BUSY, _INTERRUPTED) from None

    async def _go_round(
        self, question: Question[T], given_up: dict[Instance, ModelFailure]
    ) -> tuple[T] | None:
        tried: list[Instance] = []
        # Chosen anew each time, since settings and other calls move on meanwhile.
        while instance := next((one for one in self._to_try(question, given_up) if one not in tried), None):
            tried.append(instance)
            try:
                return (await self.ask_one(instance, question),)
            except ModelFailure as failure:
                # Smaller batches for the first choice are better than whole ones for the second.
                would_split = failure.fault is Fault.TOO_LONG and question.prompt.divisible
                if failure.fault is Fault.BUDGET or question.is_partly_heard or would_split:
                    raise
                if failure.fault not in (Fault.BUSY, Fault.UNREACHABLE):
                    given_up[instance] = failure
        return None

    def _chain(self, question: Question[T]) -> list[Instance]:
        chain = self._instances.chain(question.job)
        if not chain:
            raise ModelFailure(Fault.NO_MODEL, _NO_MODEL)
        if question.priority.is_background and (paused := why_paused(self._around)):
            raise ModelFailure(Fault.PAUSED, paused)
        return chain

    def _to_try(self, question: Question[T], given_up: dict[Instance, ModelFailure]) -> list[Instance]:
        chain = [one for one in self._chain(question) if one not in given_up]
        ready = [one for one in chain if one.is_ready]
        if question.priority is not Priority.DIALOGUE:
            return ready
        return ready + [one for one in chain if not one.is_ready and one.is_worth_a_try]


def _most_telling(chain: Sequence[Instance], given_up: dict[Instance, ModelFailure]) -> ModelFailure:
    """What the asker can mend with another prompt comes first, and then the first choice's trouble."""
    for failure in given_up.values():
        if failure.fault in _ABOUT_THE_PROMPT:
            return failure
    for instance in chain:
        if trouble := given_up.get(instance) or instance.failure:
            # What an instance made of an earlier prompt says nothing about this one.
            fault = Fault.BUSY if trouble.fault in _ABOUT_THE_PROMPT else trouble.fault
            return ModelFailure(fault, trouble.text, retry_after_s=trouble.retry_after_s)
    return ModelFailure(Fault.BUSY, _INTERRUPTED)
