"""What was found, each as one line that makes sense by itself, under an id that opens it."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import Literal, TypeAlias

from attrs import evolve, frozen

from actors.journal.acts import what_was_done
from actors.journal.signals import fold
from actors.memory.indexing import is_told, is_told_elsewhere, kind_of, words_of
from actors.taste.words import shortened
from storage import archives, claims, events, links, recall, turns
from storage.archives import Archive
from storage.claims import Author, Claim, Kind, State
from storage.recall import Pointer, Scope
from storage.records import Entry, Item, Verdict, clean_text
from storage.wording import Cause, Refusal, Text

EVENTS_PER_ITEM = 200
EXCERPT_COLUMNS = 240
CHARACTERS_BEFORE_MATCH = 20

# A page is anyone else's words, such as a title. An agent is another program that was given the memory tools.
Speaker: TypeAlias = Literal["user", "model", "rules", "page", "agent"]
Way: TypeAlias = Literal["words", "meaning", "link", "seed"]

_SPEAKERS: dict[Author, Speaker] = {Author.USER: "user", Author.MODEL: "model", Author.RULES: "rules"}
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
_ENDED = Text("（已被取代或撤销）{line}", "(Since replaced or withdrawn) {line}")
_NO_SUCH = Text(
    "没有“{id}”这条记录，它可能已被忘掉。请使用搜索结果里的 id。",
    "There is no “{id}”. It may have been forgotten. Use an id that a search gave.",
)


@frozen
class Hit:
    id: str
    kind: recall.Kind
    text: Text
    said_by: tuple[Speaker, ...]
    at_s: float
    # The journal positions that it rests on.
    cited: tuple[int, ...]
    url: str = ""
    creator: str = ""
    # When it stopped holding, if that was recorded.
    until_s: float | None = None
    found_by: tuple[Way, ...] = ()
    # The cosine to the query, if it was found by meaning.
    closeness: float | None = None


def pointer_to(db: Connection, name: str) -> Pointer | None:
    family, _, rest = name.partition(":")
    if family == "item":
        return next((Pointer(e.position, item_key=rest) for e in events.about(db, rest, 1)), None)
    if not (rest.isascii() and rest.isdigit() and len(rest) < 18):
        return None
    if family == "memory":
        return next((Pointer(claim_id=c.id) for c in links.versions(db, Kind.MEMORY, rest)), None)
    field = {"event": "position", "claim": "claim_id", "chat": "turn_number", "archive": "archive_id"}.get(
        family
    )
    return Pointer(**{field: int(rest)}) if field else None  # type: ignore[arg-type]


def named(db: Connection, name: str) -> Hit:
    pointer = pointer_to(db, name)
    if pointer and (hit := told(db, pointer, Scope("all"))):
        return hit
    raise Refusal(_NO_SUCH.fill(id=clean_text(name, 80)), Cause.MISSING)


def told(db: Connection, pointer: Pointer, scope: Scope, terms: Sequence[str] = ()) -> Hit | None:
    """Nothing if it is out of the scope, or has gone: the index is emptied only at the end of a forgetting."""
    hit = None
    if pointer.claim_id and (claim := links.claim(db, pointer.claim_id)) and is_told(claim):
        hit = _of_memory(db, claim) if claim.kind is Kind.MEMORY else _of_claim(db, claim)
    elif pointer.turn_number:
        spoken = (turn for turn in turns.numbered(db, [pointer.turn_number]) if turn.message)
        hit = next((_of_turn(turn, terms) for turn in spoken), None)
    elif pointer.archive_id and (page := archives.get(db, pointer.archive_id)):
        hit = _of_archive(db, page, terms) if page.status is archives.Status.ARCHIVED else None
    elif pointer.position:
        hit = next((_of_event(db, entry, scope, terms) for entry in events.at(db, [pointer.position])), None)
    if hit is None or not scope.admits(hit.kind, hit.at_s, hit.until_s):
        return None
    return hit if hit.until_s is None else evolve(hit, text=_ENDED.fill(line=hit.text))


def _of_event(db: Connection, entry: Entry, scope: Scope, terms: Sequence[str]) -> Hit | None:
    if item := entry.event.item:
        history = events.about(db, item.key, EVENTS_PER_ITEM)
        if scope.time == "as_of":
            history = [one for one in history if one.effective_s <= scope.as_of_s]
            entry = next((one for one in history if one.event.text == entry.event.text), entry)
        return _of_item(item, entry, history, terms) if history else None
    if is_told_elsewhere(entry.event):
        return None
    if scope.time == "as_of" and entry.effective_s > scope.as_of_s:
        # The index points to the last time that these words were used.
        alike = "kind = ? AND effective_s <= ? AND item_key IS NULL AND events.text = ? COLLATE NOCASE"
        entry = next(events.where(db, alike, [entry.event.kind, scope.as_of_s, entry.event.text]), entry)
    line = Text("{did}“{words}”", "{did} “{words}”").fill(
        did=what_was_done(entry.event), words=_excerpt(entry.event.text, terms)
    )
    return Hit(f"event:{entry.position}", "event", line, ("user",), entry.effective_s, (entry.position,))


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
    if note := matched.event.text:
        line = Text("{line}：{note}", "{line}: {note}").fill(line=line, note=_excerpt(note, terms))
    said_by: tuple[Speaker, ...] = ("page", "user") if note else ("page",)
    cited = tuple(sorted({act.position, matched.position}))
    return Hit(
        f"item:{item.key}", "event", line, said_by, act.effective_s, cited, item.identity.url, item.author
    )


def _of_memory(db: Connection, one: Claim) -> Hit | None:
    """Marking it as useful makes another claim, so it holds from its first to the end of its last."""
    versions = links.versions(db, Kind.MEMORY, one.subject)
    first, last = versions[0], versions[-1]
    if links.was_closed(db, last.id):
        # It is being forgotten.
        return None
    agent = last.details.get("agent")
    kept = (
        Text(
            "{agent} 留下的记忆（#{number}），不是你的原话：{text}",
            "Left by {agent} (#{number}), not your own words: {text}",
        )
        if agent
        else Text("你让我记住（#{number}）：{text}", "You asked me to remember (#{number}): {text}")
    )
    line = kept.fill(agent=agent, number=last.subject, text=words_of(last)[0])
    said_by: Speaker = "agent" if agent else "user"
    return Hit(
        f"memory:{last.subject}", "memory", line, (said_by,), first.from_s, last.cited, until_s=last.until_s
    )


def _of_claim(db: Connection, claim: Claim) -> Hit:
    text = Text(" ".join(claim.text.zh.split()), " ".join(claim.text.en.split()))
    if claim.kind is Kind.EDIT:
        # Its own text is a bare name, which does not say whether that was added or removed.
        edited = Text("你修改过画像：{text}", "You edited your profile: {text}")
        line = edited.fill(text=claims.opening_summary(db, claim.id) or text)
    else:
        guess = _GUESSES[claim.kind].fill(text=text) if claim.kind in _GUESSES else text
        line = _STANDING.get(claim.state, _UNCONFIRMED).fill(text=guess)
    said_by = (_SPEAKERS[claim.author],)
    return Hit(
        f"claim:{claim.id}", kind_of(claim), line, said_by, claim.from_s, claim.cited, until_s=claim.until_s
    )


def _of_turn(turn: turns.Turn, terms: Sequence[str]) -> Hit:
    line = Text("你说：“{message}”", "You said: “{message}”").fill(message=_excerpt(turn.message, terms))
    said_by: tuple[Speaker, ...] = ("user",)
    if turn.reply != turns.NO_WORDS and not turn.needs_model:
        reply = Text(_excerpt(turn.reply.zh, terms), _excerpt(turn.reply.en, terms))
        line = Text("{line} 我回答：“{reply}”", "{line} I replied: “{reply}”").fill(line=line, reply=reply)
        # A model writes in one language, and our own sentences are in both.
        said_by += ("model" if turn.reply.zh == turn.reply.en and not turn.is_command else "rules",)
    cited = (turn.position,) if turn.position else ()
    return Hit(f"chat:{turn.number}", "chat", line, said_by, turn.created_s, cited)


def _of_archive(db: Connection, page: Archive, terms: Sequence[str]) -> Hit:
    """The page's own words are quoted, never the summary, which a model may have written."""
    line = Text("存档的网页《{title}》：“{words}”", "Archived the page “{title}”: “{words}”").fill(
        title=page.title or page.url, words=_excerpt(archives.body(db, page.id), terms)
    )
    name, cited = f"archive:{page.id}", (page.position,)
    return Hit(name, "archive", line, ("page",), page.added_s, cited, page.url, page.task.author)


def _excerpt(text: str, terms: Sequence[str]) -> str:
    """All of a short text, or the part of a long one where the first match is."""
    text = " ".join(text.split())
    if shortened(text, EXCERPT_COLUMNS) == text:
        return text
    lowered = text.lower()
    first = min((place for term in terms if (place := lowered.find(term)) >= 0), default=0)
    start = max(0, first - CHARACTERS_BEFORE_MATCH)
    return ("…" if start else "") + shortened(text[start:], EXCERPT_COLUMNS)
