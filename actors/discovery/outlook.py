"""Gathers what strategies and the planner work from, out of the profile, the pool and the ledger of queries."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from sqlite3 import Connection

from attrs import evolve, frozen

from actors.contracts.source import (
    Describes,
    HasComments,
    HasFeed,
    HasTrends,
    ListsUploads,
    Ranks,
    Relates,
    Searches,
)
from actors.contracts.strategy import Creator, Liking, Outlook, Query, Seed
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import DAY_S
from actors.discovery.bandit import appeal
from actors.discovery.sifter import unexplained_room
from actors.pool.keeper import PoolKeeper
from actors.pool.shelf import Shelf
from actors.soul import probes
from actors.soul.guessing import guesses
from actors.soul.probes import Mode
from actors.soul.profile import Profile
from actors.sources.link import Link
from actors.taste.words import folded
from storage import events, queries
from storage.claims import Kind
from storage.queries import Record, Row, State
from storage.records import Basis, Entry, EventKind, How, Identity, Item
from storage.wording import Text

OPERATIONS = (Searches, Relates, Ranks, ListsUploads, HasFeed, HasComments, HasTrends, Describes)
MOST_TRACKED = 60
FOLLOWS_READ = 300
# Liked items of theirs that make an unfollowed creator worth tracking.
REGULAR = 2
CHAIN_SEEDS = 3
COVERAGE_SAMPLE = 600


@frozen
class Ledger:
    rows: Sequence[Row]
    # The last month's.
    records: Sequence[tuple[Row, Record]]
    creators: dict[str, Record]
    follows: Sequence[Entry]

    def by(self, name: Callable[[Row], str]) -> defaultdict[str, Record]:
        totals = defaultdict[str, Record](Record)
        for row, record in self.records:
            totals[name(row)] += record
        return totals


async def look_out(
    around: Surroundings, link: Link, profile: Profile, keeper: PoolKeeper
) -> tuple[Outlook, Ledger]:
    source, now_s = link.source, around.world.now()
    ledger = await around.database.read(partial(_ledger, source.name, now_s))
    able = frozenset(
        one
        for one in filter(around.skills.value.allows, OPERATIONS)
        if link.can(one) and (one is not Searches or link.has_searches_left)
    )
    has_room = unexplained_room(around, keeper) > 0
    explores = has_room and around.settings.value.pool.adventure > 0

    def allows(name: str) -> bool:
        """A search for what a rule hides would only spend requests."""
        return not keeper.rulebook.hides(
            Item(Identity(source.name, "", ""), name, tags=(name,), author=name), source.name
        )

    def gather(shelf: Shelf) -> Outlook:
        interests = [liking for liking in _likings(profile, shelf, ledger) if allows(liking.name)]
        creators = _creators(source.name, profile, shelf, ledger, can_list=ListsUploads in able)
        return Outlook(
            source,
            now_s,
            around.platforms,
            able,
            interests,
            [creator for creator in creators if allows(creator.name)],
            _seeds(source.name, profile, shelf),
            [one for one in _unexplored(profile, now_s) if allows(one.zh) and allows(one.en)]
            if explores
            else [],
            has_room,
            _planned(ledger.rows, interests, allows),
            queries.runs(ledger.rows, now_s),
        )

    return await around.world.blocking(partial(gather, keeper.shelf.value), abandon_on_cancel=True), ledger


def _ledger(source: str, now_s: float, db: Connection) -> Ledger:
    rows = queries.load(db, 0, source)
    recent = [row for row in rows if now_s - row.at_s < queries.RECORD_FOR_S]
    follows = events.latest(db, {EventKind.FOLLOW: FOLLOWS_READ})
    return Ledger(rows, queries.records(db, recent), queries.creator_records(db, source), follows)


def _likings(profile: Profile, shelf: Shelf, ledger: Ledger) -> list[Liking]:
    waiting, records = shelf.waiting[:COVERAGE_SAMPLE], ledger.by(lambda row: row.interest)
    texts = [folded(" ".join((one.item.title, *one.item.tags, one.route.subject))) for one in waiting]

    def coverage(name: str) -> float:
        return sum(name in text for text in texts) / max(len(texts), 1)

    return [
        Liking(one.name, one.field, one.weight, one.evidence, coverage(folded(one.name)), records[one.name])
        for one in profile.interests
    ]


def _creators(
    source: str, profile: Profile, shelf: Shelf, ledger: Ledger, *, can_list: bool
) -> list[Creator]:
    """A follow may give only a name. Its id is then learned from the first item of theirs that turns up."""
    own = [signal.item for signal in profile.signals if signal.item and signal.weight > 0]
    here = (item for item in (*(one.item for one in shelf.waiting), *own) if item.identity.platform == source)
    ids = {item.author: item.author_id for item in here if item.author_id}
    for event in (entry.event for entry in ledger.follows):
        if event.details.get("platform", event.origin) == source and (
            given := event.details.get("author_id")
        ):
            ids[event.text] = str(given)
    liked = Counter(item.author for item in own if item.identity.platform == source)
    followed = {signal.text: signal for signal in profile.signals if signal.basis is Basis.FOLLOWED}
    named = {name: (signal.weight / 2, signal.evidence) for name, signal in followed.items() if name in ids}
    named |= {one.name: (one.weight, one.evidence) for one in profile.creators}
    creators = [
        Creator(
            name,
            ids.get(name, ""),
            weight,
            evidence,
            can_list and name in ids and (name in followed or liked[name] >= REGULAR),
            ledger.creators.get(ids.get(name, ""), Record()),
        )
        for name, (weight, evidence) in named.items()
    ]
    return sorted(creators, key=lambda one: -one.weight * appeal(one.record))[:MOST_TRACKED]


def _seeds(source: str, profile: Profile, shelf: Shelf) -> list[Seed]:
    """What the user chose to keep, then the best of what that led to, then what they merely opened."""
    liked = [s for s in profile.liked_items if s.item and s.item.identity.platform == source]
    kept, opened = (
        [Seed(s.item, s.evidence) for s in liked if s.item and (s.basis is Basis.WATCHED) is way]
        for way in (False, True)
    )
    best = (shelf.candidates[row] for row in shelf.best(shelf.from_sources([source]).live, 30).tolist())
    chained = [
        Seed(one.item, one.lead, one.route.depth) for one in best if one.lead and one.route.how is How.RELATED
    ]
    return [*kept, *chained[:CHAIN_SEEDS], *opened]


def _unexplored(profile: Profile, now_s: float) -> Iterator[Text]:
    yield from (probe.text for probe in probes.active(profile, Kind.PROBE))
    # The same all day, so that a look at what is due and the round that follows agree.
    chance = random.Random(now_s // DAY_S)
    yield from (guess.name for guess in guesses(profile, chance) if guess.mode is not Mode.AVOID)


def _planned(
    rows: Sequence[Row], interests: Sequence[Liking], allows: Callable[[str], bool]
) -> dict[str, list[Query]]:
    """Less those whose interest has gone since."""
    leads, planned = (
        {liking.name: liking.evidence for liking in interests},
        defaultdict[str, list[Query]](list),
    )
    for row in rows:
        if row.state is State.PLANNED and row.interest in ("", *leads) and allows(row.subject):
            query = Query(How.SEARCHED, row.subject, interest=row.interest, origin=row.origin)
            planned[row.strategy].append(evolve(query, lead=leads.get(row.interest)))
    return planned
