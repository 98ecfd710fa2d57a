"""One question to one instance: fitted, counted, traced, and sent again without the options that it refuses."""

from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from attrs import define, evolve, frozen

from actors.contracts.surroundings import Surroundings
from actors.llm.budget import Budget, priced
from actors.llm.calls import Completion, Fault, Job, Listener, ModelFailure, Priority, Usage
from actors.llm.instances import Instance
from actors.llm.packs import Pack, Prompt, estimate_tokens, fit
from actors.llm.providers.options import reply_cap
from actors.llm.step_downs import StepDowns
from storage.traces import LONGEST_REPLY_CHARACTERS, Trace

T = TypeVar("T")

MOST_STEP_DOWNS = 8
# A request that failed only after this long was probably being answered, and charged for.
LONG_ENOUGH_TO_PAY_S = 60.0


@define
class Audience:
    listener: Listener
    # Once it has heard anything, the reply is being paid for and cannot be begun again.
    has_heard: bool = False

    async def __call__(self, piece: str) -> None:
        self.has_heard = True
        await self.listener(piece)


@frozen
class Question(Generic[T]):
    job: Job
    priority: Priority
    prompt: Prompt
    # Raises `Fault.UNUSABLE_REPLY`, which counts against the instance.
    read: Callable[[Completion], T]
    audience: Audience | None = None

    @property
    def is_partly_heard(self) -> bool:
        return self.audience is not None and self.audience.has_heard


class Sender:
    def __init__(self, around: Surroundings, budget: Budget, step_downs: StepDowns) -> None:
        self._around = around
        self._budget = budget
        self._step_downs = step_downs

    async def send(self, instance: Instance, question: Question[T]) -> T:
        fitting = partial(
            fit,
            question.prompt,
            instance.provider.context_tokens,
            vision=instance.settings.vision,
            scrubbed=self._around.settings.value.llm.scrub,
        )
        try:
            pack = await self._around.world.blocking(fitting, abandon_on_cancel=True)
            answer, avoided = await self._step_down(instance, question, pack)
        except ModelFailure as failure:
            if not _is_no_fault_of_the_instance(failure, question.prompt):
                instance.failed(failure)
            raise
        instance.succeeded()
        if instance.name:
            await self._step_downs.remember(instance.settings, avoided)
        return answer

    async def _step_down(
        self, instance: Instance, question: Question[T], pack: Pack
    ) -> tuple[T, frozenset[str]]:
        avoided = self._step_downs.avoided(instance.settings)
        while True:
            try:
                return await self._attempt(instance, question, pack, avoided), avoided
            except ModelFailure as failure:
                if (
                    failure.fault is not Fault.OPTION
                    or failure.avoid in avoided
                    or len(avoided) >= MOST_STEP_DOWNS
                ):
                    raise
                avoided |= {failure.avoid}

    async def _attempt(
        self, instance: Instance, question: Question[T], pack: Pack, avoided: frozenset[str]
    ) -> T:
        complete = partial(instance.provider.complete, pack.request, avoided, question.audience)
        if instance.name is None:
            return question.read(await complete())
        now, settings = self._around.world.now, instance.settings
        worst = Usage(pack.input_tokens, 0, reply_cap(pack.request, avoided))
        trace = Trace(
            now(),
            question.job,
            instance.name,
            settings.model,
            pack.parts,
            pack.trims,
            priced(worst, settings),
        )
        reservation = await self._budget.reserve(trace, question.priority)

        async def settle(completion: Completion | None, failure: ModelFailure | None) -> None:
            took_s = now() - trace.at_s
            was_begun = question.is_partly_heard or took_s >= LONG_ENOUGH_TO_PAY_S
            ended = evolve(
                trace,
                spending=priced(_used(worst, completion, failure, was_begun=was_begun), settings),
                outcome=failure.fault if failure else "ok",
                problem=failure.text if failure else None,
                reply=_written(completion)[:LONGEST_REPLY_CHARACTERS] if completion else "",
                took_s=took_s,
            )
            await self._budget.settle(reservation, ended, question.priority)

        completion = None
        try:
            completion = await complete()
            answer = question.read(completion)
        except ModelFailure as failure:
            await settle(completion, failure)
            raise
        await settle(completion, None)
        return answer


def _is_no_fault_of_the_instance(failure: ModelFailure, prompt: Prompt) -> bool:
    is_to_be_halved = prompt.divisible and failure.fault in (Fault.CONTENT, Fault.TOO_LONG)
    return is_to_be_halved or failure.fault is Fault.BUDGET


def _used(
    worst: Usage, completion: Completion | None, failure: ModelFailure | None, *, was_begun: bool
) -> Usage:
    """What the server reported, or else our estimate."""
    if completion:
        written = min(estimate_tokens(_written(completion)), worst.output_tokens)
        return completion.usage or evolve(worst, output_tokens=written)
    if failure and failure.usage:
        return failure.usage
    was_answered = failure is not None and failure.fault is Fault.UNUSABLE_REPLY
    return worst if was_answered or was_begun else Usage()


def _written(completion: Completion) -> str:
    calls = (call.written for call in completion.tool_calls)
    return "\n".join(filter(None, [completion.text, *calls]))
