"""The memory tools. An agent sees one memory, which here is three things: recall, memories and lessons."""

from typing import Literal

from attrs import fields, frozen

from gateway.bridge.declaring import Json
from gateway.bridge.mcp.tool import Asker, of_operation
from gateway.operations import limits, table
from gateway.operations.lesson_shapes import ListRequest
from gateway.operations.memory_shapes import SearchRequest
from storage.wording import Cause, Refusal, Text

MOST_LESSONS = 5
_SHARED = "viking://"

_WHICH = Text(
    "id 应是 retrieve_memory 给出的 memory:3 或 lesson:3 这样的编号。"
    "画像用 edit_profile 修改，其他记录只能由用户自己删除。",
    "The id must be one such as memory:3 or lesson:3, from retrieve_memory. "
    "Correct the profile with edit_profile. Other records are the user's to forget.",
)
_NOT_OURS = Text(
    "这条经验在 OpenViking 上，这里不能删除，但可以用 report_stale_memory 停用。",
    "That lesson is on OpenViking and cannot be deleted from here. report_stale_memory retires it.",
)
_NO_SUCH_MEMORY = Text("没有 {id} 这条记忆。", "There is no {id}.")
_THE_USERS = Text(
    "{id} 是用户的原话，没有改动。请先问用户；如果确实过时了，再用 forget_memory。",
    "{id} is the user's own words, and was left as it is. Ask them, and use forget_memory if it no longer holds.",
)


@frozen
class _Id:
    id: str


@frozen
class _Note:
    text: str
    kind: Literal["memory", "worked", "failed", "advice"] = "memory"
    about: str = ""


@frozen
class _Search(SearchRequest):
    # An agent asks in sentences.
    any_word: bool = True


async def _retrieve(asker: Asker, search: Json) -> Json:
    found = await asker.call(table.RECALL, **search)
    # A lesson is advice for now, and is of no kind of record.
    if search["kind"] != "any" or search["as_of"] or search["time"] not in ("current", "all"):
        return found | {"lessons": []}
    query = search["text"][: limits.stated_length(fields(ListRequest).query)]
    lessons = await asker.call(table.LESSONS, query=query, limit=min(search["limit"], MOST_LESSONS))
    return found | {"lessons": [*map(_lesson, lessons["items"])]}


async def _remember(asker: Asker, note: Json) -> Json:
    if note["kind"] != "memory":
        return _lesson(await asker.call(table.TEACH, **note))
    kept = await asker.call(table.REMEMBER, text=note["text"], agent=asker.name)
    return {"added": kept["added"], **kept["item"]}


async def _forget(asker: Asker, named: Json) -> Json:
    name = named["id"].strip()
    if name.startswith(_SHARED):
        raise Refusal(_NOT_OURS)
    if number := _numbered("lesson", name):
        await asker.call(table.REMOVE_LESSON, id=number)
    elif _numbered("memory", name):
        await asker.call(table.FORGET_MEMORY, id=name)
    else:
        raise Refusal(_WHICH)
    return {"id": name, "outcome": "forgotten"}


async def _report_stale(asker: Asker, named: Json) -> Json:
    name = named["id"].strip()
    if name.startswith(_SHARED):
        await asker.call(table.REPORT_STALE, uri=name)
    elif number := _numbered("lesson", name):
        await asker.call(table.REPORT_STALE, id=number)
    elif number := _numbered("memory", name):
        memories = (await asker.call(table.MEMORIES))["items"]
        if (memory := next((one for one in memories if one["number"] == number), None)) is None:
            raise Refusal(_NO_SUCH_MEMORY.fill(id=name), Cause.MISSING)
        if memory["said_by"] == "user":
            raise Refusal(_THE_USERS.fill(id=name), Cause.FORBIDDEN)
        return await _forget(asker, named)
    else:
        raise Refusal(_WHICH)
    return {"id": name, "outcome": "retired"}


async def _status(asker: Asker, _: Json) -> Json:
    return await asker.call(table.MEMORY_STATUS) | {"openviking": await asker.call(table.SHARING)}


def _numbered(kind: str, name: str) -> int:
    prefix, _, number = name.partition(":")
    return int(number) if prefix == kind and number.isdecimal() and len(number) < 19 else 0


def _lesson(lesson: Json) -> Json:
    told = {key: lesson[key] for key in ("kind", "text", "about", "learned_from", "times", "at", "score")}
    return {"id": f"lesson:{lesson['id']}" if lesson["id"] else lesson["uri"], **told}


_AN_ID = {"id": "From retrieve_memory or remember, such as memory:3 or lesson:3."}

TOOLS = (
    of_operation(
        "retrieve_memory",
        "Search what the user watched, saved, said, archived or asked to have remembered, and lessons on what worked "
        "or failed. Hits are short abstracts, and `said_by` tells the user's own words from anyone else's.",
        (table.RECALL, table.LESSONS),
        {
            "text": "Words or a question, in Chinese or English.",
            "limit": "",
            "any_word": "False needs every word to match.",
            "mode": "hybrid also matches by meaning.",
            "kind": "Lessons come only with any.",
            "time": "Whether it must hold now, or no longer.",
            "as_of": "What held on this day, such as 2026-01-31.",
            "diverse": "Fewer hits that are alike.",
        },
        request=_Search,
        view=_retrieve,
        reaches_outside=True,
    ),
    of_operation(
        "open_memory",
        "More of one of retrieve_memory's `items`. Its lessons are whole already.",
        table.OPEN_MEMORY,
        {"id": "", "level": "", "offset": "The `next_offset` of a long full text."},
    ),
    of_operation(
        "remember",
        "Keep a fact about the user for later conversations, marked as left by you, or a lesson from a task. "
        "Never store a secret.",
        (table.REMEMBER, table.TEACH),
        {
            "text": "One sentence that stands alone: up to 500 characters, or 300 for a lesson.",
            "kind": "memory is a fact. The others are lessons.",
            "about": "The tool, skill or platform that a lesson concerns.",
        },
        request=_Note,
        view=_remember,
        reaches_outside=True,
    ),
    of_operation(
        "forget_memory",
        "Erase a remembered fact or a lesson for good, when the user asks.",
        (table.FORGET_MEMORY, table.REMOVE_LESSON),
        _AN_ID,
        request=_Id,
        view=_forget,
        reaches_outside=True,
    ),
    of_operation(
        "report_stale_memory",
        "Say that something you retrieved no longer holds. A lesson is retired, and a fact that an agent left is "
        "erased. The user's own words stay.",
        (table.REPORT_STALE, table.MEMORIES, table.FORGET_MEMORY),
        _AN_ID,
        request=_Id,
        view=_report_stale,
        reaches_outside=True,
        is_repeatable=True,
    ),
    of_operation(
        "memory_status",
        "How much can be searched by words and by meaning, and whether lessons are shared through OpenViking.",
        (table.MEMORY_STATUS, table.SHARING),
        {},
        view=_status,
        reaches_outside=True,
    ),
)
