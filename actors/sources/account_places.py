"""How far each of an account's lists has been read. Whatever is unread lies behind a pending reading."""

from collections.abc import Mapping, Sequence
from typing import Literal

from attrs import evolve, field, frozen

from actors.contracts.source import AccountPage
from actors.sources.standing import local_time
from storage.records import Receipt
from storage.wording import Text

# A cursor that has failed this often has probably expired.
MOST_FAILURES = 5


@frozen
class Reading:
    name: str
    cursor: str = ""
    # It ends at an event as old as this. A list's first reading has none, and goes on to the end.
    until_s: float | None = None
    # In a list without times, it ends at a page that the journal already held at this position.
    position: int = 0
    failures: int = 0

    @property
    def place(self) -> tuple[str, str]:
        return self.name, self.cursor

    def has_caught_up(self, page: AccountPage, receipts: Sequence[Receipt]) -> bool:
        if self.until_s is None or not page.events:
            return False
        if times := [event.at_s for event in page.events if event.at_s is not None]:
            return min(times) <= self.until_s
        return all(receipt.position <= self.position for receipt in receipts)


@frozen
class Places:
    pending: tuple[Reading, ...] = ()
    # For each list that has been begun, its newest event's time, or 0.
    newest_s: Mapping[str, float] = field(factory=dict)
    # The lists whose end the site would not give.
    cut_short: frozenset[str] = frozenset()

    def begun(self, names: Sequence[str], position: int) -> "Places":
        """What is new in each list comes before what earlier syncs left. A list that is gone is dropped."""
        left = [reading for reading in self.pending if reading.name in names]
        tops = {reading.name: reading for reading in left if not reading.cursor}
        for name in names:
            tops.setdefault(name, Reading(name, "", self.newest_s.get(name), position))
        return Places(
            (*tops.values(), *(reading for reading in left if reading.cursor)),
            {name: at_s for name, at_s in self.newest_s.items() if name in names},
            self.cut_short.intersection(names),
        )

    def after(self, reading: Reading, page: AccountPage, receipts: Sequence[Receipt]) -> "Places":
        name, pending, cut_short = reading.name, self._without(reading), self.cut_short
        newest_s = max([self.newest_s.get(name, 0.0), *(event.at_s or 0.0 for event in page.events)])
        if page.next_cursor is None and not page.is_cut_short:
            cut_short -= {name}
        elif not reading.has_caught_up(page, receipts):
            if page.next_cursor is None:
                cut_short |= {name}
            # Two readings that meet become the older one, which goes further.
            elif all(other.place != (name, page.next_cursor) for other in pending):
                # To the back of the line, so that every list's newest page is read early.
                pending += (evolve(reading, cursor=page.next_cursor, failures=0),)
        return Places(pending, {**self.newest_s, name: newest_s}, cut_short)

    def after_failure(self, reading: Reading) -> "Places":
        again = evolve(reading, failures=reading.failures + 1)
        if reading.cursor and again.failures >= MOST_FAILURES:
            others = tuple(other for other in self.pending if other.name != reading.name)
            return evolve(self, pending=(*others, Reading(reading.name)))
        return evolve(self, pending=(*self._without(reading), again))

    def _without(self, reading: Reading) -> tuple[Reading, ...]:
        return tuple(other for other in self.pending if other != reading)


@frozen
class Synced:
    at_s: float
    imported: int = 0
    lists: int = 0
    # How many of the lists have more to come, and how many others have more that the site does not give.
    unfinished: int = 0
    cut_short: int = 0
    problem: Text | None = None
    # Whether the problem is a failure, rather than a reason to wait.
    has_failed: bool = False

    @property
    def status(self) -> Literal["complete", "partial", "empty"]:
        if self.problem or self.unfinished or self.cut_short:
            return "partial"
        return "complete" if self.imported else "empty"

    def with_places(self, places: Places) -> "Synced":
        unfinished = {reading.name for reading in places.pending}
        return evolve(self, unfinished=len(unfinished), cut_short=len(places.cut_short - unfinished))

    def sentence(self, now_s: float) -> Text:
        counts = {"imported": self.imported, "lists": self.lists, "unfinished": self.unfinished}
        parts = [_OPENINGS[self.status].fill(time=local_time(self.at_s, now_s), **counts)]
        parts += [_UNFINISHED.fill(**counts)] if self.unfinished else []
        parts += [_CUT_SHORT.fill(count=self.cut_short, **counts)] if self.cut_short else []
        parts += [self.problem] if self.problem else []
        return Text.joined(parts, "", " ")


_OPENINGS = {
    "complete": Text("{time} 已全部读完，新增 {imported} 条。", "Read in full at {time}: {imported} new."),
    "partial": Text("{time} 读了一部分，新增 {imported} 条。", "Read in part at {time}: {imported} new."),
    "empty": Text("{time} 读过，没有新记录。", "Read at {time}: nothing new."),
}
_UNFINISHED = Text(
    "{lists} 个列表中有 {unfinished} 个稍后继续。", "More will follow from {unfinished} of {lists} lists."
)
_CUT_SHORT = Text(
    "{lists} 个列表中有 {count} 个只能读到最近的部分。",
    "The site gives only the latest part of {count} of {lists} lists.",
)
