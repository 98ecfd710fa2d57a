"""One batch of candidates, put to a model."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from attrs import field, frozen

from actors.contracts.surroundings import Surroundings
from actors.discovery.covers import small_covers
from actors.llm.calls import Fault, Job, ModelFailure, Priority
from actors.llm.models import Models, Row
from actors.llm.packs import Section, instructions
from actors.pool.picking import Pick
from actors.soul.profile import Profile
from actors.soul.sketch import sketch
from actors.taste.clipping import clipped
from storage import judged
from storage.records import PASS_MARK
from storage.wording import Text

PERSON_TOKENS = 500
TITLE_WIDTH = 72
# A title shorter than this says too little, so the start of the description goes with it.
TERSE_TITLE = 8
# Room for a reply that is indented after all.
REPLY_TOKENS_PER_ROW = 16
TELLING_BATCH = 4

_NO_JUDGEMENT = Text(
    "模型的打分看不出道理，没有采用。如果经常这样，请换用更强的模型。",
    "The model's scores made no sense and were not used. If this keeps happening, choose a stronger model.",
)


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
    marks = [got.answers[index].score for index in sorted(got.answers)]
    if _is_careless(marks, has_passed_any=await around.database.read(judged.any_passed)):
        return Judgement(failure=ModelFailure(Fault.UNUSABLE_REPLY, _NO_JUDGEMENT))
    # Rows that a model keeps skipping, while it answers for others, would be skipped next time too.
    skipped = bool(got.answers) and got.failure is not None and got.failure.fault is Fault.UNUSABLE_REPLY
    withheld = set(range(len(rows))) - got.answers.keys() if skipped else got.set_aside
    return Judgement(
        {items[index].key: mark.score / 10 for index, mark in got.answers.items()},
        tuple(items[index].key for index in sorted(withheld)),
        None if skipped else got.failure,
    )


def _is_careless(marks: Sequence[int], *, has_passed_any: bool) -> bool:
    """A very weak model counts upwards, or fails even the sieve's best. Believing it would empty the pool."""
    if len(marks) < TELLING_BATCH:
        return False
    counts_up = all(later == earlier + 1 for earlier, later in pairwise(marks))
    return counts_up or not (has_passed_any or max(marks) / 10 >= PASS_MARK)


def _fields(pick: Pick) -> tuple[str, ...]:
    item, evidence = pick[0].item, pick[1]
    words = f"{item.title} {item.text}" if len(item.title) < TERSE_TITLE else item.title
    # Only we may star a row.
    title = clipped(words.lstrip("*＊ "), TITLE_WIDTH)
    return f"*{title}" if evidence.exploring else title, clipped(item.topic, 20)
