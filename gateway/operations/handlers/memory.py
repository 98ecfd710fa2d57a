"""Searching what the user did, said, kept and was thought to be like."""

from datetime import date, datetime, time
from functools import partial
from sqlite3 import Connection

from actors.memory import association, hits
from actors.memory.coverage import Coverage, coverage_of
from actors.memory.finding import Query
from actors.memory.hits import Hit
from actors.memory.logbook import Line
from actors.memory.opening import open_hit
from actors.memory.recall import Outcome
from actors.tree import Tree
from gateway.operations import memory_shapes as shapes
from gateway.operations.handlers.cards import timestamp
from gateway.operations.shapes import Nothing
from storage.recall import Kind, Scope, Time
from storage.records import clean_text
from storage.wording import Refusal, Text

CHARACTERS_PER_PART = 20_000

_WORDS_ALONE = Text("只按字词搜索。{why}", "Searched by words alone. {why}")
_UNINDEXED = Text(
    "还有大约 {count} 条较早的记录没有建好索引，稍后再搜一次会更全。",
    "About {count} older events are not indexed yet. Search again to reach more of them.",
)
_UNEMBEDDED = Text(
    "还有最多 {count} 段文字暂时只能按字词找到。",
    "Up to {count} passages can only be found by their words so far.",
)
_RELATIONS = {
    "evidence": Text("依据", "Evidence"),
    "recalled": Text("聊天时想起", "Recalled in chat"),
    "shown": Text("聊天时推荐", "Shown in chat"),
    "same_item": Text("同一个内容", "Same item"),
    "same_creator": Text("同一位作者", "Same creator"),
    "version": Text("前后版本", "Another version"),
}


async def search(tree: Tree, request: shapes.SearchRequest) -> shapes.Found:
    if not request.text.strip():
        raise Refusal(Text("请输入要找的文字。", "Give some text to search for."))
    scope = _scope(request.time, request.as_of, () if request.kind == "any" else (request.kind,))
    found = await tree.recall.find(
        Query(request.text, request.limit, request.any_word, request.mode, scope, request.diverse)
    )
    reason = found.fallback.reason if found.fallback else ""
    items = [_view(hit) for hit in found.hits]
    return shapes.Found(items, found.mode, reason, found.unindexed, found.unembedded, _notes(found))


async def open_one(tree: Tree, request: shapes.OpenRequest) -> shapes.Opened:
    def look(db: Connection) -> shapes.Opened:
        hit, whole = open_hit(db, request.id, whole=True)
        if request.level == "overview":
            _, text = open_hit(db, request.id, whole=False)
            return shapes.Opened(_view(hit), "overview", text, text != whole, None)
        part = slice(request.offset, request.offset + CHARACTERS_PER_PART)
        has_more = max(len(whole.zh), len(whole.en)) > part.stop
        text = Text(whole.zh[part], whole.en[part])
        return shapes.Opened(_view(hit), "full", text, has_more, part.stop if has_more else None)

    return await tree.around.database.read(look)


async def associate(tree: Tree, request: shapes.AssociationRequest) -> shapes.Graph:
    scope = _scope(request.time, request.as_of)
    web = await tree.around.database.read(
        partial(
            association.associate, seeds=request.seeds, depth=request.depth, scope=scope, limit=request.limit
        )
    )
    return shapes.Graph(
        [shapes.Node(_view(hit), depth) for hit, depth in web.nodes],
        [shapes.Edge(e.source, e.target, e.relation, _RELATIONS[e.relation]) for e in web.edges],
        web.is_partial,
    )


async def status(tree: Tree, _: Nothing) -> shapes.Status:
    known: Coverage = await tree.around.database.read(partial(coverage_of, vectors=tree.recall.vectors))
    choice, pieces = known.footing.choice, known.pieces
    return shapes.Status(
        shapes.WordCoverage(
            {str(kind): count for kind, count in known.indexed.items()}, known.waiting, not known.waiting
        ),
        shapes.MeaningCoverage(
            known.state,
            known.detail,
            choice.label if choice else "",
            known.footing.standing.width,
            choice.server if choice else "",
            pieces.pieces,
            pieces.embedded,
            pieces.cut,
            known.state == "ready" and not pieces.cut,
            tree.recall.loaded_bytes,
        ),
        known.memories,
    )


async def prepare(tree: Tree, request: shapes.PrepareRequest) -> shapes.Status:
    await (tree.recall.prepare(request.server) if request.start else tree.recall.vectors.stop())
    return await status(tree, Nothing())


async def log(tree: Tree, request: shapes.LogRequest) -> shapes.Log:
    lines = (await tree.recall.logbook.lines())[: request.limit]
    return shapes.Log(await tree.around.database.read(lambda db: [_logged(db, line) for line in lines]))


def _logged(db: Connection, line: Line) -> shapes.Search:
    def abstract(name: str) -> Text:
        pointer = hits.pointer_to(db, name)
        hit = pointer and hits.told(db, pointer, Scope("all"))
        return hit.text if hit else Text("", "")

    items = [shapes.Logged(name, abstract(name), name in line.used) for name in line.found]
    return shapes.Search(
        timestamp(line.at_s), line.asker, line.mode, line.fallback, line.count, len(line.used), items
    )


def _scope(when: Time, as_of: str, kinds: tuple[Kind, ...] = ()) -> Scope:
    if when == "as_of" or (as_of and when == "current"):
        return Scope("as_of", _moment(as_of), kinds)
    if as_of:
        raise Refusal(
            Text(f"as_of 不能和 time={when} 一起用。", f"A date in as_of cannot go with the time “{when}”.")
        )
    return Scope(when, kinds=kinds)


def _moment(written: str) -> float:
    try:
        if len(written) == len("2026-01-31"):
            return datetime.combine(date.fromisoformat(written), time.max).timestamp()
        return datetime.fromisoformat(written).timestamp()
    except (ValueError, OverflowError, OSError):
        unread = Text(
            "as_of 需要一个日期，例如 2026-01-31，而不是“{written}”。",
            "as_of needs a date such as 2026-01-31, not “{written}”.",
        )
        raise Refusal(unread.fill(written=clean_text(written, 40))) from None


def _notes(found: Outcome) -> list[Text]:
    return [
        *([_WORDS_ALONE.fill(why=found.fallback.why)] if found.fallback else []),
        *([_UNINDEXED.fill(count=found.unindexed)] if found.unindexed else []),
        *([_UNEMBEDDED.fill(count=found.unembedded)] if found.unembedded else []),
    ]


def _view(hit: Hit) -> shapes.Recalled:
    return shapes.Recalled(
        hit.id,
        hit.kind,
        hit.text,
        list(hit.said_by),
        list(hit.found_by),
        None if hit.closeness is None else round(hit.closeness, 3),
        timestamp(hit.at_s),
        timestamp(hit.until_s),
        list(hit.cited),
        hit.url,
    )
