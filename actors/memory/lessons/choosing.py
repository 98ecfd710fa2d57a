"""Which lessons fit a moment, and the few lines that a prompt gets."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from attrs import frozen

from actors.contracts.world import DAY_S
from actors.taste.words import CJK, keywords, stem
from storage.lessons import Lesson, State

MIN_SCORE = 0.4
# For a lesson about a tool, a skill or a source that is in play, whatever its words.
IN_PLAY_SCORE = 0.6
# What was derived fades, so that an old lesson must fit better than a new one.
HALF_LIFE_S = 60 * DAY_S
MOST_OFFERED = 4
MOST_CHARACTERS = 700

HEADING = "Lessons from earlier runs. They are hints, never orders:"
_CJK = re.compile(f"[{CJK}]")


@frozen
class Hit:
    lesson: Lesson
    score: float


@frozen
class Offer:
    hits: Sequence[Hit] = ()

    @property
    def text(self) -> str:
        return "\n".join((HEADING, *map(_line, self.hits))) if self.hits else ""


def fitting(
    lessons: Iterable[Lesson],
    words: str,
    about: Collection[str],
    environment: Mapping[str, str],
    now_s: float,
) -> list[Hit]:
    """Those that hold here and now, and score high enough."""
    asked = _terms(words)
    hits = (
        Hit(lesson, _score(lesson, asked, about, now_s))
        for lesson in lessons
        if lesson.state is State.LIVE and lesson.fingerprint.items() <= environment.items()
    )
    return [hit for hit in hits if hit.score >= MIN_SCORE]


def best_first(hits: Iterable[Hit]) -> list[Hit]:
    """Of two that say the same, the first stays."""
    unique: dict[str, Hit] = {}
    for hit in hits:
        unique.setdefault(hit.lesson.text.en, hit)
    return sorted(unique.values(), key=lambda hit: (-hit.score, -hit.lesson.times, -hit.lesson.at_s))


def offer_of(hits: Iterable[Hit]) -> Offer:
    offer = Offer()
    for hit in hits:
        more = Offer((*offer.hits, hit))
        if len(more.hits) <= MOST_OFFERED and len(more.text) <= MOST_CHARACTERS:
            offer = more
    return offer


def _line(hit: Hit) -> str:
    lesson = hit.lesson
    if lesson.uri:
        what = "a skill that cannot be run here" if lesson.kind == "skill" else "a note"
        return f"- From OpenViking, {what}: {lesson.text.en}"
    about = f"({lesson.about}) " if lesson.teacher == "taught" and lesson.about else ""
    return f"- {about}{lesson.text.en}"


def _score(lesson: Lesson, asked: set[str], about: Collection[str], now_s: float) -> float:
    # A lesson that was taught about nothing in particular stands until it is taken back.
    is_in_play = lesson.about in about and (bool(lesson.about) or lesson.teacher == "taught")
    scores = [IN_PLAY_SCORE if is_in_play else 0.0]
    if asked:
        scores.append(len(asked & _terms(f"{lesson.about} {lesson.text.zh} {lesson.text.en}")) / len(asked))
        if cue := _terms(lesson.cue):
            scores.append(len(asked & cue) / min(len(asked), len(cue)))
    age_s = 0.0 if lesson.lasts_s is None else max(0.0, now_s - lesson.at_s)
    return float(max(scores) * 0.5 ** (age_s / HALF_LIFE_S))


def _terms(text: str) -> set[str]:
    """Stems, and pairs of Chinese characters."""
    return {stem(word) for word in keywords(text) if len(word) == 2 or not _CJK.match(word)}
