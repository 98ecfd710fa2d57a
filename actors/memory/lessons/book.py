"""How lessons merge, retire and make room. Each function gives a new book."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from attrs import evolve

from actors.contracts.world import DAY_S
from actors.llm.orders import reads_like_orders
from actors.llm.scrub import scrub
from actors.taste.words import shortened
from storage.forgetting.selection import Selection
from storage.forgetting.words import Words
from storage.lessons import Lesson, State
from storage.records import clean_text
from storage.wording import Text

# By subject.
Book: TypeAlias = Mapping[str, Lesson]

# For each teacher, and as many again that are no longer live.
MOST = 100
USUAL_LIFE_S = 60 * DAY_S
QUOTE_COLUMNS = 60


def quotable(words: str) -> str:
    """As a lesson may repeat them, or nothing. They are scrubbed before a cut could hide what a secret is."""
    return "" if reads_like_orders(words) else shortened(clean_text(scrub(words), 200), QUOTE_COLUMNS)


def revised(book: Book, found: Iterable[Lesson], environment: Mapping[str, str], now_s: float) -> Book:
    """One that is found in the state `DISPROVED` only retires its like."""
    after = {subject: _checked(held, environment, now_s) for subject, held in book.items()}
    for lesson in sorted(found, key=lambda one: one.at_s):
        if merged := _merged(after.get(lesson.subject), lesson, now_s):
            after[lesson.subject] = _checked(merged, environment, now_s)
    return _bounded(after)


def ended(book: Book, lesson: Lesson, state: State, now_s: float) -> Book:
    if state is State.REMOVED and lesson.teacher in ("taught", "openviking"):
        return {subject: held for subject, held in book.items() if subject != lesson.subject}
    if state is State.REMOVED:
        lesson = Lesson(lesson.subject, Text("", ""), "advice", lesson.teacher, lesson.at_s, id=lesson.id)
    return _bounded({**book, lesson.subject: evolve(lesson, state=state, ended_s=now_s)})


def forgotten(book: Book, selection: Selection, said: Words) -> Book:
    """All that was derived goes, as the traces and queries behind it do. What was taught goes if it is chosen."""

    def is_in_span(lesson: Lesson) -> bool:
        since_s, until_s = selection.since_s, selection.until_s
        return (
            not (selection.events or selection.matching or selection.source)
            and (since_s is None or lesson.at_s >= since_s)
            and (until_s is None or lesson.first_s < until_s)
        )

    def stays(lesson: Lesson) -> bool:
        if lesson.teacher not in ("taught", "openviking"):
            return lesson.state is State.REMOVED
        return not (is_in_span(lesson) or said.echo_in([lesson.text.en, lesson.about, lesson.uri]))

    return {subject: lesson for subject, lesson in book.items() if stays(lesson)}


def _merged(held: Lesson | None, lesson: Lesson, now_s: float) -> Lesson | None:
    """The same evidence, seen again, changes nothing."""
    if held and lesson.at_s < held.at_s:
        return None
    is_held = held is not None and held.state is State.LIVE
    if lesson.state is State.DISPROVED:
        return evolve(held, state=State.DISPROVED, ended_s=now_s) if held and is_held else None
    if held is None:
        return evolve(lesson, first_s=lesson.at_s)
    is_news = lesson.at_s > held.at_s and lesson.at_s >= held.ended_s
    if not (is_held or is_news or lesson.teacher == "taught"):
        return None
    times = held.times + (lesson.at_s > held.at_s) if is_held and held.kind == lesson.kind else 1
    return evolve(lesson, id=held.id, times=times, first_s=held.first_s or lesson.at_s)


def _checked(lesson: Lesson, environment: Mapping[str, str], now_s: float) -> Lesson:
    """A part that is absent, such as a skill that is off, may yet come back as it was."""
    if lesson.state is not State.LIVE:
        return lesson
    if any(environment.get(part, was) != was for part, was in lesson.fingerprint.items()):
        return evolve(lesson, state=State.OUTDATED, ended_s=now_s)
    if lesson.lasts_s is not None and now_s - lesson.at_s > lesson.lasts_s:
        return evolve(lesson, state=State.EXPIRED, ended_s=now_s)
    return lesson


def _bounded(book: Book) -> Book:
    counts, kept = Counter[tuple[str, bool]](), {}
    for lesson in sorted(book.values(), key=lambda one: (-max(one.at_s, one.ended_s), one.subject)):
        counts[shelf := (lesson.teacher, lesson.state is State.LIVE)] += 1
        if counts[shelf] <= MOST:
            kept[lesson.subject] = lesson
    return {subject: lesson for subject, lesson in book.items() if subject in kept}
