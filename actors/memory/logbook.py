"""The last few searches: what each found, and which of that was put in a prompt. No query's text is kept."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, TypeAlias

from attrs import evolve, frozen

from actors.contracts.news import LibraryChanged
from actors.contracts.surroundings import Surroundings
from storage import notes
from storage.wording import Refusal
from supervision.latest import Tally, wait_for_change, wait_for_lull

LINES = 50
IDS_PER_LINE = 20
SAVED_AFTER_S = 2.0

_NOTE = "recall:log"

# Our own chat, or a page, a command or another agent.
Asker: TypeAlias = Literal["chat", "search"]


@frozen
class Line:
    at_s: float
    asker: Asker
    mode: str
    fallback: str
    count: int
    # The ids of the first hits, and of those that were put in a prompt.
    found: tuple[str, ...]
    used: tuple[str, ...] = ()


@frozen
class _Stored:
    lines: tuple[Line, ...] = ()


class Logbook:
    """The daemon saves it a moment later, so that a search never waits for the disk."""

    def __init__(self, around: Surroundings) -> None:
        self._around = around
        self._lines: tuple[Line, ...] | None = None
        self._edits = Tally()
        self._saved = 0
        # A search that began before a forgetting may have found what went.
        self.wipes = 0

    async def lines(self) -> tuple[Line, ...]:
        """Newest first."""
        if self._lines is None:
            stored = await self._around.database.read(lambda db: notes.load(db, _NOTE, _Stored))
            if self._lines is None:
                self._lines = stored.lines
        return self._lines or ()

    async def add(self, line: Line, wipes: int) -> None:
        lines = await self.lines()
        if wipes == self.wipes:
            await self._keep((evolve(line, found=line.found[:IDS_PER_LINE]), *lines[: LINES - 1]))

    async def mark_used(self, ids: Sequence[str]) -> None:
        lines = list(await self.lines())
        for place, line in enumerate(lines):
            if line.asker == "chat" and set(ids) <= set(line.found):
                lines[place] = evolve(line, used=tuple(dict.fromkeys((*line.used, *ids))))
                await self._keep(tuple(lines))
                break

    async def wipe(self) -> None:
        self.wipes += 1
        self._lines = ()
        await self._save()

    async def keep_saving(self) -> None:
        while True:
            await wait_for_change(self._edits, since=(self._saved,))
            await wait_for_lull(self._edits, lasting_s=SAVED_AFTER_S)
            self._saved = self._edits.value
            with suppress(Refusal):
                await self._save()

    async def _keep(self, lines: tuple[Line, ...]) -> None:
        self._lines = lines
        self._edits.advance()
        if not self._around.scheduled:
            # With a full disk, what is indexed can still be searched.
            with suppress(Refusal):
                await self._save()

    async def _save(self) -> None:
        # Whatever is the latest once the writer is free.
        await self._around.database.write(lambda db: notes.save(db, _NOTE, _Stored(self._lines or ())))
        self._around.news.publish(LibraryChanged("memory"))
