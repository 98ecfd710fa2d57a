"""What a search found, each as one line that makes sense by itself."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import Literal

from attrs import frozen

from actors.journal.acts import what_was_done
from actors.journal.signals import fold
from actors.memory.terms import query_for
from actors.taste.words import shortened
from storage import claims, events, recall, turns
from storage.claims import Claim, Kind, State
from storage.recall import Pointer
from storage.records import Entry, Item, Verdict
from storage.wording import Text

# Several matches can turn out to be about one item.
MATCHES_PER_HIT = 10
EVENTS_PER_ITEM = 200
EXCERPT_COLUMNS = 240
CHARACTERS_BEFORE_MATCH = 20
# One sentence that the user asked to have kept must not drown among a thousand titles.
_FAVOURED = {Kind.MEMORY.value: 2.0}

_GUESSES = {
    Kind.PROBE: Text("你可能会喜欢“{text}”", "you might like “{text}”"),
    Kind.AVOIDANCE: Text("你可能想避开“{text}”", "you might want to avoid “{text}”"),
}
_STANDING = {
    State.REJECTED: Text("你否定了这个判断：{text}", "You rejected this as untrue: {text}"),
    State.CONFIRMED: Text("你确认过：{text}", "You confirmed: {text}"),
}
_UNCONFIRMED = Text("我的判断，未经你确认：{text}", "My guess, which you have not confirmed: {text}")
_TOOK_BACK = Text("撤回过反馈：", "Took back a like, save or dislike of")


@frozen
class Hit:
    kind: Literal["event", "claim", "memory", "chat"]
    text: Text
    at_s: float
    # The journal positions that it rests on.
    cited: tuple[int, ...]
    url: str = ""


def find(db: Connection, terms: Sequence[str], limit: int, *, any_word: bool) -> list[Hit]:
    query = query_for(terms, any_word=any_word)
    hits: dict[str | Pointer, Hit] = {}
    # Until a forgetting has emptied the index, it may point to turns and events that have gone.
    for pointer in list(recall.matches(db, query, _FAVOURED, limit * MATCHES_PER_HIT)):
        if pointer.claim_id:
            hits[pointer] = _of_claim(db, claims.get_standing(db, pointer.claim_id))
        elif pointer.turn_number:
            for turn in turns.numbered(db, [pointer.turn_number]):
                hits[pointer] = _of_turn(turn, terms)
        elif pointer.position:
            for entry in events.at(db, [pointer.position]):
                if not (item := entry.event.item):
                    hits[pointer] = _of_words(entry, terms)
                elif item.key not in hits:
                    hits[item.key] = _of_item(item, entry, events.about(db, item.key, EVENTS_PER_ITEM), terms)
        if len(hits) == limit:
            break
    return list(hits.values())


def _of_item(item: Item, matched: Entry, history: Sequence[Entry], terms: Sequence[str]) -> Hit:
    """It names the act that counts for the taste, so a like that was taken back is not told as a like."""
    counted = {signal.position for signal in fold(history) if signal.item}
    act = next((entry for entry in history if entry.position in counted), history[0])
    line = Text("{did}《{title}》", "{did} “{title}”").fill(
        did=_TOOK_BACK if act.event.verdict is Verdict.RETRACTION else what_was_done(act.event),
        title=item.title or item.identity.url or item.key,
    )
    if item.author:
        line = Text("{line}，作者 {author}", "{line} by {author}").fill(line=line, author=item.author)
    if matched.event.text:
        line = Text("{line}：{note}", "{line}: {note}").fill(
            line=line, note=_excerpt(matched.event.text, terms)
        )
    return Hit(
        "event", line, act.effective_s, tuple(sorted({act.position, matched.position})), item.identity.url
    )


def _of_words(entry: Entry, terms: Sequence[str]) -> Hit:
    line = Text("{did}“{words}”", "{did} “{words}”").fill(
        did=what_was_done(entry.event), words=_excerpt(entry.event.text, terms)
    )
    return Hit("event", line, entry.effective_s, (entry.position,))


def _of_claim(db: Connection, claim: Claim) -> Hit:
    text = Text(" ".join(claim.text.zh.split()), " ".join(claim.text.en.split()))
    if claim.kind is Kind.MEMORY:
        kept = Text("你让我记住（#{number}）：{text}", "You asked me to remember (#{number}): {text}")
        return Hit("memory", kept.fill(number=claim.details["number"], text=text), claim.from_s, claim.cited)
    if claim.kind is Kind.EDIT:
        # Its own text is a bare name, which does not say whether that was added or removed.
        edited = Text("你修改过画像：{text}", "You edited your profile: {text}")
        line = edited.fill(text=claims.opening_summary(db, claim.id) or text)
    else:
        guess = _GUESSES[claim.kind].fill(text=text) if claim.kind in _GUESSES else text
        line = _STANDING.get(claim.state, _UNCONFIRMED).fill(text=guess)
    return Hit("claim", line, claim.from_s, claim.cited)


def _of_turn(turn: turns.Turn, terms: Sequence[str]) -> Hit:
    line = Text("你说：“{message}”", "You said: “{message}”").fill(message=_excerpt(turn.message, terms))
    if turn.reply != turns.NO_WORDS:
        reply = Text(_excerpt(turn.reply.zh, terms), _excerpt(turn.reply.en, terms))
        line = Text("{line} 我回答：“{reply}”", "{line} I replied: “{reply}”").fill(line=line, reply=reply)
    return Hit("chat", line, turn.created_s, (turn.position,) if turn.position else ())


def _excerpt(text: str, terms: Sequence[str]) -> str:
    """All of a short text, or the part of a long one where the first match is."""
    text = " ".join(text.split())
    if shortened(text, EXCERPT_COLUMNS) == text:
        return text
    first = min((place for term in terms if (place := text.lower().find(term)) >= 0), default=0)
    start = max(0, first - CHARACTERS_BEFORE_MATCH)
    return ("…" if start else "") + shortened(text[start:], EXCERPT_COLUMNS)
