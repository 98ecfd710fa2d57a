"""What the user, or another agent, asked to have remembered."""

from functools import partial
from sqlite3 import Connection

from actors.contracts.news import LibraryChanged
from actors.dialogue import memories
from actors.memory.indexing import words_of
from actors.tree import Tree
from gateway.operations import memory_shapes as shapes
from gateway.operations.handlers.cards import timestamp
from gateway.operations.shapes import Done, Nothing
from storage import claims, links
from storage.claims import Claim, Kind
from storage.forgetting import jobs
from storage.records import clean_text
from storage.wording import Cause, Refusal, Text

_NAMELESS = "agent"
_UNFINISHED = Text(
    "这条记忆不会再被用到，但还没能从文件里清除，之后会自动继续。",
    "That memory is no longer used, but could not be wiped from the files yet. It will be tried again.",
)


async def listing(tree: Tree, _: Nothing) -> shapes.Memories:
    def look(db: Connection) -> list[shapes.Memory]:
        return [_view(db, memory) for memory in memories.most_useful_first(claims.standing(db, Kind.MEMORY))]

    return shapes.Memories(await tree.around.database.read(look))


async def remember(tree: Tree, request: shapes.RememberRequest) -> shapes.Remembered:
    agent = clean_text(request.agent, 40) or ("" if request.own_words else _NAMELESS)
    memory, change = await tree.profiler.write(partial(memories.keep, words=request.text, agent=agent))
    tree.around.news.publish(LibraryChanged("memory"))
    return shapes.Remembered(
        await tree.around.database.read(partial(_view, memory=memory)), change is not None
    )


async def forget(tree: Tree, request: shapes.ForgetRequest) -> Done:
    number = request.id.strip().removeprefix("memory:").removeprefix("#")
    if not number.isdecimal():
        raise Refusal(
            Text(
                "这里只能忘掉记下的记忆，例如 memory:3。其他记录请用“忘掉”功能。",
                "Only what was remembered can be forgotten here, such as memory:3. Use `forget` for anything else.",
            )
        )
    await tree.profiler.write(partial(memories.forget, number=number))
    await tree.forgetter.catch_up()
    if await tree.around.database.read(jobs.unfinished):
        raise Refusal(_UNFINISHED, Cause.UNAVAILABLE)
    return Done()


def _view(db: Connection, memory: Claim) -> shapes.Memory:
    agent = memory.details.get("agent", "")
    first = next(iter(links.versions(db, Kind.MEMORY, memory.subject)), memory)
    return shapes.Memory(
        f"memory:{memory.subject}",
        memory.details["number"],
        words_of(memory)[0],
        "agent" if agent else "user",
        agent,
        timestamp(first.from_s),
        memory.details["useful"],
    )
