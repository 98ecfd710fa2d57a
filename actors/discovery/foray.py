"""The requests of one round: strategies take turns by the bandit's draw, and every query goes into the ledger."""

from collections import Counter, deque
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

import trio

from actors.contracts.news import NewUploads, Progress, StrategyBegan
from actors.contracts.source import (
    Changed,
    Describes,
    HasFeed,
    ListsUploads,
    LoggedOut,
    NoBrowser,
    Ranks,
    Relates,
    Searches,
)
from actors.contracts.strategy import Outlook, Query, Strategy
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import HOUR_S
from actors.discovery import bandit
from actors.discovery.outlook import Ledger
from actors.pool.rulebook import Rulebook
from actors.sources.link import Link
from storage import queries, uploads
from storage.queries import Row, State
from storage.records import Candidate, How, Item, Route
from storage.wording import Refusal, Text

C = TypeVar("C")
T = TypeVar("T")

QUERIES_PER_ROUND = 6
# Nothing gets into the pool until a round ends, and a site that is read in the browser is slow.
LONGEST_S = 120.0
MOST_PER_STRATEGY = 3
MOST_DUE_PER_STRATEGY = 3
# A strategy whose request failed in a way of its own, while others may still work, sits out this long.
BENCHED_FOR_S = HOUR_S

_SEARCHING = Text("正在{source}搜索“{text}”…", "Searching {source} for “{text}”…")


class Foray:
    def __init__(
        self,
        around: Surroundings,
        link: Link,
        rulebook: Rulebook,
        outlook: Outlook,
        report: Callable[[Progress], None],
    ) -> None:
        self._around, self._link, self._rulebook = around, link, rulebook
        self._outlook, self._report = outlook, report
        self.offered: list[Candidate] = []
        # The queries that found anything. They are still running until the sieve has spoken.
        self.finders: list[int] = []
        self.sent = 0
        self.has_more_due = False
        self._turns = Counter[str]()
        self._asked: set[str] = set()
        self._strategy = ""

    async def run(
        self, strategies: Sequence[Strategy], ledger: Ledger, benched: dict[str, float], *, only_due: bool
    ) -> None:
        """Raises the refusal that ended it, or that of the last strategy if every one that was tried failed."""
        outlook, records = self._outlook, ledger.by(lambda row: row.strategy)
        able = {
            one.name: one
            for one in strategies
            if outlook.able.issuperset(one.needs)
            and abs(outlook.now_s - benched.get(one.name, -1e18)) >= BENCHED_FOR_S
        }
        waiting = {
            name: deque(await one.propose(outlook, self)) for name, one in able.items() if not one.scouts
        }
        due = {name: [query for query in proposed if query.is_due] for name, proposed in waiting.items()}
        self.has_more_due = any(len(some) > MOST_DUE_PER_STRATEGY for some in due.values())
        ahead = deque((name, query) for name, some in due.items() for query in some[:MOST_DUE_PER_STRATEGY])
        failure, limit = None, 0 if only_due else max(QUERIES_PER_ROUND, len(ahead) + 1)
        ends_s = trio.current_time() + LONGEST_S
        while ahead or (able and self.sent < limit and trio.current_time() < ends_s):
            arms = {name: (one.promise, records[name]) for name, one in able.items()}
            self._strategy, query = (
                ahead.popleft() if ahead else (bandit.draw(arms, self._around.world.random), None)
            )
            if self._strategy not in able:
                continue
            try:
                if not await self._take_turn(able[self._strategy], waiting, query):
                    del able[self._strategy]
            except (Changed, LoggedOut, NoBrowser) as refusal:
                failure, benched[self._strategy] = refusal, outlook.now_s
                del able[self._strategy]
        if failure and not self.finders:
            benched.clear()
            raise failure

    async def _take_turn(
        self, strategy: Strategy, waiting: dict[str, deque[Query]], query: Query | None
    ) -> bool:
        """False once the strategy has had its share of the round, or has nothing left."""
        if not self._turns[strategy.name]:
            self._around.news.publish(StrategyBegan(self._link.source.name, strategy.name))
        if strategy.name not in waiting:
            # What it has scouted is used at once, or the look would be wasted.
            for scouted in (await strategy.propose(self._outlook, self))[:MOST_PER_STRATEGY]:
                await self._ask(scouted)
            return False
        query = query or next((one for one in waiting[strategy.name] if one.key not in self._asked), None)
        if query:
            await self._ask(query)
            self._turns[strategy.name] += 1
        return query is not None and self._turns[strategy.name] < MOST_PER_STRATEGY

    async def look(
        self, query: Query, operations: type[C], work: Callable[[C], Awaitable[Sequence[T]]]
    ) -> Sequence[T]:
        number, found = await self._send(query, lambda: self._link.use(operations, work))
        await self._around.database.write(partial(queries.end, number=number, state=State.SCOUTED))
        return found

    async def choose(self, question: str, rows: Sequence[str]) -> set[int] | None:
        return await self._link.choose(question, rows)

    async def _ask(self, query: Query) -> None:
        source = self._outlook.source
        if query.key in self._asked or (query.how is How.SEARCHED and not self._link.has_searches_left):
            self._asked.add(query.key)
            return
        if query.how is How.SEARCHED:
            self._report(Progress("discovery", _SEARCHING.fill(source=source.label, text=query.text)))
        number, found = await self._send(query, partial(self._fetch, query))
        state = State.RUNNING if found else State.EMPTY
        await self._around.database.write(partial(queries.end, number=number, state=state, found=len(found)))
        route = Route(query.how, query.subject or query.text, number, query.depth)
        self.offered += (Candidate(item, source.name, query.lead, route=route) for item in found)
        self.finders += [number] if found else []
        if query.how is How.UPLOADS:
            await self._alert(query, found)

    async def _send(
        self, query: Query, request: Callable[[], Awaitable[Sequence[T]]]
    ) -> tuple[int, Sequence[T]]:
        """One that does not come back stays running, and is marked as failed when the round is tidied."""
        row = Row(
            self._outlook.source.name,
            self._strategy,
            query.key,
            query.subject or query.text,
            query.origin,
            query.interest,
            State.RUNNING,
            self._around.world.now(),
            query.page,
        )
        self._asked.add(query.key)
        self.sent += 1
        number = await self._around.database.write(partial(queries.begin, row=row))
        return number, await request()

    async def _fetch(self, query: Query) -> Sequence[Item]:
        use, seed = self._link.use, query.seed
        match query.how:
            case How.SEARCHED:
                return await use(Searches, lambda client: client.search(query.text, query.page))
            case How.RELATED if seed:
                return await use(Relates, lambda client: client.related(seed))
            case How.MENTIONED if seed:
                return await use(Describes, lambda client: client.describe([seed]))
            case How.RANKING:
                return await use(Ranks, lambda client: client.ranking(query.text))
            case How.UPLOADS:
                return await use(ListsUploads, lambda client: client.uploads(query.text))
            case How.FEED:
                return await use(HasFeed, lambda client: client.feed())
        unusable = Text(
            "策略 {name} 提出了无法执行的查询。", "The strategy {name} proposed a query that cannot be run."
        )
        raise Refusal(unusable.fill(name=self._strategy))

    async def _alert(self, query: Query, found: Sequence[Item]) -> None:
        """The first look at a creator only sets the mark that later ones are measured from."""
        if (before := self._outlook.runs.get(query.key)) is None:
            return
        name, now_s = self._outlook.source.name, self._around.world.now()
        new = [
            one
            for one in found
            if (one.published_s or 0) > before.last_s and not self._rulebook.hides(one, name)
        ]
        if new and (
            count := await self._around.database.write(partial(uploads.note, items=new, now_s=now_s))
        ):
            self._around.news.publish(NewUploads(query.subject, count))
