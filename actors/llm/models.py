"""The one way to a language model."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from attrs import field, frozen

from actors.contracts.surroundings import Surroundings
from actors.llm.batches import Answers, Row, ask_in_batches, prompt_about, read_items
from actors.llm.budget import Budget
from actors.llm.calls import Completion, Job, Listener, Priority
from actors.llm.chains import Chains
from actors.llm.gate import Gate
from actors.llm.instances import Instances
from actors.llm.packs import Pack, Prompt, Section, fit, instructions
from actors.llm.sending import Audience, Question, Sender
from actors.llm.standing import Lookout, Standing
from actors.llm.step_downs import StepDowns
from storage.secrets import Secret
from storage.settings import InstanceSettings
from storage.wording import Text
from supervision.latest import Latest
from supervision.supervisor import Child, Started

__all__ = ["Answers", "Models", "Row"]

A = TypeVar("A")

_WINDOW_WITH_NO_MODEL = 32_000
_TRIAL_ROWS = (Row(("手冲咖啡入门",)), Row(("Fixing a bicycle chain",)))
_TRIAL_TOKENS_PER_ROW = 32
_WORKS = Text(
    "连接正常，模型按要求的格式作答，用时 {seconds} 秒。",
    "Connected. The model answered in the right form in {seconds} s.",
)


@frozen
class _Trial:
    score: int = field(metadata={"minimum": 0, "maximum": 10})


class Models:
    def __init__(
        self, around: Surroundings, secrets: Latest[Mapping[str, Secret]], pool_empty: Latest[bool]
    ) -> None:
        self._around = around
        self.gate = Gate(pool_empty)
        self._budget = Budget(around)
        self._step_downs = StepDowns(around.database)
        self._instances = Instances(around, secrets)
        self._lookout = Lookout(around, secrets, self._instances, self._budget)
        sender = Sender(around, self._budget, self._step_downs)
        self._chains = Chains(around, self.gate, self._instances, sender, self._lookout.look)
        self.standing: Latest[Standing] = self._lookout.standing

    def children(self) -> list[Child]:
        return [Child("models", self._run), Child("gate", self.gate.run)]

    async def ask(
        self, job: Job, priority: Priority, prompt: Prompt, listener: Listener | None = None
    ) -> Completion:
        """Raises only `ModelFailure`."""
        audience = Audience(listener) if listener else None
        return await self._chains.ask(Question(job, priority, prompt, lambda reply: reply, audience))

    async def ask_about(
        self,
        job: Job,
        priority: Priority,
        sections: Sequence[Section],
        rows: Sequence[Row],
        shape: type[A],
        reply_tokens_per_row: int,
    ) -> Answers[A]:
        """One answer of this shape for each row. A failure is returned, beside what was answered before it."""

        async def ask(prompt: Prompt, read: Callable[[Completion], dict[int, A]]) -> dict[int, A]:
            return await self._chains.ask(Question(job, priority, prompt, read))

        return await ask_in_batches(ask, sections, rows, shape, reply_tokens_per_row)

    def is_set_up_for(self, job: Job) -> bool:
        return bool(self._instances.chain(job))

    async def preview(self, job: Job, prompt: Prompt) -> Pack:
        """The prompt as the job's first instance would get it. Nothing is sent."""
        first = next(iter(self._instances.chain(job)), None)
        fitting = partial(
            fit,
            prompt,
            first.provider.context_tokens if first else _WINDOW_WITH_NO_MODEL,
            vision=bool(first and first.settings.vision),
            scrubbed=self._around.settings.value.llm.scrub,
        )
        return await self._around.world.blocking(fitting, abandon_on_cancel=True)

    def try_again(self, job: Job) -> None:
        """The user has asked for it, perhaps after topping up a balance, so no instance is taken to be still down."""
        for instance in self._instances.chain(job):
            instance.succeeded()
        self._lookout.look()

    def sees_images(self, job: Job) -> bool:
        """Whether the instance that would be asked now may be shown images."""
        return next((one.settings.vision for one in self._instances.chain(job) if one.is_ready), False)

    def key_for(self, name: str) -> str:
        """A saved instance's `api_key`, or else its secret."""
        return self._instances.key_for(name)

    async def try_out(self, instance: InstanceSettings, key: str) -> Text:
        """Makes the same kind of call as the real work. Success puts a stopped instance back to work."""
        sections = [Section("instructions", instructions(__package__, "try_out"), stable=True)]
        prompt = prompt_about(sections, _TRIAL_ROWS, _Trial, _TRIAL_TOKENS_PER_ROW)
        question = Question(
            Job.DIALOGUE, Priority.DIALOGUE, prompt, partial(read_items, _Trial, len(_TRIAL_ROWS))
        )
        async with self._chains.slot(Priority.DIALOGUE):
            began_s = self._around.world.now()
            await self._chains.ask_one(self._instances.saved_or_draft(instance, key), question)
        return _WORKS.fill(seconds=f"{self._around.world.now() - began_s:.1f}")

    async def list_models(self, instance: InstanceSettings, key: str) -> list[str]:
        async with self._chains.slot(Priority.DIALOGUE):
            return await self._instances.saved_or_draft(instance, key).provider.list_models()

    async def _run(self, started: Started) -> None:
        await self._budget.load()
        await self._step_downs.load()
        self._lookout.look()
        started()
        await self._lookout.watch()
