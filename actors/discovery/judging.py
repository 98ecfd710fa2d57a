"""One batch of candidates, put to a model."""

from collections.abc import Mapping, Sequence

from attrs import field, frozen

from actors.contracts.surroundings import Surroundings
from actors.discovery.covers import small_covers
from actors.llm.calls import Fault, Job, ModelFailure, Priority
from actors.llm.models import Models, Row
from actors.llm.packs import Section, instructions
from actors.pool.picking import Pick
from actors.soul.interests import Profile
from actors.soul.sketch import sketch
from actors.taste.words import shortened

PERSON_TOKENS = 500
TITLE_WIDTH = 72
# A title shorter than this says too little, so the start of the description goes with it.
TERSE_TITLE = 8
REPLY_TOKENS_PER_ROW = 6


@frozen
class _Mark:
    score: int = field(metadata={"minimum": 0, "maximum": 10})


@frozen
class Judgement:
    """By item key. Candidates in neither were not reached, for the reason in `failure`."""

    scores: Mapping[str, float] = field(factory=dict)
    withheld: tuple[str, ...] = ()
    failure: ModelFailure | None = None


async def judge(around: Surroundings, models: Models, batch: Sequence[Pick], profile: Profile) -> Judgement:
    items = [candidate.item for candidate, _ in batch]
    with_covers = around.settings.value.llm.covers and models.sees_images(Job.EVALUATION)
    covers = await small_covers(around.world, items) if with_covers else {}
    sections = (
        Section("instructions", instructions(__package__, "judging"), stable=True),
        Section("person", sketch(profile), PERSON_TOKENS, stable=True),
    )
    rows = [Row(_fields(pick), covers.get(pick[0].item.key)) for pick in batch]
    got = await models.ask_about(
        Job.EVALUATION, Priority.EVALUATION, sections, rows, _Mark, REPLY_TOKENS_PER_ROW
    )
    # Rows that a model keeps skipping, while it answers for others, would be skipped next time too.
    skipped = bool(got.answers) and got.failure is not None and got.failure.fault is Fault.UNUSABLE_REPLY
    withheld = set(range(len(rows))) - got.answers.keys() if skipped else got.set_aside
    return Judgement(
        {items[index].key: mark.score / 10 for index, mark in got.answers.items()},
        tuple(items[index].key for index in sorted(withheld)),
        None if skipped else got.failure,
    )


def _fields(pick: Pick) -> tuple[str, ...]:
    item, evidence = pick[0].item, pick[1]
    words = f"{item.title} {item.text}" if len(item.title) < TERSE_TITLE else item.title
    # Only we may star a row.
    title = shortened(words.lstrip("*＊ "), TITLE_WIDTH)
    return f"*{title}" if evidence.exploring else title, shortened(item.topic, 20)
