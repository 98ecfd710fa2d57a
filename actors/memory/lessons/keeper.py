"""Keeps the lessons, and offers those that fit. Whoever derives one runs under the forgetter's hush."""

import logging
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from sqlite3 import Connection

import trio
from attrs import evolve, frozen

from actors.contracts.answering import answer
from actors.contracts.news import LibraryChanged
from actors.contracts.surroundings import Surroundings
from actors.journal.recorder import Journal
from actors.llm.orders import reads_like_orders
from actors.memory.lessons import aftermath, book, choosing
from actors.memory.lessons.book import Book
from actors.memory.lessons.choosing import Hit, Offer
from actors.memory.lessons.environment import VERSION, environment, fingerprint, of_skill
from actors.memory.lessons.sharing import Sharing
from actors.settings.keeper import SettingsKeeper
from actors.taste.words import folded
from storage import lessons
from storage.forgetting.selection import Selection
from storage.forgetting.words import Words
from storage.lessons import Kind, Lesson, State, digest
from storage.records import clean_text
from storage.wording import Cause, Refusal, Text
from supervision.latest import values_of, wait_for_change
from supervision.mailbox import ActorGone, Mailbox, Reply
from supervision.supervisor import Child, Started

log = logging.getLogger(__name__)

# What a lesson for the planner, on any source, is about.
PLANNER = "planner"
LONGEST_TAUGHT = 300
# Events come in bursts, and whoever needs the lessons sooner asks.
REVIEW_AFTER_S = 600.0
REVIEW_PATIENCE_S = 2.0
PARKED_S = 300.0

_NO_SUCH = Text("没有这条经验。", "There is no such lesson.")
_NO_WORDS = Text("请写下要记住的经验。", "Write what the lesson is.")
_ORDERS = Text(
    "这段话像是在改写模型的指令，没有保存。请直接说什么管用、什么不管用。",
    "That reads like an attempt to override a model's instructions, so it was not kept. Say what works or fails.",
)
_FULL = Text(
    f"最多可以教 {book.MOST} 条经验，请先删除一些。",
    f"At most {book.MOST} lessons can be taught. Remove some first.",
)


@frozen
class _Review:
    of_searches: bool
    reply: Reply[None]


class Lessons:
    def __init__(self, around: Surroundings, journal: Journal, settings: SettingsKeeper) -> None:
        self.mailbox = Mailbox[_Review](8)
        self.sharing = Sharing(around, settings)
        # By name, whatever would change if the skill did. The dialogue sets this.
        self.skills: Callable[[], Mapping[str, str]] = dict
        self._around, self._journal = around, journal

    def children(self) -> list[Child]:
        return [
            Child("lessons", self._run, self.mailbox, PARKED_S),
            Child("sharing", self.sharing.run, self.sharing.mailbox, PARKED_S),
        ]

    @property
    def environment(self) -> dict[str, str]:
        return environment(self._around, self.skills())

    async def review(self, *, of_searches: bool = True) -> None:
        """Takes in the user's latest feedback, and retires what is stale. If it cannot, the old lessons do."""
        with suppress(Refusal, ActorGone, trio.TooSlowError):
            await self.mailbox.ask(partial(_Review, of_searches), REVIEW_PATIENCE_S)

    async def every(self) -> list[Lesson]:
        """Newest first, the retired ones too."""
        held = (await self._around.database.read(lessons.load)).values()
        return sorted(
            (one for one in held if one.state is not State.REMOVED), key=lambda one: (-one.at_s, -one.id)
        )

    async def find(self, words: str, about: Collection[str] = (), *, here_only: bool = False) -> list[Hit]:
        """Best first. `about` names what is in play, and "" among those stands for whatever was taught in general."""
        now, now_s = self.environment, self._around.world.now()

        def look(db: Connection) -> tuple[Book, list[Hit]]:
            held = lessons.load(db)
            return held, choosing.fitting(
                book.revised(held, (), now, now_s).values(), words, about, now, now_s
            )

        held, hits = await self._around.database.read(look)
        far = [] if here_only else await self.sharing.find(words, now)
        return choosing.best_first([*hits, *(hit for hit in far if hit.lesson.subject not in held)])

    async def offer(
        self, words: str, about: Collection[str] = (), *, given: Collection[str] = (), here_only: bool = False
    ) -> Offer:
        """The few that go in a prompt, less the subjects that are there already."""
        hits = await self.find(words, about, here_only=here_only)
        return choosing.offer_of(hit for hit in hits if hit.lesson.subject not in given)

    async def learn(self, found: Sequence[Lesson]) -> None:
        """A lesson that cannot be kept is no reason for its run to fail."""
        try:
            if found and await self._revise(lambda _: found):
                await self.sharing.follow()
        except Refusal as refusal:
            log.warning("%s", refusal)

    async def teach(self, text: str, kind: Kind, about: str, *, personal: bool) -> Lesson:
        words, now, now_s = clean_text(text, LONGEST_TAUGHT), self.environment, self._around.world.now()
        about, platforms = clean_text(about, 64), self._around.platforms
        if about and of_skill(about) not in now:
            about = platforms.canonical_name(about) or platforms.labelled(about) or about
        if not words or reads_like_orders(f"{about} {words}"):
            raise Refusal(_ORDERS if words else _NO_WORDS)
        # What the user is like does not change with our version.
        under = fingerprint(now, [of_skill(about), *([] if personal else [VERSION])])
        subject = digest("taught", about, folded(words))
        lesson = Lesson(subject, Text.verbatim(words), kind, "taught", now_s, about, words, personal, under)

        def add(held: Book) -> Book:
            others = (one for one in held.values() if one.state is State.LIVE and one.subject != subject)
            if sum(one.teacher == "taught" for one in others) >= book.MOST:
                raise Refusal(_FULL, Cause.CONFLICT)
            # Even after the clock was set back, the user's last word counts.
            at_s = max(now_s, held.get(subject, lesson).at_s)
            return book.revised(held, [evolve(lesson, at_s=at_s)], now, now_s)

        return (await self._edit(add))[subject]

    async def retire(self, number: int) -> Lesson:
        after = await self._edit(lambda held: self._ended(held, _numbered(held, number), State.REPORTED))
        return _numbered(after, number)

    async def retire_found(self, uri: str) -> Lesson:
        """It is someone else's to delete, so it is only never offered again here."""
        if not uri.startswith("viking://") or clean_text(uri, len(uri)) != uri:
            raise Refusal(_NO_SUCH, Cause.MISSING)
        lesson = Lesson(
            digest(uri), Text.verbatim(uri), "advice", "openviking", self._around.world.now(), uri=uri
        )
        after = await self._edit(
            lambda held: self._ended(held, held.get(lesson.subject, lesson), State.REPORTED)
        )
        return after[lesson.subject]

    async def remove(self, number: int) -> None:
        await self._edit(lambda held: self._ended(held, _numbered(held, number), State.REMOVED))

    async def forget(self, selection: Selection, said: Words) -> None:
        await self._write(partial(book.forgotten, selection=selection, said=said))
        await self.sharing.follow_forgetting()

    async def share_skill(self, name: str, document: str) -> None:
        """Offers an enabled skill's SKILL.md to OpenViking, if that is set up. A daemon never waits for that."""
        await self.sharing.set_skill(name, document)

    async def withdraw_skill(self, name: str) -> None:
        await self.sharing.set_skill(name, None)

    async def _run(self, started: Started) -> None:
        started()
        async with trio.open_nursery() as nursery:
            if self._around.scheduled:
                nursery.start_soon(self._schedule)
            async for message in self.mailbox:
                await answer(message.reply, self._review(message.of_searches))

    async def _schedule(self) -> None:
        watched = (self._journal.position, self._around.settings)
        while True:
            await wait_for_change(*watched, since=values_of(*watched))
            await trio.sleep(REVIEW_AFTER_S)
            self.mailbox.offer(_Review(True, Reply()))

    async def _review(self, of_searches: bool) -> None:
        now, now_s, label = self.environment, self._around.world.now(), self._around.platforms.label

        def derive(db: Connection) -> list[Lesson]:
            searches = aftermath.from_searches(db, label, now, now_s) if of_searches else ()
            return [*aftermath.from_deeds(db), *searches]

        if await self._revise(derive):
            self.sharing.nudge()

    async def _revise(self, derive: Callable[[Connection], Iterable[Lesson]]) -> bool:
        """Whether anything changed. Mostly nothing has, and then nothing is written."""
        now, now_s = self.environment, self._around.world.now()
        is_learning = self._around.settings.value.learning

        def look(db: Connection) -> tuple[list[Lesson], bool]:
            held, found = lessons.load(db), list(derive(db)) if is_learning else []
            return found, book.revised(held, found, now, now_s) != held

        found, differs = await self._around.database.read(look)
        if differs:
            await self._write(lambda held: book.revised(held, found, now, now_s))
        return differs

    def _ended(self, held: Book, lesson: Lesson, state: State) -> Book:
        return book.ended(held, lesson, state, self._around.world.now())

    async def _edit(self, change: Callable[[Book], Book]) -> Book:
        after = await self._write(change)
        await self.sharing.follow()
        return after

    async def _write(self, change: Callable[[Book], Book]) -> Book:
        def write(db: Connection) -> Book:
            lessons.replace(db, before := lessons.load(db), change(before))
            return lessons.load(db)

        after = await self._around.database.write(write, urgent=True)
        self._around.news.publish(LibraryChanged("lessons"))
        return after


def _numbered(held: Book, number: int) -> Lesson:
    for lesson in held.values():
        if lesson.id == number and lesson.state is not State.REMOVED:
            return lesson
    raise Refusal(_NO_SUCH, Cause.MISSING)
