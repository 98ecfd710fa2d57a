"""A model's help for a source, in the one form that cannot invent anything: choosing among numbered rows."""

from collections.abc import Sequence

from attrs import frozen

from actors.llm.batches import Row
from actors.llm.calls import Job, Priority
from actors.llm.models import Models
from actors.llm.packs import Section

TOKENS_PER_ROW = 14


@frozen
class _Choice:
    yes: bool


async def choose(models: Models, question: str, rows: Sequence[str], asked_by_user: bool) -> set[int] | None:
    if not models.standing.value.usable(Job.DISCOVERY):
        return None
    answers = await models.ask_about(
        Job.DISCOVERY,
        Priority.DIALOGUE if asked_by_user else Priority.SUPPLY,
        [Section("instructions", question, stable=True)],
        [Row((row,)) for row in rows],
        _Choice,
        TOKENS_PER_ROW,
    )
    if answers.failure and not answers.answers:
        return None
    return {index for index, choice in answers.answers.items() if choice.yes}
