"""A hit at more length: an overview of about a screen, or all of its text."""

from sqlite3 import Connection

from actors.journal.acts import what_was_done
from actors.memory import hits
from actors.memory.hits import Hit
from actors.memory.indexing import words_of
from actors.taste.words import shortened
from storage import archives, events, links, turns
from storage.archives import Archive
from storage.claims import Claim, Kind
from storage.local_time import local_day
from storage.records import Entry, Item
from storage.wording import Text

OVERVIEW_COLUMNS = 1200
OVERVIEW_ACTS = 5

_MORE = Text("…还有 {count} 条", "…and {count} more")


def open_hit(db: Connection, name: str, *, whole: bool) -> tuple[Hit, Text]:
    hit = hits.named(db, name)
    pointer = hits.pointer_to(db, hit.id)
    assert pointer
    if pointer.claim_id and (claim := links.claim(db, pointer.claim_id)):
        parts = _of_claim(db, claim, whole)
    elif pointer.archive_id and (page := archives.get(db, pointer.archive_id)):
        parts = _of_archive(page, archives.body(db, page.id), whole)
    elif pointer.turn_number:
        [turn] = turns.numbered(db, [pointer.turn_number])
        parts = [
            Text("你：{words}", "You: {words}").fill(words=_cut(Text.verbatim(turn.message), whole)),
            Text("我：{words}", "Me: {words}").fill(words=_cut(turn.reply, whole)),
        ]
    else:
        [entry] = events.at(db, [pointer.position or 0])
        item = entry.event.item
        parts = _of_item(db, item, whole) if item else [_act(entry, with_title=False)]
    return hit, Text.lines(parts)


def _of_item(db: Connection, item: Item, whole: bool) -> list[Text]:
    about = (item.title, item.author, " · ".join(item.tags), item.text)
    history = sorted(events.about(db, item.key, -1), key=lambda entry: -entry.effective_s)
    return [*(_cut(Text.verbatim(part), whole) for part in about), *_acts(history, whole, with_title=False)]


def _of_claim(db: Connection, claim: Claim, whole: bool) -> list[Text]:
    if claim.kind is Kind.MEMORY:
        return [Text.verbatim(words_of(claim)[0])]
    evidence = sorted(events.at(db, claim.cited), key=lambda entry: -entry.effective_s)
    return [_cut(claim.text, whole), Text("依据：", "It rests on:"), *_acts(evidence, whole, with_title=True)]


def _of_archive(page: Archive, body: str, whole: bool) -> list[Text]:
    summary = Text("摘要（自动生成）：{summary}", "Summary (automatic): {summary}").fill(summary=page.summary)
    return [Text.verbatim(page.title), *([summary] if page.summary else []), _cut(Text.verbatim(body), whole)]


def _acts(entries: list[Entry], whole: bool, *, with_title: bool) -> list[Text]:
    shown = entries if whole else entries[:OVERVIEW_ACTS]
    more = [_MORE.fill(count=len(entries) - len(shown))] if len(shown) < len(entries) else []
    return [*(_act(entry, with_title=with_title) for entry in shown), *more]


def _act(entry: Entry, *, with_title: bool) -> Text:
    event = entry.event
    about = (event.item.title if event.item and with_title else "", event.text)
    return Text("{day} {did}{about}", "{day} {did}{about}").fill(
        day=local_day(entry.effective_s),
        did=what_was_done(event),
        about="".join(f" · {part}" for part in about if part),
    )


def _cut(text: Text, whole: bool) -> Text:
    return text if whole else Text(shortened(text.zh, OVERVIEW_COLUMNS), shortened(text.en, OVERVIEW_COLUMNS))
