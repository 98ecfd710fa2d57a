"""Inspiration mode: brainstorm, look at real results, curate, repair once, and fill the gaps by rule."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from attrs import field, frozen

from actors.contracts.strategy import Liking, Outlook
from actors.discovery.grounding import Grounding
from actors.discovery.planning import (
    Draft,
    Plan,
    Probe,
    Written,
    ask_for,
    briefing,
    checked,
    instructed,
    listed,
    neediest,
    queries_for,
)
from actors.discovery.wording import flaw_of, in_language
from actors.llm.calls import ModelFailure, Priority
from actors.llm.models import Models
from actors.llm.packs import Section
from actors.taste.clipping import clipped
from storage.queries import Origin
from storage.records import clean_text
from storage.wording import Text

MOST_INTERESTS = 4
PROBES_PER_INTEREST = 2
TITLE_COLUMNS = 70
EVIDENCE_TOKENS = 1200

# What a rule adds to an interest's name. They suit most subjects, and most platforms.
_ANGLES = (
    Text("深度解析", "deep dive"),
    Text("冷知识", "little known facts"),
    Text("经验分享", "lessons learned"),
    Text("发展史", "history"),
    Text("幕后", "behind the scenes"),
)


@frozen
class _Idea:
    interest: int
    probe: str = field(metadata={"maxLength": 200})


async def draft_inspired(
    models: Models, priority: Priority, due: Sequence[Outlook], grounding: Grounding, lessons: str
) -> Plan:
    """Raises `ModelFailure`, unless it is only the repair that fails."""
    interests = neediest(due[0])[:MOST_INTERESTS]
    ideas = await _brainstorm(models, priority, interests, in_english=grounding.needs_english)
    probes = [probe if probe.flaw else await grounding.ground(probe) for probe in ideas]
    titles = [form for probe in probes for one in probe.titles for form in (one, clipped(one, TITLE_COLUMNS))]
    sections = [
        instructed("planning"),
        instructed("curating"),
        *briefing(due, interests, lessons),
        Section("evidence", "\n".join(_evidence(probes, interests)), EVIDENCE_TOKENS),
    ]
    written = await ask_for(Written, models, priority, sections, sum(map(queries_for, due)))
    drafts = checked(written, due, interests, Origin.INSPIRED, titles)
    if gaps := _gaps(drafts, due, interests):
        with suppress(ModelFailure):
            written = await ask_for(Written, models, priority, [*sections, _repair(gaps, drafts)], len(gaps))
            wanted = {(outlook.source.name, number) for outlook, number in gaps}
            name_of = due[0].platforms.canonical_name
            mended = (one for one in written if (name_of(one.platform), one.interest) in wanted)
            drafts += checked(mended, due, interests, Origin.REPAIRED, titles, drafts)
    for outlook, number in _gaps(drafts, due, interests):
        by_rule = checked(_by_rule(outlook, number, interests), due, interests, Origin.BACKFILL, (), drafts)
        drafts += [draft for draft in by_rule if not draft.flaw][:1]
    return Plan(drafts, probes)


async def _brainstorm(
    models: Models, priority: Priority, interests: Sequence[Liking], *, in_english: bool
) -> list[Probe]:
    """Each interest's first comes before any second, so that the budget reaches them all."""
    count = PROBES_PER_INTEREST * len(interests)
    language = Section(
        "language", "Write in English." if in_english else "Write in each interest's language."
    )
    sections = [instructed("brainstorming"), listed(interests), language]
    ideas = await ask_for(_Idea, models, priority, sections, count)
    probes: list[Probe] = []
    for turn in range(PROBES_PER_INTEREST):
        for number, liking in enumerate(interests, 1):
            if turn < len(own := [clean_text(idea.probe, 200) for idea in ideas if idea.interest == number]):
                flaw = flaw_of(own[turn], None, (probe.text for probe in probes))
                probes.append(Probe(liking.name, own[turn], flaw))
    return probes


def _evidence(probes: Sequence[Probe], interests: Sequence[Liking]) -> Iterator[str]:
    numbers = {liking.name: number for number, liking in enumerate(interests, 1)}
    yield "Probes, each with its interest's number and the titles that it found:"
    for probe in (probe for probe in probes if not probe.flaw):
        titles = [clipped(title, TITLE_COLUMNS) for title in probe.titles]
        yield json.dumps([probe.text, numbers[probe.interest], titles], ensure_ascii=False)


def _gaps(
    drafts: Sequence[Draft], due: Sequence[Outlook], interests: Sequence[Liking]
) -> list[tuple[Outlook, int]]:
    """The numbers of the interests that a platform has no query for, as far as it has room."""
    gaps = []
    for outlook in due:
        covered = [one.interest for one in drafts if one.source == outlook.source.name and not one.flaw]
        missing = [(outlook, n) for n, liking in enumerate(interests, 1) if liking.name not in covered]
        gaps += missing[: queries_for(outlook) - len(covered)]
    return gaps


def _repair(gaps: Sequence[tuple[Outlook, int]], drafts: Sequence[Draft]) -> Section:
    flaws = ", ".join(sorted({draft.flaw for draft in drafts if draft.flaw})) or "none"
    missing = (f"{outlook.source.name}, interest {number}" for outlook, number in gaps)
    heading = f"Your first answer left gaps (flaws: {flaws}). Now write only one query for each of these:"
    return Section("repair", "\n".join((heading, *missing)))


def _by_rule(outlook: Outlook, number: int, interests: Sequence[Liking]) -> list[Written]:
    liking, source = interests[number - 1], outlook.source
    name, is_exact = in_language(liking.name, liking.field, source.language)
    language = source.language or ("en" if name.isascii() else "zh")
    return [Written(source.name, number, f"{name} {angle.say(language)}") for angle in _ANGLES if is_exact]
