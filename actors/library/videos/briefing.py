"""What a model is shown of a video, and the check of what it says against that."""

from collections.abc import Sequence

from attrs import frozen

from actors.contracts.videos import Line, Remark
from actors.library.videos.excerpts import clock, evenly
from actors.library.videos.frames import Montage
from actors.library.videos.material import Advice, Material, Moment
from actors.llm import replies
from actors.llm.orders import reads_like_orders
from actors.llm.packs import Prompt, Section, estimate_tokens, instructions
from actors.taste.clipping import clipped
from storage.records import clean_text
from storage.wording import Language

PERSON_TOKENS = 400
REPLY_TOKENS = 700
MOST_POINTS = 6
# Of the subtitles' allowance, each comment and chapter that is shown beside them stands for this much.
TOKENS_PER_COMMENT = 500
TOKENS_PER_CHAPTER = 150
# Passages that are kept together when not all fit, so that each sample is a whole thought.
RUN = 3


@frozen
class Point:
    at: int
    text: str


@frozen
class Opinion:
    summary: str
    points: list[Point]
    advice: Advice
    reason: str


@frozen
class Briefing:
    """Exactly what is shown. None of it is trimmed later, so the review can say what it rests on."""

    spoken: Sequence[Line]
    chapters: Sequence[Line]
    comments: Sequence[Remark]
    montage: Montage | None
    prompt: Prompt


def harmless(spoken: Sequence[Line]) -> list[Line]:
    return [one for one in spoken if not reads_like_orders(one.text)]


def brief(
    material: Material,
    spoken: Sequence[Line],
    montage: Montage | None,
    person: str,
    language: Language,
    tokens: int,
) -> Briefing:
    """`spoken` is cut to `tokens`, by even samples from start to end."""
    item, part = material.video.item, material.part
    shown = _sampled(spoken, tokens)
    chapters = evenly(harmless(material.chapters), tokens // TOKENS_PER_CHAPTER)
    comments = [one for one in material.remarks if not reads_like_orders(one.text)]
    comments = comments[: max(tokens // TOKENS_PER_COMMENT, 1)]
    facts = (
        f"Title: {item.title}",
        f"Part {part.number}: {part.title}" if len(material.video.parts) > 1 else "",
        f"By {item.author}; {item.topic}; {clock(part.duration_s)} long",
        f"Description: {clipped(item.text, min(tokens // 4, 600))}" if item.text else "",
    )
    schema = replies.schema_of(Opinion)
    form = (
        f"Write in {'Chinese' if language == 'zh' else 'English'}. Reply with JSON: {replies.sketch(schema)}"
    )
    heading = "Subtitles:" if len(shown) == len(spoken) else "Subtitles (even samples, with gaps):"
    sections = (
        Section("instructions", f"{instructions(__package__, 'reviewing')}\n{form}", stable=True),
        Section("person", person or "Nothing is known of the person.", PERSON_TOKENS, stable=True),
        Section("video", _under("Video:", [one for one in facts if one and not reads_like_orders(one)])),
        Section("chapters", _under("Chapters:", [_timed(one, 60) for one in chapters])),
        Section("subtitles", _under(heading, [_timed(one) for one in shown]) or "No subtitles were read."),
        Section("comments", _under("Top comments:", [f"- {clipped(one.text, 160)}" for one in comments])),
    )
    times = " ".join(f"[{int(at_s)}]" for at_s in montage.times_s) if montage else ""
    prompt = Prompt(
        sections,
        REPLY_TOKENS,
        schema,
        images=[montage.image] if montage else (),
        caption=f"The picture holds still frames, row by row: {times}",
        divisible=True,
    )
    return Briefing(shown, chapters, comments, montage, prompt)


def checked(points: Sequence[Point], briefing: Briefing) -> list[Moment]:
    """Those whose time falls on something that the model was shown, each moved to where that begins."""
    moments: dict[float, Moment] = {}
    for point in points:
        if (moment := _placed(point.at, clean_text(point.text, 300), briefing)) and moment.text:
            moments.setdefault(moment.at_s, moment)
    return evenly([moments[at_s] for at_s in sorted(moments)], MOST_POINTS)


def _placed(at: int, text: str, briefing: Briefing) -> Moment | None:
    if said := next((one for one in reversed(briefing.spoken) if int(one.from_s) <= at <= one.to_s), None):
        return Moment(said.from_s, text, "subtitles", said.text)
    if any(int(one.from_s) == at for one in briefing.chapters):
        return Moment(at, text, "chapter")
    is_pictured = briefing.montage and at in map(int, briefing.montage.times_s)
    return Moment(at, text, "frame") if is_pictured else None


def _sampled(spoken: Sequence[Line], tokens: int) -> list[Line]:
    costs = [estimate_tokens(f"{_timed(one)}\n") for one in spoken]
    length = RUN if tokens >= 2000 else 1
    runs = [range(at, min(at + length, len(spoken))) for at in range(0, len(spoken), length)]
    for count in range(min(len(runs) * tokens // max(sum(costs), 1), len(runs)), 0, -1):
        chosen = [at for run in evenly(runs, count) for at in run]
        if sum(costs[at] for at in chosen) <= tokens:
            return [spoken[at] for at in chosen]
    return []


def _timed(line: Line, width: int = 1000) -> str:
    return f"[{int(line.from_s)}] {clipped(line.text, width)}"


def _under(heading: str, lines: Sequence[str]) -> str:
    return "\n".join([heading, *lines]) if lines else ""
