"""The lessons that the planner is given, and those that a plan leaves before any of it has been searched."""

from collections.abc import Iterator, Mapping, Sequence

from actors.contracts.strategy import Outlook
from actors.discovery.planning import Draft, neediest
from actors.discovery.wording import Flaw
from actors.memory.lessons.book import USUAL_LIFE_S
from actors.memory.lessons.choosing import Offer, offer_of
from actors.memory.lessons.environment import PLANNING_MODEL, VERSION, fingerprint, of_source
from actors.memory.lessons.keeper import PLANNER, Lessons
from storage.lessons import Lesson, digest
from storage.wording import Text

_THROWN_OUT = Text(
    "给{source}写的搜索词被丢弃了，因为{why}。", "Queries for {source} were thrown out because {why}."
)
_WHY = {
    Flaw.NOT_WORDS: Text("带有链接或运算符", "they had links or operators"),
    Flaw.OVERLONG: Text("太长", "they were too long"),
    Flaw.WRONG_LANGUAGE: Text("语言不对", "they were in the wrong language"),
    Flaw.COPY: Text("照抄了标题或已有的搜索词", "they copied a title or another query"),
}


async def offer_for(lessons: Lessons, due: Sequence[Outlook]) -> Offer:
    """The user's own word comes first. What was learned in the chat is about tools that the planner has not."""
    await lessons.review()
    about = {"", PLANNER, *(outlook.source.name for outlook in due)}
    hits = await lessons.find(" ".join(liking.name for liking in neediest(due[0])), about)
    useful = (
        hit
        for hit in hits
        if hit.lesson.about in about and (hit.lesson.about or hit.lesson.teacher in ("taught", "openviking"))
    )
    return offer_of(sorted(useful, key=lambda hit: hit.lesson.teacher not in ("taught", "feedback")))


def lessons_of(
    drafts: Sequence[Draft], due: Sequence[Outlook], environment: Mapping[str, str], now_s: float
) -> Iterator[Lesson]:
    """They stay through plans that have no flaw, since they may be why."""
    for source in (outlook.source for outlook in due):
        for flaw in dict.fromkeys(draft.flaw for draft in drafts if draft.source == source.name):
            if flaw:
                yield Lesson(
                    digest("flaw", source.name, flaw),
                    _THROWN_OUT.fill(source=source.label, why=_WHY[flaw]),
                    "failed",
                    "planner",
                    now_s,
                    about=source.name,
                    personal=False,
                    fingerprint=fingerprint(environment, [VERSION, PLANNING_MODEL, of_source(source.name)]),
                    lasts_s=USUAL_LIFE_S,
                )
