"""Imports one file at a time, in small committed steps, showing how far it has come."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path

from attrs import Factory, define, frozen

from actors.contracts.answering import answer
from actors.contracts.news import Progress
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import HOUR_S
from actors.journal.recorder import Journal
from actors.sources.importers.files import read_file
from actors.sources.importers.reading import Feed, Reading, Record, Skipped, Unfinished
from storage import page_cache, subscriptions
from storage.records import Event, Subscription
from storage.wording import Text
from supervision.mailbox import Mailbox, Reply
from supervision.right_of_way import giving_way
from supervision.supervisor import Started

# A request that writes waits for the step in hand. Only a long import takes long ones, which cost far less in all.
RECORDS_PER_STEP = 100
SHORT_STEPS = 500
RECORDS_PER_LONG_STEP = 1000
# When a command has the home to itself, nobody waits, and steps start short only so that progress shows.
RECORDS_PER_STEP_ALONE = 25_000

_FORGOTTEN = Text("你已要求忘掉这些记录", "you asked for these to be forgotten")


@define
class Tally:
    imported: int = 0
    duplicates: int = 0
    feeds: int = 0
    skipped: Counter[Text] = Factory(Counter)
    unfinished: list[Text] = Factory(list)


@frozen
class _Import:
    path: Path
    name: str
    reply: Reply[Tally]


class Importer:
    def __init__(self, around: Surroundings, journal: Journal, feed_source: str) -> None:
        self.mailbox = Mailbox[_Import](8)
        self.feed_source = feed_source
        self._around, self._journal = around, journal

    async def import_file(self, path: Path, name: str) -> Tally:
        return await self.mailbox.ask(partial(_Import, path, name), HOUR_S)

    async def run(self, started: Started) -> None:
        started()
        async for message in self.mailbox:
            with self._around.work.track() as report:
                await answer(message.reply, self._import(message.path, message.name, report))

    async def _import(self, path: Path, name: str, report: Callable[[Progress], None]) -> Tally:
        tally, message = Tally(), Text(f"正在导入 {name}…", f"Importing {name}…")
        report(Progress("import", message, 0.0))
        if not self._around.scheduled:
            await self._around.database.write(page_cache.enlarge)
        records = giving_way(read_file(path, name, self._around.platforms))
        sizes = _sizes_beside_requests() if self._around.scheduled else _sizes_alone()
        next_step = partial(next, _steps(records, sizes))
        while step := await self._around.world.blocking(next_step, abandon_on_cancel=True):
            await self._store([record for record, _ in step], tally)
            report(Progress("import", message, step[-1][1]))
        return tally

    async def _store(self, records: Sequence[Record], tally: Tally) -> None:
        receipts = await self._journal.record([record for record in records if isinstance(record, Event)])
        added = [receipt.is_new for receipt in receipts if not receipt.unstored]
        if feeds := [Subscription(self.feed_source, r.url, r.title) for r in records if isinstance(r, Feed)]:
            added += await self._around.database.write(lambda db: [subscriptions.add(db, f) for f in feeds])
        tally.imported += sum(added)
        tally.duplicates += len(added) - sum(added)
        tally.feeds += len(feeds)
        tally.skipped.update(record.reason for record in records if isinstance(record, Skipped))
        tally.skipped.update(_FORGOTTEN for receipt in receipts if receipt.unstored)
        tally.unfinished += [record.reason for record in records if isinstance(record, Unfinished)]


def _sizes_beside_requests() -> Iterator[int]:
    return chain(repeat(RECORDS_PER_STEP, SHORT_STEPS), repeat(RECORDS_PER_LONG_STEP))


def _sizes_alone() -> Iterator[int]:
    """Keys are random, so a commit writes a page of every index for each record, until it has written them all."""
    size = RECORDS_PER_STEP
    while True:
        yield size
        size = min(2 * size, RECORDS_PER_STEP_ALONE)


def _steps(records: Reading, sizes: Iterator[int]) -> Iterator[list[tuple[Record, float]]]:
    """They are empty once the records have run out."""
    for size in sizes:
        yield list(islice(records, size))
