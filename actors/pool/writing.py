"""One batch of reasons, asked of a model and checked against the facts that it was given."""

import re
from collections.abc import Mapping, Sequence

from attrs import field, frozen

from actors.llm.calls import Fault, Job, ModelFailure, Priority
from actors.llm.models import Answers, Models, Row
from actors.llm.packs import Section, instructions
from actors.pool.picking import Pick
from actors.taste.clipping import clipped
from actors.taste.words import CJK, normalise
from storage.records import Basis, Copy, Evidence, clean_text
from storage.wording import Language, Text

TITLE_WIDTH = 64
SUBJECT_WIDTH = 44
REPLY_TOKENS_PER_ROW = 80
# In characters. The prompt asks for much less.
LONGEST = {"zh": 90, "en": 220}
SHORTEST = 8
# A weak model repeats its row. A reason has at least this many words, or Chinese characters, of its own.
OWN_PIECES = 4
# If this many reasons came and none would do, the model is not up to the job.
TELLING_BATCH = 4

LANGUAGES = {"zh": "in Chinese, under 40 characters,", "en": "in English, under 25 words,"}
_LEADS = {
    Basis.LIKED: "liked",
    Basis.SAVED: "saved",
    Basis.WATCHED: "viewed",
    Basis.SEARCHED: "searched for",
    Basis.INTEREST: "are into",
    Basis.FOLLOWED: "follow",
    Basis.SUBSCRIBED: "subscribe to",
}
_QUOTED = re.compile(r'《(.+?)》|“(.+?)”|「(.+?)」|"(.+?)"')
_NOT_PROSE = re.compile(r"://|www\.|[|{}<>]")
_UNFIT = Text(
    "模型写的推荐理由没有通过检查。如果经常这样，请换用更强的模型。",
    "The model's reasons did not pass their checks. If this keeps happening, choose a stronger model.",
)


@frozen
class Voice:
    language: Language
    tone: str

    def wrote(self, copy: Copy | None) -> bool:
        return copy is not None and (copy.language, copy.tone) == (self.language, self.tone)


@frozen
class _Reason:
    # Beyond what is accepted, so that a sentence which a server cuts short here is turned away.
    why: str = field(metadata={"maxLength": max(LONGEST.values()) + 40})


@frozen
class Drafts:
    """By item key. Cards that are missing were not reached, for the reason in `failure`."""

    copies: Mapping[str, Copy]
    failure: ModelFailure | None


async def write(models: Models, batch: Sequence[Pick], voice: Voice) -> Drafts:
    askable = [pick for pick in batch if not pick[0].withheld]
    facts = [(clipped(one.item.title, TITLE_WIDTH), lead_in_words(evidence)) for one, evidence in askable]
    got = await ask_for_sentences(models, instructions(__package__, "writing"), voice, facts)
    subjects = [evidence.subject for _, evidence in askable]
    sound: dict[str, str] = {}
    for index, reason in got.answers.items():
        text, (candidate, evidence) = clean_text(reason.why, 1000), askable[index]
        given = " ".join((*facts[index], candidate.item.title, evidence.subject))
        if text not in sound.values() and is_sound(text, given, subjects, voice.language):
            sound[candidate.item.key] = text
    unreached = {askable[index][0].item.key for index in _unreached(got, len(askable))}
    # What a model cannot write for keeps its local reason, and is not asked about again.
    copies = {
        one.item.key: Copy(sound.get(one.item.key, ""), voice.language, voice.tone, evidence)
        for one, evidence in batch
        if one.item.key not in unreached
    }
    is_unfit = len(got.answers) >= TELLING_BATCH and not sound
    return Drafts(copies, ModelFailure(Fault.UNUSABLE_REPLY, _UNFIT) if is_unfit else got.failure)


async def ask_for_sentences(
    models: Models, brief: str, voice: Voice, facts: Sequence[tuple[str, ...]]
) -> Answers[_Reason]:
    """One for each row of facts. The brief has holes for the tone and the language."""
    told = brief.format(tone=voice.tone, language=LANGUAGES[voice.language])
    sections, rows = [Section("instructions", told, stable=True)], [Row(fields) for fields in facts]
    return await models.ask_about(
        Job.EXPRESSION, Priority.EXPRESSION, sections, rows, _Reason, REPLY_TOKENS_PER_ROW
    )


def _unreached(got: Answers[_Reason], count: int) -> set[int]:
    if got.failure is None or got.failure.fault is Fault.UNUSABLE_REPLY:
        return set()
    return set(range(count)) - got.answers.keys() - got.set_aside


def is_sound(text: str, given: str, other_subjects: Sequence[str], language: Language) -> bool:
    """Whether it is one short piece of prose in the right language, whose quotes and numbers were all given."""
    if not SHORTEST <= len(text) <= LONGEST[language] or _NOT_PROSE.search(_QUOTED.sub("", text)):
        return False
    said, known = _bare(text), _bare(given)
    cited = [*("".join(parts) for parts in _QUOTED.findall(text)), *re.findall(r"\d{2,}", text)]
    borrowed = [subject for subject in other_subjects if len(subject) >= SHORTEST and _bare(subject) in said]
    own_words = _QUOTED.sub("", text)
    characters, words = len(re.findall(f"[{CJK}]", own_words)), len(re.findall("[A-Za-z]+", own_words))
    is_echo = len(_pieces(text) - _pieces(given)) < OWN_PIECES
    in_language = characters > words if language == "zh" else words >= max(3, characters / 2)
    return in_language and not is_echo and all(_bare(one) in known for one in (*cited, *borrowed))


def _pieces(text: str) -> set[str]:
    return set(re.findall(f"[a-z]+|[{CJK}]", normalise(text)))


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", normalise(text))


def lead_in_words(evidence: Evidence) -> str:
    if evidence.basis is Basis.EXPLORING:
        return "nothing; it is new ground"
    lead = f"they {_LEADS[evidence.basis]} {clipped(evidence.subject, SUBJECT_WIDTH)}"
    if evidence.exploring:
        return f"new ground, though {lead}"
    return f"{lead}, same creator" if evidence.shared_creator else lead
