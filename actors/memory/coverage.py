"""How much of what is stored each index covers. It is counted from the tables, never from how far the work has come."""

from sqlite3 import Connection
from typing import Literal, TypeAlias

from attrs import frozen

from actors.memory import indexing
from actors.memory.vectors import Footing, Vectors
from storage import claims, recall, recall_vectors
from storage.wording import Text

State: TypeAlias = Literal["off", "not_started", "stopped", "waiting", "working", "failing", "ready"]

# SQLite's word for no limit.
_ALL = -1
_DETAILS: dict[State, Text] = {
    "off": Text(
        "语义匹配已关闭，只能按字词搜索。", "Matching by meaning is off, so only words are searched."
    ),
    "not_started": Text(
        "按含义搜索需要把你的记录、画像、对话、存档和搜索词发送给 {server}，"
        "密钥、电话和邮箱会先去掉。你同意之前，这些都不会发送。",
        "Searching by meaning sends your history, profile, chats, archives and queries to {server}, with keys, "
        "phone numbers and email addresses taken out. None of it is sent for this until you agree.",
    ),
    "stopped": Text(
        "已暂停，新的内容只能按字词搜索。", "Stopped. Anything new is searched by its words alone."
    ),
    "waiting": Text(
        "其余的会在 OpenBiliClaw 运行时在后台处理。",
        "The rest is done in the background while OpenBiliClaw runs.",
    ),
    "working": Text("正在后台处理。", "Working through it in the background."),
    "ready": Text("可以按含义搜索了。", "Ready to be searched by meaning."),
}


@frozen
class Coverage:
    indexed: dict[recall.Kind, int]
    waiting: int
    footing: Footing
    pieces: recall_vectors.Coverage
    state: State
    detail: Text
    memories: int


def coverage_of(db: Connection, vectors: Vectors) -> Coverage:
    at, footing, problem = recall.cursor(db), vectors.footing(db), vectors.problem
    others = len(claims.after(db, at.claim, _ALL)) + len(recall.unindexed_turns(db, at.turn, _ALL))
    waiting, pieces = indexing.waiting(db) + others, recall_vectors.coverage(db, footing.standing.space)
    state: State
    if not footing.choice:
        state = "off"
    elif footing.lacks_consent:
        state = "not_started"
    elif footing.standing.is_stopped:
        state = "stopped"
    elif pieces.embedded == pieces.pieces and not waiting:
        state = "ready"
    else:
        state = "failing" if problem else "working" if vectors.is_working else "waiting"
    server = footing.choice.server if footing.choice else ""
    detail = problem if problem and state == "failing" else _DETAILS[state].fill(server=server)
    memories = len(claims.standing(db, claims.Kind.MEMORY))
    return Coverage(recall.counts(db), waiting, footing, pieces, state, detail, memories)
