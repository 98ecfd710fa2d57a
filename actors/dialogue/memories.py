"""What the user asked to have remembered. Each is a claim in their own words, with a number that never changes."""

from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve, frozen

from actors.llm.scrub import holds_a_secret
from actors.memory.indexing import AGENT, words_of
from actors.soul.edits import Pen
from actors.taste.words import folded
from storage import claims, epoch, notes, turns
from storage.claims import Author, Claim, Kind, Revision
from storage.forgetting import jobs
from storage.forgetting.selection import Selection
from storage.records import EventKind, clean_text
from storage.turns import Action
from storage.wording import Cause, Refusal, Text

LONGEST = 500
MOST = 300
# So that an agent can never leave the user without room.
MOST_FROM_AGENTS = 200

_NOTE = "dialogue:memories"
_KEPT = Text("记住了（#{number}）：{text}", "Remembered (#{number}): {text}")
_LEFT = Text("（{agent} 留下的，不是本人原话）{text}", "(Left by {agent}, not the user's own words) {text}")
_BY_AGENT = Text("另一个助手让我记下的。", "Another agent asked me to remember it.")
_SECRET = Text(
    "这条记忆里像是有密钥或密码，没有保存。请去掉它再试。",
    "That seems to hold a key or a password, so it was not kept. Try again without it.",
)
_ASKED = Text("你让我记住的。", "You asked me to remember it.")


@frozen
class _Counter:
    last: int = 0


def most_useful_first(standing: Iterable[Claim]) -> list[Claim]:
    kept = (claim for claim in standing if claim.kind is Kind.MEMORY)
    return sorted(
        kept, key=lambda claim: (-claim.details["useful"], "agent" in claim.details, -claim.details["number"])
    )


def remember(pen: Pen, words: str) -> tuple[Text, int | None]:
    """What to tell the user, and the change. There is no change if it was known already."""
    memory, change = keep(pen, words)
    return _KEPT.fill(number=memory.subject, text=memory.text), change


def keep(pen: Pen, words: str, agent: str = "") -> tuple[Claim, int | None]:
    """What an agent leaves says so in its very text, so that no reader can take it for the user's own words."""
    text, kept = clean_text(words, LONGEST + 1), claims.standing(pen.db, Kind.MEMORY)
    if not 0 < len(text) <= LONGEST:
        raise Refusal(
            Text(f"一条记忆需要是 1 到 {LONGEST} 个字。", f"A memory is 1 to {LONGEST} characters.")
        )
    if agent and holds_a_secret(text):
        raise Refusal(_SECRET)
    # The user's own saying it is news, even if an agent said it first.
    rivals = (claim for claim in kept if agent or "agent" not in claim.details)
    if twin := next((claim for claim in rivals if folded(words_of(claim)[0]) == folded(text)), None):
        return twin, None
    _check_room(kept, agent)
    number = notes.load(pen.db, _NOTE, _Counter).last + 1
    notes.save(pen.db, _NOTE, _Counter(number))
    told = _LEFT.fill(agent=agent, text=text) if agent else Text.verbatim(text)
    position = pen.note(EventKind.DIALOGUE, told.en, origin=AGENT if agent else "typed")
    if not position:
        raise epoch.Outdated
    author = Author.MODEL if agent else Author.USER
    details = {"number": number, "useful": 0, **({"agent": agent, "words": text} if agent else {})}
    memory = Claim(Kind.MEMORY, str(number), told, (position,), author, details=details, from_s=pen.now_s)
    revision = Revision(
        author, _KEPT.fill(number=number, text=told), _BY_AGENT if agent else _ASKED, (memory,)
    )
    return memory, claims.revise(pen.db, revision, pen.now_s)


def _check_room(kept: Sequence[Claim], agent: str) -> None:
    if len(kept) >= MOST:
        full = Text(
            f"已经有 {MOST} 条记忆了，请先忘记一些。",
            f"There are {MOST} memories already. Forget some first.",
        )
        raise Refusal(full)
    if agent and sum("agent" in claim.details for claim in kept) >= MOST_FROM_AGENTS:
        raise Refusal(
            Text(
                f"其他助手已经留下了 {MOST_FROM_AGENTS} 条记忆，请先忘记一些。",
                f"Agents have left {MOST_FROM_AGENTS} memories already. Forget some first.",
            )
        )


def mark_useful(pen: Pen, number: str) -> Text:
    memory = _numbered(pen, number)
    marked = evolve(memory, details={**memory.details, "useful": memory.details["useful"] + 1})
    summary = Text("记忆 #{number} 已标为有用", "Marked memory #{number} as useful").fill(
        number=memory.subject
    )
    claims.revise(pen.db, Revision(Author.USER, summary, _ASKED, (marked,), listed=False), pen.now_s)
    return summary


def forget(pen: Pen, number: str) -> Text:
    """It stops standing now. The job that this begins erases it, and every turn that held it."""
    memory = _numbered(pen, number)
    summary = Text("已忘记 #{number}", "Forgot memory #{number}").fill(number=memory.subject)
    claims.revise(
        pen.db, Revision(Author.USER, summary, _ASKED, closes=(memory.id,), listed=False), pen.now_s
    )
    jobs.begin(pen.db, Selection(events=(*memory.cited, *_asked_for_at(pen, memory))), pen.now_s)
    return summary


def _asked_for_at(pen: Pen, memory: Claim) -> Iterator[int]:
    """If a model read the memory out of a message, the journal holds that message too."""
    words = folded(words_of(memory)[0])
    for turn in turns.every(pen.db):
        kept = (deed.wish.subject for deed in turn.deeds if deed.wish.action is Action.REMEMBER)
        if turn.position and any(folded(clean_text(one, LONGEST)) == words for one in kept):
            yield turn.position


def _numbered(pen: Pen, number: str) -> Claim:
    for memory in claims.standing(pen.db, Kind.MEMORY):
        if memory.subject == number.lstrip("0"):
            return memory
    missing = Text(
        "没有编号为 {number} 的记忆。在聊天里发送“我的记忆”，或运行 openbiliclaw memory list，可以查看编号。",
        "There is no memory {number}. For their numbers, say “my memories” in chat or run `openbiliclaw memory list`.",
    )
    raise Refusal(missing.fill(number=clean_text(number, 40)), Cause.MISSING)
