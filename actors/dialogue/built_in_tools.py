"""The agent's tools for cards, recall, edits and files."""

from functools import partial
from typing import Any, Literal

from attrs import field, frozen

from actors.contracts.surroundings import Surroundings
from actors.dialogue.finder import Finder
from actors.dialogue.fitting import CUT
from actors.dialogue.reading import LONGEST_SUBJECT, as_wish
from actors.dialogue.tools import AgentTool, Errand
from actors.dialogue.workspace import Workspace
from actors.llm.orders import reads_like_orders
from actors.memory.recall import Recall
from actors.taste.words import shortened
from storage.turns import Action, Wish
from storage.wording import Cause, Refusal, Text

RECALLED = 8
FILE_WIDTH = 4000


@frozen
class _Recommend:
    count: int = 3
    max_minutes: int = field(default=0, metadata={"minimum": 0})


@frozen
class _Search:
    query: str = field(metadata={"maxLength": 100})
    platform: str = ""
    max_minutes: int = field(default=0, metadata={"minimum": 0})


@frozen
class _Query:
    query: str


@frozen
class _Edit:
    action: Literal["more", "less", "block_word", "block_creator", "max_minutes", "unblock", "remember"]
    subject: str = field(metadata={"maxLength": LONGEST_SUBJECT})


@frozen
class _Save:
    card: int
    to: Literal["favorite", "watch_later"] = "favorite"


@frozen
class _Path:
    path: str = ""


@frozen
class _File:
    path: str
    content: str


def built_in_tools(
    around: Surroundings, finder: Finder, recall: Recall, workspace: Workspace
) -> list[AgentTool[Any]]:
    async def recommend(errand: Errand, asked: _Recommend) -> str:
        return errand.show(finder.recommend(max(asked.count, 1), asked.max_minutes))

    async def search(errand: Errand, asked: _Search) -> str:
        found = await finder.search(asked.query, asked.platform, asked.max_minutes)
        if found.problems and not found.picks:
            raise Refusal(found.problems[0], Cause.UPSTREAM)
        return errand.show(found.picks)

    async def recollect(errand: Errand, asked: _Query) -> str:
        hits = await recall.search(asked.query, RECALLED, any_word=True)
        hits = [hit for hit in hits if not reads_like_orders(hit.text.en)]
        await recall.used(hits)
        errand.cited += (position for hit in hits for position in hit.cited)
        return "\n".join(shortened(hit.text.en, 240) for hit in hits)

    async def read_file(_: Errand, asked: _Path) -> str:
        if not asked.path:
            return "\n".join(await around.world.blocking(workspace.listing))
        whole = await around.world.blocking(partial(workspace.read, asked.path))
        return whole if (start := shortened(whole, FILE_WIDTH)) == whole else start + CUT

    changing, writing = Text("正在调整…", "Making the change…"), Text("正在写文件…", "Writing the file…")
    return [
        AgentTool(
            "recommend",
            "Show cards picked for their taste. max_minutes 0 is any length.",
            Text("正在挑选…", "Picking…"),
            _Recommend,
            recommend,
        ),
        AgentTool(
            "search",
            'Search now, in a few keywords, and show cards. platform "" is all. Short is 10 minutes.',
            Text("正在搜索…", "Searching…"),
            _Search,
            search,
        ),
        AgentTool(
            "recall",
            "Search their history and past chats.",
            Text("正在回想…", "Thinking back…"),
            _Query,
            recollect,
        ),
        AgentTool("edit", "Change their interests, rules or memories, for good.", changing, _Edit, _edit),
        AgentTool("save", "Save one of the latest cards, by its number.", changing, _Save, _save),
        AgentTool(
            "read_file",
            'Read a file in their workspace. path "" lists them.',
            Text("正在读文件…", "Reading the file…"),
            _Path,
            read_file,
        ),
        AgentTool(
            "create_file",
            "Create a new .md or .txt file.",
            writing,
            _File,
            partial(_file, Action.CREATE_FILE),
        ),
        AgentTool(
            "write_file", "Replace a file's content.", writing, _File, partial(_file, Action.WRITE_FILE)
        ),
    ]


async def _edit(_: Errand, asked: _Edit) -> Wish:
    return as_wish(Action(asked.action), asked.subject)


async def _save(errand: Errand, asked: _Save) -> Wish:
    return Wish(Action(asked.to), str(asked.card), errand.card(asked.card))


async def _file(action: Action, _: Errand, asked: _File) -> Wish:
    return Wish(action, asked.path, content=asked.content)
