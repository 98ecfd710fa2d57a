"""The pool keeper: it states demand, admits, serves and takes feedback. It never waits for a fit."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from sqlite3 import Connection
from typing import TypeAlias, assert_never

import trio
from attrs import Factory, evolve, frozen

from actors.contracts.answering import answer
from actors.contracts.news import FeedChanged
from actors.contracts.surroundings import Surroundings
from actors.journal.recorder import Journal
from actors.journal.signals import REACTIONS
from actors.pool.admission import CANDIDATES_PER_PASS, ceiling
from actors.pool.diversity import FATIGUE_WINDOW
from actors.pool.moment import Moment
from actors.pool.picking import Pick, Reader, pick
from actors.pool.rulebook import Rulebook
from actors.pool.shelf import Shelf
from actors.pool.stock import Stock, take_stock
from actors.taste.appraiser import Appraiser
from actors.taste.ranker import REACTIONS_KEPT, Taste
from storage import events, pool, recommendations
from storage.records import Basis, Candidate, Event, EventKind, Item, Receipt, Recommendation
from storage.wording import Cause, Refusal, Text
from supervision.latest import Latest, Tally, values_of, wait_for_change, wait_until
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

PAGE_LIMIT = 100
# Someone who comes back after this long expects something new.
PAGE_LASTS_S = 8 * 3600.0
# How many of the last cards a repost under another title is looked for among.
ECHO_WINDOW = 200
RESTOCK_TIMEOUT_S = 120.0
LOOK_EVERY_S = 1.0


@frozen
class Order:
    count: int
    platform: str = ""
    excluded: Collection[str] = ()
    moment: Moment = Factory(Moment)
    new_page: bool = False
    # A reshuffle is recorded, as one neutral event.
    reshuffle: bool = False


@frozen
class _Serve:
    order: Order
    reply: Reply[list[Recommendation]]


@frozen
class _ShowPage:
    first_batch: int
    reply: Reply[list[Recommendation]]


@frozen
class _React:
    number: int
    event: Event
    reply: Reply[Receipt]


@frozen
class _Restock:
    candidates: Sequence[Candidate]
    reply: Reply[int]


@frozen
class _HandOut:
    commit: Callable[[Connection], list[Item]]
    reply: Reply[int]


@frozen
class _ShowShelf:
    reply: Reply[Shelf]


@frozen
class _Look:
    pass


_Message: TypeAlias = _Serve | _ShowPage | _React | _Restock | _HandOut | _ShowShelf | _Look


class PoolKeeper:
    def __init__(
        self,
        around: Surroundings,
        journal: Journal,
        taste: Latest[Taste],
        appraiser: Appraiser,
        rulebook: Rulebook,
    ) -> None:
        self.mailbox = Mailbox[_Message](64)
        self.stock = Latest(Stock())
        self.shelf = Latest(Shelf.empty(taste.value))
        self.resting = Latest(frozenset[str]())
        # The evaluator says whether a model is judging. While none is, every candidate counts as good.
        self.judging = Latest(False)
        self.is_empty = Latest(True)
        self.shown: tuple[Item, ...] = ()
        self.last_order = 0
        self.around, self.journal, self.rulebook = around, journal, rulebook
        self.taste, self.appraiser = taste, appraiser

    @property
    def reader(self) -> Reader:
        return Reader(self.stock.value.served, self.shown, self.around.settings.value.pool.adventure)

    async def serve(self, order: Order) -> list[Recommendation]:
        if not self.around.settings.value.learning:
            order = evolve(order, reshuffle=False)
        return await self.mailbox.ask(partial(_Serve, order))

    async def current_page(self, first_batch: int) -> list[Recommendation]:
        """The page as left. It gains a batch if all answered, and is replaced if old or the user told us more."""
        return await self.mailbox.ask(partial(_ShowPage, first_batch))

    async def react(self, number: int, event: Event) -> Receipt:
        """Record an event about a served card. The card supplies the event's item."""
        return await self.mailbox.ask(partial(_React, number, event))

    async def restock(self, candidates: Sequence[Candidate] = ()) -> int:
        """Admit these and read the pool's table again. Returns how many got in, once they can be served."""
        return await self.mailbox.ask(partial(_Restock, candidates), RESTOCK_TIMEOUT_S)

    async def hand_out(self, commit: Callable[[Connection], list[Item]]) -> int:
        """Run a transaction that serves cards away from the feed and gives their items. Returns how many."""
        return await self.mailbox.ask(partial(_HandOut, commit))

    async def current_shelf(self) -> Shelf:
        """With all the feedback so far, which the published one may lack for a second."""
        return await self.mailbox.ask(_ShowShelf)

    def set_resting(self, source: str, *, resting: bool) -> None:
        """A producer says whether it has anything to give, which decides whether its share is lent."""
        if resting != (source in self.resting.value):
            self.resting.publish(self.resting.value ^ {source})

    async def run(self, started: Started) -> None:
        await _Keeping(self).run(started)


class _Keeping:
    """One run of the keeper. Children do the slow work; only the loop changes the shelf."""

    def __init__(self, keeper: PoolKeeper) -> None:
        self._keeper = keeper
        self._around, self._journal, self._shelf = keeper.around, keeper.journal, keeper.shelf
        self._database, self._now = keeper.around.database, keeper.around.world.now
        # Changes to the pool's table so far, and how many of them each shelf has seen.
        self._revision = Tally()
        self._arranged = Latest[tuple[int, Shelf] | None](None)
        self._adopted = Latest(-1)
        self._served_meanwhile: set[str] = set()
        self._counts = (0, 0)

    async def run(self, started: Started) -> None:
        await self._recall_cards()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_arranging)
            await wait_until(lambda: self._arranged.value, self._arranged)
            await self._catch_up()
            started()
            nursery.start_soon(self._watch)
            nursery.start_soon(self._watch_journal)
            while True:
                # Never bound to a name here: candidates that stayed would pin the memory of their whole catalogue.
                await self._handle(await anext(self._keeper.mailbox), nursery)

    async def _handle(self, message: _Message, nursery: trio.Nursery) -> None:
        await self._catch_up()
        match message:
            case _Serve(order, reply):
                await answer(reply, self._serve(order))
            case _ShowPage(first_batch, reply):
                await answer(reply, self._show_page(first_batch))
            case _React(number, event, reply):
                await answer(reply, self._react(number, event))
            case _Restock(candidates, reply):
                nursery.start_soon(self._answer_restock, candidates, reply)
            case _HandOut(commit, reply):
                await answer(reply, self._hand_out(commit))
            case _ShowShelf(reply):
                reply(self._shelf.value)
            case _Look():
                pass
            case _:
                assert_never(message)

    async def _watch_journal(self) -> None:
        """Every ask catches up first, so this only keeps the counts fresh, and need not follow every event."""
        while True:
            looked_at = self._journal.position.value
            self._keeper.mailbox.offer(_Look())
            await trio.sleep(LOOK_EVERY_S)
            await wait_for_change(self._journal.position, since=(looked_at,))

    async def _recall_cards(self) -> None:
        self._counts, self._keeper.shown = await self._database.read(
            lambda db: (recommendations.counts(db), recommendations.latest_items(db, FATIGUE_WINDOW))
        )

    async def _watch(self) -> None:
        keeper = self._keeper
        watched = (self._arranged, self._around.settings, keeper.resting, keeper.judging)
        while True:
            looked_at = values_of(*watched)
            keeper.mailbox.offer(_Look())
            await wait_for_change(*watched, since=looked_at)

    async def _keep_arranging(self) -> None:
        watched = (self._revision, self._keeper.taste, self._keeper.appraiser.revision)
        while True:
            revision, taste, meanings = self._revision.value, self._keeper.taste.value, watched[2].value
            self._arranged.publish((revision, await self._arrange(taste)))
            await wait_for_change(*watched, since=(revision, taste, meanings))

    async def _arrange(self, taste: Taste) -> Shelf:
        candidates, shown = await self._database.read(
            lambda db: (pool.load(db), recommendations.latest_items(db, ECHO_WINDOW))
        )
        appraisal, cleared = await self._keeper.appraiser.pool(candidates, taste, shown)
        chosen = self._around.settings.value.pool
        arranging = partial(Shelf.arrange, candidates, appraisal, taste, chosen)
        shelf = await self._around.world.blocking(arranging, abandon_on_cancel=True)
        return evolve(shelf.without(cleared), cleared=cleared)

    async def _catch_up(self) -> None:
        """Adopt the newest shelf, and apply to it whatever the journal holds that it has not seen."""
        revision, shelf = self._adopted.value, self._shelf.value
        if self._arranged.value:
            revision, shelf = self._arranged.value
            self._arranged.publish(None)
            if shelf.taste.epoch != self._shelf.value.taste.epoch:
                await self._recall_cards()
            self._served_meanwhile &= shelf.rows.keys()
            shelf = shelf.without(self._served_meanwhile)
        if (position := self._journal.position.value) > shelf.position:
            since = shelf.position
            seen, reactions = await self._database.read(
                lambda db: (pool.seen_after(db, since), events.after(db, since, REACTIONS, REACTIONS_KEPT))
            )
            shelf = shelf.after(reactions, self._now()) if reactions else shelf
            shelf = evolve(shelf.without(seen), position=position)
        self._publish(shelf)
        self._adopted.publish(revision)

    def _publish(self, shelf: Shelf) -> None:
        """Admission happens here alone, so it is serial, and only ever from scores that were committed."""
        keeper, shares, target = self._keeper, self._around.shares, self._around.settings.value.pool.target
        live = shelf.from_sources(shares).live
        # Until something has passed, the feed is as good as local.
        is_judged = keeper.judging.value and bool((live & shelf.judged).any())
        good = live & shelf.judged if is_judged else live
        shelf = shelf.admitting(good, target)
        self._shelf.publish(shelf)
        served, unanswered = self._counts
        stock = take_stock(shelf, live, good, target, shares, keeper.resting.value)
        per_place = CANDIDATES_PER_PASS if is_judged else 1
        stock = evolve(stock, candidates_per_place=per_place, served=served, unanswered=unanswered)
        keeper.stock.publish_if_changed(stock)
        keeper.is_empty.publish_if_changed(not stock.available)

    async def _answer_restock(self, candidates: Sequence[Candidate], reply: Reply[int]) -> None:
        await answer(reply, self._restock(candidates))

    async def _restock(self, candidates: Sequence[Candidate]) -> int:
        most = ceiling(self._around.settings.value)
        admitting = partial(pool.admit, candidates=candidates, ceiling=most, now_s=self._now())
        admitted = await self._database.write(admitting) if candidates else 0
        self._revision.advance()
        revision = self._revision.value
        await wait_until(lambda: self._adopted.value >= revision, self._adopted)
        return admitted

    async def _serve(self, order: Order) -> list[Recommendation]:
        keeper = self._keeper
        keeper.last_order = order.count
        served: list[Recommendation] = []
        # A pick can turn out to have been seen or trimmed a moment ago, so go on until the batch is whole.
        while len(served) < order.count:
            shelf = self._shelf.value.from_sources(self._around.shares).without(order.excluded)
            shelf = shelf.on_platform(order.platform) if order.platform else shelf
            shelf = shelf.suiting(order.moment).at(self._now())
            if not (picks := pick(shelf, order.count - len(served), keeper.reader)):
                break
            if hidden := [c.item.key for c, _ in picks if keeper.rulebook.hides(c.item, c.source)]:
                # The rule is newer than the last sweep, or the item has aged past a limit since.
                self._publish(self._shelf.value.without(hidden))
                continue
            batch, position, self._counts = await self._database.write(
                partial(self._commit, picks, order, first=not served), urgent=True
            )
            served += batch
            keeper.shown = (*keeper.shown, *(card.item for card in batch))[-FATIGUE_WINDOW:]
            self._served_meanwhile.update(card.item.key for card in batch)
            shelf = self._shelf.value.without(candidate.item.key for candidate, _ in picks)
            if order.reshuffle and batch and batch == served and position == shelf.position + 1:
                # The one new event is this reshuffle, so there is nothing to catch up on.
                shelf = evolve(shelf, position=position)
            self._publish(shelf)
            self._journal.advance(position)
        if served:
            self._around.news.publish(FeedChanged())
        return served

    def _commit(
        self, picks: Sequence[Pick], order: Order, db: Connection, *, first: bool
    ) -> tuple[list[Recommendation], int, tuple[int, int]]:
        """Only the first cards of an order start its page and record its reshuffle. A top-up joins them."""
        now_s = self._now()
        batch = recommendations.serve(db, picks, now_s, new_page=first and order.new_page)
        if first and order.reshuffle and batch:
            events.append(db, [Event(f"reshuffle:{batch[0].id}", EventKind.RESHUFFLE, "feed", now_s)], now_s)
        return batch, events.last_position(db), recommendations.counts(db)

    async def _hand_out(self, commit: Callable[[Connection], list[Item]]) -> int:
        items, position = await self._database.write(
            lambda db: (commit(db), events.last_position(db)), urgent=True
        )
        self._served_meanwhile.update(item.key for item in items)
        self._publish(self._shelf.value.without(item.key for item in items))
        self._journal.advance(position)
        return len(items)

    async def _show_page(self, first_batch: int) -> list[Recommendation]:
        page, outdated = await self._database.read(
            lambda db: (
                recommendations.current_page(db, PAGE_LIMIT),
                recommendations.told_more_since_serving(db),
            )
        )
        is_old = bool(page) and self._now() - page[-1].served_s > PAGE_LASTS_S
        if (outdated or is_old or self._has_better_than(page)) and (
            fresh := await self._serve(Order(first_batch, new_page=True))
        ):
            return fresh
        page = [card for card in page if not self._keeper.rulebook.hides(card.item, card.source)]
        if all(card.verdict for card in page):
            page += await self._serve(Order(first_batch))
        return page

    def _has_better_than(self, page: Sequence[Recommendation]) -> bool:
        """Whether the page was only filler, as before vectors arrive, and something fits now."""
        is_filler = bool(page) and all(c.evidence.basis is Basis.EXPLORING and not c.verdict for c in page)
        shelf = self._shelf.value.from_sources(self._around.shares)
        return is_filler and any(why.basis is not Basis.EXPLORING for _, why in pick(shelf, 1, Reader()))

    async def _react(self, number: int, event: Event) -> Receipt:
        def record(db: Connection) -> tuple[Receipt, tuple[int, int]]:
            if (card := recommendations.get(db, number)) is None:
                missing = Text(
                    f"没有编号为 {number} 的卡片，它可能已被忘记。",
                    f"There is no card {number}. It may have been forgotten.",
                )
                raise Refusal(missing, Cause.MISSING)
            receipt = recommendations.react(db, number, evolve(event, item=card.item), self._now())
            return receipt, recommendations.counts(db)

        receipt, self._counts = await self._database.write(record, urgent=True)
        self._journal.advance(receipt.position)
        self._around.news.publish(FeedChanged())
        return receipt
