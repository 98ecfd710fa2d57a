"""One model call that writes queries for every platform that is due, and the checks on what it wrote."""

from collections.abc import Collection, Iterable, Sequence
from typing import TypeVar

from attrs import field, frozen

from actors.contracts.strategy import Liking, Outlook
from actors.discovery.strategies import explore, search
from actors.discovery.wording import Flaw, flaw_of
from actors.llm import replies
from actors.llm.calls import Job, Priority
from actors.llm.models import Models
from actors.llm.orders import reads_like_orders
from actors.llm.packs import Prompt, Section, instructions
from actors.taste.clipping import clipped
from storage.queries import Origin
from storage.records import How, clean_text
from storage.wording import Text

T = TypeVar("T")

MOST_INTERESTS = 12
# A platform with a larger share of the pool gets more, up to the second.
FEWEST_QUERIES, MOST_QUERIES = 4, 8
RECENT_SHOWN = 12
TOKENS_PER_QUERY = 40
# An interest with less than this of its fair share of the pool.
THIN = 0.5
LESSON_TOKENS = 400

_LANGUAGES = {"zh": "Chinese", "en": "English", None: "their language or English"}


@frozen
class Draft:
    """A query as it was written. One with a flaw is never run."""

    source: str
    text: str
    # Empty for one that explores.
    interest: str
    origin: Origin
    flaw: Flaw | None = None

    @property
    def strategy(self) -> str:
        return search.NAME if self.interest else explore.NAME


@frozen
class Look:
    """One search for evidence."""

    place: Text
    titles: Sequence[str] = ()
    problem: Text | None = None


@frozen
class Probe:
    """A brainstormed search. One with a flaw is never tried."""

    interest: str
    text: str
    flaw: Flaw | None
    looks: Sequence[Look] = ()

    @property
    def titles(self) -> list[str]:
        return [title for look in self.looks for title in look.titles]


@frozen
class Plan:
    drafts: Sequence[Draft]
    probes: Sequence[Probe] = ()


@frozen
class Written:
    platform: str
    interest: int
    query: str = field(metadata={"maxLength": 200})


def neediest(outlook: Outlook) -> list[Liking]:
    askable = (liking for liking in outlook.interests if not reads_like_orders(liking.name))
    return sorted(askable, key=lambda liking: -search.need_for(liking))[:MOST_INTERESTS]


def queries_for(outlook: Outlook) -> int:
    return min(FEWEST_QUERIES + outlook.source.share - 1, MOST_QUERIES)


def recent_searches(outlook: Outlook) -> list[str]:
    """Newest first, with those that are planned already."""
    searched = sorted((key for key in outlook.runs if key.startswith(How.SEARCHED)), key=outlook.age_s)
    planned = (query.text for some in outlook.planned.values() for query in some)
    return [*planned, *(key.partition(" ")[2] for key in searched)]


def listed(interests: Sequence[Liking]) -> Section:
    total = sum(liking.weight for liking in interests)
    rows = (
        f"{number}|{clipped(one.name, 40)}|{one.field}{'|thin' if one.coverage < THIN * one.weight / total else ''}"
        for number, one in enumerate(interests, 1)
    )
    return Section("interests", "\n".join(("Interests:", *rows)))


def briefing(due: Sequence[Outlook], interests: Sequence[Liking], lessons: str) -> list[Section]:
    platforms = (
        f"{one.source.name}: {queries_for(one)} in {_LANGUAGES[one.source.language]}. {one.source.query_style}"
        for one in due
    )
    recent = dict.fromkeys(text for one in due for text in recent_searches(one)[:RECENT_SHOWN])
    return [
        listed(interests),
        Section("platforms", "\n".join(("Platforms:", *platforms))),
        Section("recent", "\n".join(("Recent queries:", *recent)) if recent else "", 200),
        Section("lessons", lessons, LESSON_TOKENS),
    ]


def instructed(name: str) -> Section:
    return Section("instructions", instructions(__package__, name), stable=True)


async def ask_for(
    shape: type[T], models: Models, priority: Priority, sections: Sequence[Section], count: int
) -> Collection[T]:
    prompt = Prompt(sections, TOKENS_PER_QUERY * count + 20, replies.items_schema(shape))
    completion = await models.ask(Job.DISCOVERY, priority, prompt)
    return replies.find_items(completion.text, shape, range(2 * count + 1)).values()


def checked(
    written: Iterable[Written],
    due: Sequence[Outlook],
    interests: Sequence[Liking],
    origin: Origin,
    not_to_copy: Sequence[str] = (),
    earlier: Sequence[Draft] = (),
) -> list[Draft]:
    """Those for no platform or interest that was asked about, or beyond a platform's count, are dropped."""
    outlooks = {outlook.source.name: outlook for outlook in due}
    drafts: list[Draft] = []
    for one in written:
        outlook = outlooks.get(due[0].platforms.canonical_name(one.platform) or "")
        if outlook is None or not 0 <= one.interest <= len(interests):
            continue
        name, text = outlook.source.name, clean_text(one.query, 200)
        kept = [draft.text for draft in (*earlier, *drafts) if draft.source == name and not draft.flaw]
        titles = (seed.item.title for seed in outlook.seeds)
        flaw = flaw_of(
            text, outlook.source.language, (*kept, *recent_searches(outlook), *titles, *not_to_copy)
        )
        if len(kept) < queries_for(outlook):
            drafts.append(
                Draft(name, text, interests[one.interest - 1].name if one.interest else "", origin, flaw)
            )
    return drafts


async def draft_plainly(models: Models, priority: Priority, due: Sequence[Outlook], lessons: str) -> Plan:
    """Raises `ModelFailure`."""
    interests = neediest(due[0])
    sections = [instructed("planning"), *briefing(due, interests, lessons)]
    written = await ask_for(Written, models, priority, sections, sum(map(queries_for, due)))
    return Plan(checked(written, due, interests, Origin.MODEL))
