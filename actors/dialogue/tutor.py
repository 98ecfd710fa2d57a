"""Gives one run its lessons."""

from collections.abc import Collection, Iterable

from attrs import frozen

from actors.memory.lessons.keeper import Lessons
from storage.runs import Moment, Offered

# Of the first step's prompt.
SECTION = "lessons"
SECTION_TOKENS = 500


@frozen
class Question:
    query: str


class Tutor:
    """Gives no lesson twice, and counts what it gave."""

    def __init__(self, lessons: Lessons) -> None:
        self.offered: tuple[Offered, ...] = ()
        self._lessons = lessons
        self._given: set[str] = set()

    async def at_first(self, message: str, tools: Iterable[str], *, here_only: bool = False) -> str:
        await self._lessons.review(of_searches=False)
        text = await self.tell("first_step", message, ["", *tools], here_only=here_only)
        # These are gone from the later prompts, where they may be needed again.
        self._given.clear()
        return text

    async def tell(
        self, moment: Moment, words: str, about: Collection[str], *, here_only: bool = False
    ) -> str:
        offer = await self._lessons.offer(words, about, given=self._given, here_only=here_only)
        self._given.update(hit.lesson.subject for hit in offer.hits)
        if offer.hits:
            self.offered += (Offered(moment, len(offer.hits), len(offer.text)),)
        return offer.text
