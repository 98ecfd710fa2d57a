"""A page's topic and summary: by rule at once, and by a model if there is one."""

import re
from collections import Counter

import trio
from attrs import field, frozen

from actors.library.archive.extracted import Extracted
from actors.llm.calls import Job, Priority
from actors.llm.models import Models, Row
from actors.llm.packs import Section, instructions
from actors.pool.writing import LANGUAGES
from actors.taste.fields import OTHER, cued, fields
from actors.taste.words import shortened
from storage.records import clean_text
from storage.wording import Language

SUMMARY_COLUMNS = 260
# A shorter paragraph is a byline, a caption or a button.
PROSE_BYTES = 70
SENTENCES_READ = 120
TITLE_VOTES = 3
FEWEST_VOTES = 3
# A shorter text is its own summary.
WORTH_A_MODEL = 200
SHOWN_COLUMNS = 4000
REPLY_TOKENS = 240
MODEL_TIMEOUT_S = 90.0

_SENTENCE_END = re.compile(r"(?<=[。！？])(?![”」’])|(?<=[。！？][”」’])|(?<=[.!?])(?=\s)")


@frozen
class Description:
    topic: str = field(metadata={"maxLength": 40})
    summary: str = field(metadata={"maxLength": 400})


def by_rule(page: Extracted, language: Language) -> Description:
    return Description(_topic(page, language), _summary(page))


async def by_model(models: Models, page: Extracted, language: Language) -> Description | None:
    """None if no model may be asked, it fails, or the page speaks to the model instead of to its reader."""
    if len(page.text) < WORTH_A_MODEL or not models.standing.value.usable(Job.EXPRESSION):
        return None
    brief = instructions(__package__, "describing").format(language=LANGUAGES[language])
    row = Row((page.title, shortened(clean_text(page.text, SHOWN_COLUMNS), SHOWN_COLUMNS)))
    sections = [Section("instructions", brief, stable=True)]
    with trio.move_on_after(MODEL_TIMEOUT_S):
        got = await models.ask_about(
            Job.EXPRESSION, Priority.EXPRESSION, sections, [row], Description, REPLY_TOKENS
        )
        for said in got.answers.values():
            topic, summary = clean_text(said.topic, 40), clean_text(said.summary, 400)
            return Description(topic, summary) if topic and summary else None
    return None


def _topic(page: Extracted, language: Language) -> str:
    """The broad field that most of it speaks of, or else the page's own first label."""
    if page.kind not in ("article", "webpage", "text") and page.tags:
        return page.tags[0]
    sentences = _SENTENCE_END.split(page.text[:20_000])[:SENTENCES_READ]
    votes = Counter(map(cued, [*[page.title, *page.tags] * TITLE_VOTES, *sentences]))
    del votes[OTHER]
    for key, count in votes.most_common(1):
        if count >= FEWEST_VOTES:
            return fields()[key].label.say(language)
    return page.tags[0] if page.tags else ""


def _summary(page: Extracted) -> str:
    """What the page says of itself, unless that was cut off. Otherwise its opening sentences."""
    stated = page.description.removeprefix(page.title).lstrip(" -—|:：")
    if len(stated.encode()) >= PROSE_BYTES and not stated.endswith(("...", "…")):
        return _opening(stated)
    paragraphs = page.text[:20_000].split("\n\n")
    prose = [
        one for one in paragraphs if len(one.encode()) >= PROSE_BYTES and _SENTENCE_END.search(f"{one} ")
    ]
    return _opening(re.sub("(?<=[。！？”」]) ", "", " ".join(prose or paragraphs)) or stated)


def _opening(text: str) -> str:
    cut = shortened(clean_text(text, SUMMARY_COLUMNS + 1), SUMMARY_COLUMNS)
    ends = [found.end() for found in _SENTENCE_END.finditer(cut) if found.end() * 2 > len(cut)]
    return cut[: ends[-1]] if ends and cut.endswith("…") else cut
