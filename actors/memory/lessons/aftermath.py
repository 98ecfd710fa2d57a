"""Lessons from what came of a run afterwards: how its searches fared, and what the user took back."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from sqlite3 import Connection

from actors.memory.lessons.book import USUAL_LIFE_S, quotable
from actors.memory.lessons.environment import VERSION, fingerprint, of_source
from actors.taste.words import folded
from storage import queries, turns
from storage.lessons import Kind, Lesson, State, Teacher, digest
from storage.queries import Origin, Record, Row
from storage.records import How
from storage.turns import Action, Outcome, Status
from storage.wording import Text

TURNS_READ = 50
# One card may be luck.
ENOUGH_CARDS = 2

_PLANNED = (Origin.MODEL, Origin.INSPIRED, Origin.REPAIRED)
# Strangers wrote the words of the other origins.
_OURS = (*_PLANNED, Origin.RULE, Origin.BACKFILL)

_DISLIKED = Text(
    "在{source}搜“{words}”找来的内容，有 {count} 条被点了不喜欢。",
    "Searching {source} for “{words}” brought {count} cards that were disliked.",
)
_ENJOYED = Text(
    "在{source}搜“{words}”找来的内容，有 {count} 条被打开或喜欢。",
    "Searching {source} for “{words}” brought {count} cards that were opened or liked.",
)
_EMPTY = Text("在{source}搜“{words}”没有结果。", "Searching {source} for “{words}” found nothing.")
_TAKEN_BACK = Text("说“{words}”时，{what}被撤销或拒绝了。", "After “{words}”, {what} was undone or declined.")
_A_CHANGE = Text("一项改动", "a change")
_DEEDS = {
    action: what
    for actions, what in (
        ((Action.MORE, Action.MORE_LIKE), Text("添加兴趣", "adding an interest")),
        ((Action.LESS, Action.LESS_LIKE), Text("少推一个主题", "avoiding a topic")),
        (
            (Action.BLOCK_WORD, Action.BLOCK_CREATOR, Action.MAX_MINUTES),
            Text("添加屏蔽规则", "adding a rule"),
        ),
        ((Action.UNBLOCK,), Text("解除屏蔽", "lifting a rule")),
        ((Action.REMEMBER,), Text("记下这件事", "keeping a memory")),
        ((Action.FAVORITE, Action.WATCH_LATER), Text("保存卡片", "saving a card")),
        ((Action.CREATE_FILE, Action.WRITE_FILE), Text("写文件", "writing a file")),
    )
    for action in actions
}


def from_deeds(db: Connection) -> Iterator[Lesson]:
    """A deed's own subject is left out, since the agent may have taken it from a title or a file."""
    for turn in turns.latest(db, TURNS_READ):
        # What a command does is no choice of the agent's.
        if turn.status is not Status.COMPLETED or turn.is_command or not (words := quotable(turn.message)):
            continue
        for action in dict.fromkeys(deed.wish.action for deed in turn.deeds):
            outcomes = {deed.outcome for deed in turn.deeds if deed.wish.action is action}
            if outcomes != {Outcome.OFFERED}:
                yield Lesson(
                    digest("deed", folded(words), action),
                    _TAKEN_BACK.fill(words=words, what=_DEEDS.get(action, _A_CHANGE)),
                    "failed",
                    "feedback",
                    turn.created_s,
                    cue=words,
                    lasts_s=USUAL_LIFE_S,
                    state=State.LIVE if Outcome.UNDONE in outcomes else State.DISPROVED,
                )


def from_searches(
    db: Connection, label: Callable[[str], Text], environment: Mapping[str, str], now_s: float
) -> Iterator[Lesson]:
    rows = queries.load(db, now_s - queries.RECORD_FOR_S)
    searched = [row for row in rows if row.key.startswith(How.SEARCHED) and row.origin in _OURS]
    totals, last = defaultdict[str, Record](Record), dict[str, Row]()
    for row, record in queries.records(db, searched):
        if row.state not in (queries.State.RUNNING, queries.State.FAILED):
            totals[subject := digest("search", row.source, row.key)] += record
            last[subject] = row
    for subject, row in last.items():
        verdict = _verdict(row, totals[subject])
        if verdict is None:
            yield Lesson(subject, Text("", ""), "advice", "planner", row.at_s, state=State.DISPROVED)
        elif of_source(row.source) in environment and (words := quotable(row.subject)):
            kind, teacher, text, count = verdict
            parts = [of_source(row.source), *([VERSION] if text is _EMPTY else [])]
            yield Lesson(
                subject,
                text.fill(source=label(row.source), words=words, count=count),
                kind,
                teacher,
                row.at_s,
                about=row.source,
                cue=words,
                fingerprint=fingerprint(environment, parts),
                lasts_s=USUAL_LIFE_S,
            )


def _verdict(row: Row, record: Record) -> tuple[Kind, Teacher, Text, int] | None:
    if record.misses >= ENOUGH_CARDS and record.misses > record.hits:
        return "failed", "feedback", _DISLIKED, record.misses
    if row.origin not in _PLANNED:
        return None
    if record.hits >= ENOUGH_CARDS and record.hits > record.misses:
        return "worked", "planner", _ENJOYED, record.hits
    return None if record.found or row.page > 1 else ("failed", "planner", _EMPTY, 0)
