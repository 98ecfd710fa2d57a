"""What a forgetting takes from the conversation, once the events have gone. It may be done again."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from sqlite3 import Connection

from storage import notes, turns
from storage.forgetting import words
from storage.forgetting.erasing import Step
from storage.forgetting.jobs import Job
from storage.forgetting.words import Words
from storage.records import clean_text
from storage.turns import Action, Deed, Outcome, Turn
from storage.wording import Text
from supervision.right_of_way import giving_way

CLEARED = Text(
    "（这条回复涉及已删除的记录，已清除。）", "(This reply was cleared when something was forgotten.)"
)


def steps(db: Connection, job: Job, said: Words, now: Callable[[], float]) -> list[Step]:
    """A turn goes whole if the user's own words go. If only its reply rested on what went, they keep their words."""
    found: list[Step] = [partial(notes.drop, owner=turns.SUMMARY_NOTE)]
    for turn in giving_way(turns.every(db)):
        if _goes(db, turn, job, said, now()):
            found.append(partial(turns.remove, turn_id=turn.turn_id))
        elif turn.reply not in (turns.NO_WORDS, CLEARED) and _reply_goes(db, turn, said):
            found.append(partial(_clear_reply, turn))
    return found


def _goes(db: Connection, turn: Turn, job: Job, said: Words, now_s: float) -> bool:
    if turn.card:
        return _any_gone(db, turn.cited) or said.echo_in([turn.reply.zh, turn.reply.en])
    # What was said since stays. A time that is still ahead was noted earlier, under a wrong clock.
    if job.asked_s < turn.created_s <= now_s:
        return False
    return (
        _any_gone(db, filter(None, [turn.position]))
        or _is_in_span(turn, job)
        or said.echo_in([turn.message, turn.subject_id, turn.subject_title, *_words_of(turn.deeds)])
        or said.echo_in(words for one in turn.enclosures for words in (one.text, one.author))
        or any(_has_lost_its_subject(db, deed) for deed in turn.deeds)
    )


def _reply_goes(db: Connection, turn: Turn, said: Words) -> bool:
    # A list of memories or a preview of the context may hold anything, however short.
    is_listing = turn.is_command and not (turn.deeds or turn.picks)
    return is_listing or _any_gone(db, turn.cited) or said.echo_in([turn.reply.zh, turn.reply.en])


def _is_in_span(turn: Turn, job: Job) -> bool:
    """Commands and failed turns have no event to be chosen by."""
    chosen = job.selection
    if chosen is None or chosen.events or chosen.matching or chosen.source not in ("", turns.ORIGIN):
        return False
    is_late_enough = chosen.since_s is None or turn.created_s >= chosen.since_s
    return is_late_enough and (chosen.until_s is None or turn.created_s < chosen.until_s)


def _words_of(deeds: Iterable[Deed]) -> Iterator[str]:
    for deed in deeds:
        yield from (deed.wish.subject, deed.wish.content, deed.undoing or "")
        yield from words.of_item(deed.wish.item) if deed.wish.item else ()
        if intent := deed.wish.intent:
            yield from (intent.target, intent.text, intent.title, intent.url)


def _has_lost_its_subject(db: Connection, deed: Deed) -> bool:
    wish = deed.wish
    if wish.item:
        return not db.execute("SELECT 1 FROM items WHERE key = ?", (wish.item.key,)).fetchone()
    if wish.action is not Action.REMEMBER or deed.outcome is not Outcome.DONE:
        return False
    query = "SELECT 1 FROM events WHERE kind = 'dialogue' AND origin = 'typed' AND text = ? COLLATE NOCASE"
    return not db.execute(query, (clean_text(wish.subject, 1000),)).fetchone()


def _any_gone(db: Connection, positions: Iterable[int]) -> bool:
    query = "SELECT 1 FROM json_each(?) WHERE value NOT IN (SELECT position FROM events)"
    return db.execute(query, (json.dumps(list(positions)),)).fetchone() is not None


def _clear_reply(turn: Turn, db: Connection) -> None:
    turns.update(db, turn.turn_id, turn.updated_s, reply=CLEARED, cited=())
