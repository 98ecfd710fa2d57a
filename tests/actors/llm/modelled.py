"""`Models` on virtual time, with a real database and real providers, in front of stand-in servers."""

import json
import re
from contextlib import asynccontextmanager, closing

import pytest
from attrs import define, evolve, field, frozen

from actors.contracts.news import WorkBoard
from actors.contracts.platforms import Platforms
from actors.contracts.surroundings import Surroundings
from actors.llm.calls import Job, ModelFailure, Priority
from actors.llm.models import Models, Row
from actors.llm.packs import Prompt, Section
from storage import traces, usage
from storage.database import Database
from storage.settings import InstanceSettings, LlmSettings, Settings
from supervision.broadcast import Broadcast
from supervision.latest import Latest
from supervision.supervisor import Supervisor
from tests.standins.network import virtual_world

INSTRUCTIONS = Section("instructions", "Score each title.", stable=True)


@frozen
class Score:
    score: int = field(metadata={"minimum": 0, "maximum": 10})


def rows_in(call):
    return {int(number): text for number, text in re.findall(r"^(\d+)\|(.*)$", call.prompt, re.MULTILINE)}


def score_of(title):
    return sum(title.encode()) % 10 + 1


def items(scores):
    return json.dumps({"items": [{"id": number, "score": score} for number, score in scores.items()]})


def judge(call):
    return items({number: score_of(title) for number, title in rows_in(call).items()})


def instance(name, **more):
    return InstanceSettings(**{"base_url": f"http://{name}.example/v1", "model": "small", **more})


@define
class Modelled:
    models: Models
    around: Surroundings
    secrets: Latest
    pool_empty: Latest
    supervisor: Supervisor

    @property
    def standing(self):
        return self.models.standing.value

    @property
    def problems(self):
        return " ".join(problem.en for problem in (*self.standing.faults, *self.standing.limits))

    def change(self, **llm):
        settings = self.around.settings.value
        self.around.settings.publish(evolve(settings, llm=evolve(settings.llm, **llm)))

    async def ask(
        self, text="Hello", priority=Priority.EVALUATION, *, reply_tokens=50, listener=None, **more
    ):
        job = Job.DIALOGUE if priority is Priority.DIALOGUE else Job.EVALUATION
        prompt = Prompt([INSTRUCTIONS, Section("question", text)], reply_tokens, **more)
        return (await self.models.ask(job, priority, prompt, listener)).text

    async def failure(self, *arguments, **more):
        with pytest.raises(ModelFailure) as raised:
            await self.ask(*arguments, **more)
        return raised.value

    async def scores(self, titles, *sections):
        rows = [title if isinstance(title, Row) else Row((title,)) for title in titles]
        return await self.models.ask_about(
            Job.EVALUATION, Priority.EVALUATION, [INSTRUCTIONS, *sections], rows, Score, 6
        )

    async def traces(self):
        """The oldest first."""
        return list(reversed((await self.around.database.read(traces.latest)).values()))

    async def usage(self):
        return await self.around.database.read(usage.by_day_and_job)

    async def tokens(self):
        return sum(daily.spending.tokens for daily in await self.usage())


@asynccontextmanager
async def modelled(folder, servers, *, each=None, scheduled=True, **llm):
    """A chain of the named servers, each with the settings in `each`. Entering again on one folder is a restart."""
    world = virtual_world({f"{name}.example": server for name, server in servers.items()})
    instances = {name: instance(name, **(each or {})) for name in servers}
    settings = Latest(Settings(llm=LlmSettings(**{"chain": tuple(servers), "instances": instances, **llm})))
    news, secrets, pool_empty = Broadcast(), Latest({}), Latest(False)
    with closing(Database(folder / "models.db", world.blocking)) as database:
        around = Surroundings(world, database, Platforms([]), settings, news, WorkBoard(news), scheduled)
        models = Models(around, secrets, pool_empty)
        supervisor = Supervisor("core", models.children())
        async with supervisor.running():
            yield Modelled(models, around, secrets, pool_empty, supervisor)
