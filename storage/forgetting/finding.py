"""Everything that a forgetting takes with it. This only reads, so a preview and the job itself cannot disagree."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from sqlite3 import Connection

from attrs import frozen

from storage import archives, claims, events, items, recommendations, rules, subscriptions
from storage.bulk import AMONG
from storage.claims import Claim, Kind
from storage.forgetting import words
from storage.forgetting.jobs import Job
from storage.forgetting.selection import Selection, condition
from storage.forgetting.tombstones import LIVE
from storage.forgetting.words import Words
from storage.packing import unpack
from storage.records import Copy, Entry, EventKind, Evidence, Item, Route
from storage.wording import Text
from supervision.right_of_way import giving_way

EXAMPLES = 20


@frozen
class Doomed:
    # Journal positions, in the order to erase them in.
    events: list[int]
    examples: list[Entry]
    # Items that go altogether, and pool entries that go for what led to them.
    items: list[str]
    pooled: list[str]
    claims: list[int]
    changes: list[int]
    cards: list[int]
    # Copies of items, as a table's name and a row's id.
    copies: list[tuple[str, int]]
    words: Words


def find(db: Connection, job: Job) -> Doomed:
    assert job.selection
    phrase = Words(job.selection.phrase)
    chosen = _Chosen()
    for entry in _selected(db, job, job.selection):
        chosen.add(entry)
    every_claim = claims.every(db)
    # These go first: after a crash, only the edit that still stands leads to them.
    interests = [e for e in _twins(db, chosen) if e.position not in chosen.positions]
    order = [*(entry.position for entry in interests), *chosen.positions]
    for entry in interests:
        chosen.add(entry)
    titles = _unneeded(db, chosen, chosen.titles | dict(_matching_items(db, phrase)))
    pages = [title for position, title in archives.titles(db).items() if position in chosen.positions]
    quotes = words.openings([*titles.values(), *pages, *chosen.texts])
    said = Words(job.selection.phrase, {*job.quotes, *quotes})
    grounds = _Grounds(db, chosen, said)
    return Doomed(
        order,
        chosen.examples,
        list(titles),
        list(_pooled(db, grounds)),
        [
            claim.id
            for claim in every_claim
            if grounds.fail_claim(claim, everywhere=job.selection.is_phrase_alone)
        ],
        list(_changes(db, said)),
        [
            card.id
            for card in giving_way(recommendations.every(db))
            if card.item.key in titles or grounds.fail([card.evidence], card.route, card.written.values())
        ],
        list(_copies(db, said)),
        said,
    )


def left_alone(db: Connection, selection: Selection) -> list[str]:
    """The user's own rules and subscriptions that hold the phrase. To remove one would change what is served."""
    phrase = Words(selection.phrase)
    named = [(rule.value,) for rule in rules.load(db)], [(s.title, s.address) for s in subscriptions.load(db)]
    return [texts[0] or texts[-1] for group in named for texts in group if phrase.match(texts)]


# Details of a claim that hold only names from our own code.
_OUR_DETAILS = ("target", "replaces", "field", "to_field", "mode", "trend")


class _Chosen:
    """What is worth keeping in memory of the events that go."""

    def __init__(self) -> None:
        self.positions: dict[int, None] = {}
        self.examples: list[Entry] = []
        self.texts: set[str] = set()
        self.titles: dict[str, str] = {}
        self.count_by_item = Counter[str]()

    def add(self, entry: Entry) -> None:
        self.positions[entry.position] = None
        self.texts.add(entry.event.text)
        if len(self.examples) < EXAMPLES:
            self.examples.append(entry)
        if item := entry.event.item:
            self.titles[item.key] = item.title
            self.count_by_item[item.key] += 1


def _selected(db: Connection, job: Job, selection: Selection) -> Iterator[Entry]:
    phrase, (sql, values) = Words(selection.phrase), condition(selection)
    archived = archives.positions_matching(db, phrase)
    for entry in events.where(db, sql, values):
        event = entry.event
        is_new_act = entry.position > job.position and (
            event.origin in LIVE or (event.at_s or 0) > job.asked_s
        )
        if is_new_act:
            continue
        if not selection.matching or entry.position in archived or phrase.match(words.of_event(event)):
            yield entry


def _twins(db: Connection, chosen: _Chosen) -> list[Entry]:
    """A like that the user adds is both an edit and a typed interest, and each holds its name."""
    own = list(events.where(db, "kind IN (?, ?)", [EventKind.INTEREST, EventKind.EDIT]))
    names = {entry.event.text.casefold() for entry in own if entry.position in chosen.positions} - {""}
    return [e for e in own if e.event.text.casefold() in names and e.position not in chosen.positions]


def _matching_items(db: Connection, phrase: Words) -> Iterator[tuple[str, str]]:
    if not phrase:
        return
    # A key can outlast its item, and that of a web page is its address.
    bare = db.execute(
        "SELECT item_key FROM seen UNION SELECT item_key FROM judged UNION SELECT item_key FROM expired"
    )
    yield from ((key, "") for (key,) in giving_way(bare) if phrase.match([key.partition(":")[2]]))
    yield from ((item.key, item.title) for item in items.every(db) if phrase.match(words.of_item(item)))


def _unneeded(db: Connection, chosen: _Chosen, titles: dict[str, str]) -> dict[str, str]:
    """Those that no event will refer to."""
    counts = db.execute(
        f"SELECT item_key, count(*) FROM events WHERE item_key {AMONG} GROUP BY 1",
        (json.dumps(list(titles)),),
    )
    needed = {key for key, count in counts if count > chosen.count_by_item[key]}
    return {key: title for key, title in titles.items() if key not in needed}


class _Grounds:
    """Tells whether something derived rests on what goes, or on what has gone already."""

    def __init__(self, db: Connection, chosen: _Chosen, said: Words) -> None:
        self._db, self._chosen, self._said = db, chosen, said

    def fail(self, evidence: Iterable[Evidence], route: Route, written: Iterable[str]) -> bool:
        cited = [one for first in evidence for one in (first, *first.also)]
        texts = (t for e in cited for t in (e.subject, e.shared_creator, e.shared_topic, e.shared_words))
        return any(self._is_gone(one.position) for one in cited if one.position) or self._said.echo_in(
            [*texts, route.subject, *written]
        )

    def fail_claim(self, claim: Claim, *, everywhere: bool) -> bool:
        if self._chosen.positions.keys() & claim.cited:
            return True
        texts = [claim.text.zh, claim.text.en]
        if claim.kind is Kind.EDIT:
            # The user's own words do not rest on a title, a period or a platform that they happen to share.
            return everywhere and self._said.match(texts)
        wording = {name: value for name, value in claim.details.items() if name not in _OUR_DETAILS}
        return self._said.echo_in([*texts, *words.strings_in(wording)])

    def _is_gone(self, position: int) -> bool:
        stored = self._db.execute("SELECT 1 FROM events WHERE position = ?", (position,)).fetchone()
        return position in self._chosen.positions or not stored


def _pooled(db: Connection, grounds: _Grounds) -> Iterator[str]:
    for key, lead, route, packed in giving_way(db.execute("SELECT item_key, lead, route, copy FROM pool")):
        copies = [unpack(packed, Copy)] if packed else []
        evidence = [*([unpack(lead, Evidence)] if lead else []), *(copy.evidence for copy in copies)]
        if grounds.fail(evidence, unpack(route, Route), (copy.text for copy in copies)):
            yield key


def _changes(db: Connection, said: Words) -> Iterator[int]:
    for number, *packed in giving_way(db.execute("SELECT id, summary, why FROM changes")):
        texts = [unpack(one, Text) for one in packed]
        if said.echo_in(wording for text in texts for wording in (text.zh, text.en)):
            yield number


def _copies(db: Connection, said: Words) -> Iterator[tuple[str, int]]:
    for table in ("background", "subscription_items"):
        for number, packed in giving_way(db.execute(f"SELECT rowid, item FROM {table}")):
            item = unpack(packed, Item)
            if said.match(words.of_item(item)) or said.echo_in([item.title]):
                yield table, number
    for number, *texts in db.execute("SELECT rowid, title, url FROM hidden"):
        if said.echo_in(texts):
            yield "hidden", number
