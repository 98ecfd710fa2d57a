"""What keeps forgotten things from coming back. Ids and text are held only as salted digests."""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from sqlite3 import Connection

from attrs import evolve, frozen

from storage.bulk import AMONG, insert_rows
from storage.forgetting import words
from storage.forgetting.selection import Selection
from storage.packing import pack, unpack
from storage.records import OWN_WORD, Event, Item

# These are timed as they arrive, so each is a new act unless its id was forgotten.
LIVE = ("feed", "chat", "archive", *OWN_WORD)
# A sender chooses these ids, and may send one again under a later time.
_RESENT = ("feed", "client")
# A phrase is looked for only where a character falls in the same one of these classes as its first.
_CLASSES = 61


@frozen
class _Phrase:
    digest: int
    length: int
    first_class: int


@frozen
class _Span:
    """A forgotten period, source or phrase. It covers only what had happened by then."""

    forgotten_s: float
    since_s: float | None = None
    until_s: float | None = None
    source: str = ""
    phrase: _Phrase | None = None
    # A phrase also keeps out what sources offer, until the user turns to it again.
    bars_offers: bool = False

    def covers(self, event: Event) -> bool:
        """The phrase aside."""
        if self.source not in ("", event.origin, event.item and event.item.identity.platform):
            return False
        if event.at_s is None:
            return self.since_s is None and self.until_s is None
        begun = self.since_s is None or self.since_s <= event.at_s
        return (
            begun and event.at_s <= self.forgotten_s and (self.until_s is None or event.at_s < self.until_s)
        )


class Tombstones:
    """Good for one transaction."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._epoch, salt = db.execute("SELECT epoch, salt FROM forgetting").fetchone()
        self._salted = hashlib.blake2b(digest_size=8, salt=salt)
        rows = db.execute("SELECT id, span FROM forgotten_spans") if self._epoch else ()
        self._spans = {number: unpack(span, _Span) for number, span in rows}

    def add_span(self, selection: Selection, now_s: float) -> None:
        if selection.events or selection.source in OWN_WORD:
            return
        span = _Span(now_s, selection.since_s, selection.until_s, selection.source)
        if text := words.fold(selection.phrase):
            phrase = _Phrase(self._digest(text), len(text), ord(text[0]) % _CLASSES)
            span = evolve(span, phrase=phrase, bars_offers=selection.is_phrase_alone)
        self._db.execute("INSERT INTO forgotten_spans VALUES (NULL, ?)", (pack(span),))

    def add_events(self, gone: Iterable[tuple[str, str, float | None]], now_s: float) -> None:
        """Each is an event's id, origin and time."""
        self._add(
            "event",
            {
                event_id: math.inf if origin in _RESENT else max(now_s, at_s or now_s)
                for event_id, origin, at_s in gone
            },
        )

    def add_items(self, keys: Iterable[str], now_s: float) -> None:
        self._add("item", dict.fromkeys(keys, now_s))

    def forgotten(self, batch: Sequence[Event]) -> set[str]:
        """The ids of those that were forgotten, or would have been had they been here."""
        if not self._epoch:
            return set()
        reported = [event for event in batch if event.origin not in LIVE]
        ids_until_s = self._look_up("event", (event.event_id for event in batch))
        items_until_s = self._look_up("item", {event.item.key for event in reported if event.item})
        found = [e for e in batch if (e.at_s or 0) <= ids_until_s.get(e.event_id, -math.inf)]
        found += [e for e in reported if e.item and (e.at_s or 0) <= items_until_s.get(e.item.key, -math.inf)]
        last_s = max((span.forgotten_s for span in self._spans.values()), default=-math.inf)
        found += [e for e in reported if (e.at_s or 0) <= last_s and self._is_in_a_span(e)]
        return {event.event_id for event in found}

    def _is_in_a_span(self, event: Event) -> bool:
        phrases = [span.phrase for span in self._spans.values() if span.covers(event)]
        return not all(phrases) or bool(self._found(filter(None, phrases), words.of_event(event)))

    def note_new_acts(self, batch: Iterable[Event]) -> None:
        """Offers that hold a phrase are let in again once the user has typed, searched for or opened it."""
        if barring := self._barring():
            said = {text for event in batch for text in (event.text, event.item.title if event.item else "")}
            for phrase in self._found(barring, said):
                for number, span in self._spans.items():
                    if span.phrase == phrase:
                        lifted = pack(evolve(span, bars_offers=False))
                        self._db.execute("UPDATE forgotten_spans SET span = ? WHERE id = ?", (lifted, number))

    def barred(self, offered: Sequence[Item]) -> set[str]:
        """The keys of those that were forgotten after being seen, or hold a forgotten phrase."""
        if not self._epoch:
            return set()
        return self._look_up("item", (item.key for item in offered)).keys() | self.worded(offered)

    def worded(self, offered: Sequence[Item]) -> set[str]:
        barring = self._barring()
        return {item.key for item in offered if barring and self._found(barring, words.of_item(item))}

    def _barring(self) -> list[_Phrase]:
        return [span.phrase for span in self._spans.values() if span.phrase and span.bars_offers]

    def _found(self, phrases: Iterable[_Phrase], texts: Iterable[str]) -> set[_Phrase]:
        by_class: dict[int, list[_Phrase]] = {}
        for phrase in phrases:
            by_class.setdefault(phrase.first_class, []).append(phrase)
        text = words.searchable(texts) if by_class else ""
        starts = [start for start, code in enumerate(map(ord, text)) if code % _CLASSES in by_class]
        return {
            phrase
            for start in starts
            for phrase in by_class[ord(text[start]) % _CLASSES]
            if self._digest(text[start : start + phrase.length]) == phrase.digest
        }

    def _add(self, kind: str, until_s: Mapping[str, float]) -> None:
        rows = [(self._digest(f"{kind} {name}"), moment_s) for name, moment_s in until_s.items()]
        insert_rows(self._db, "INSERT OR REPLACE INTO tombstones", rows)

    def _look_up(self, kind: str, names: Iterable[str]) -> dict[str, float]:
        named = {self._digest(f"{kind} {name}"): name for name in names}
        rows = self._db.execute(
            f"SELECT digest, until_s FROM tombstones WHERE digest {AMONG}", (json.dumps(list(named)),)
        )
        return {named[digest]: until_s for digest, until_s in rows}

    def _digest(self, text: str) -> int:
        hasher = self._salted.copy()
        hasher.update(text.encode("utf-8", "surrogatepass"))
        return int.from_bytes(hasher.digest(), signed=True)


def without_barred(db: Connection, offered: Sequence[Item]) -> list[Item]:
    barred = Tombstones(db).barred(offered)
    return [item for item in offered if item.key not in barred]
