"""The `memory` commands."""

from collections.abc import Iterator

from gateway.cli.local_time import local_day, local_time
from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome
from gateway.operations import table
from storage.wording import Text

_NOTHING = Text(
    "没有找到。可以用空格把词分开，或者加上 --any-word。",
    "Nothing was found. Try fewer words, or --any-word.",
)
_WAYS = {"words": Text("字词", "words"), "meaning": Text("含义", "meaning")}
_SPEAKERS = {
    "user": Text("你", "you"),
    "model": Text("模型", "the model"),
    "rules": Text("规则", "rules"),
    "page": Text("别人的页面", "someone's page"),
    "agent": Text("另一个助手", "another agent"),
}
_ABOUT = Text(
    "            {id} · 按{ways}找到 · 出自{who}  {url}", "            {id} · by {ways} · from {who}  {url}"
)
_PARTIAL = Text("还有更多关联，这里只列出了 {count} 条。", "There are more links than these {count} records.")
_ALL_WORDS = Text("按字词：{indexed} 段文字可以搜索。", "By words: {indexed} texts can be searched.")
_WORDS = Text(
    "按字词：{indexed} 段文字可以搜索，大约 {waiting} 条还在等待。",
    "By words: {indexed} texts can be searched, and about {waiting} records wait.",
)
_MEANING = Text(
    "按含义：{embedded} / {eligible} 段。{detail}", "By meaning: {embedded} of {eligible} passages. {detail}"
)
_CUT = Text(
    "有 {cut} 篇太长，只有开头能按含义找到。", "{cut} texts are so long that only their beginning is covered."
)
_TO_AGREE = Text("同意的话，请运行：{command}", "To agree, run: {command}")
_SEARCHES = {
    "chat": Text(
        "{at}  聊天  找到 {found} 条，交给模型 {in_prompt} 条（*）",
        "{at}  chat  found {found}, {in_prompt} in a prompt (*)",
    ),
    "search": Text("{at}  搜索（{mode}）  找到 {found} 条", "{at}  search ({mode})  found {found}"),
}


async def search(session: Session, request: Json) -> Outcome:
    result = await session.call_with_progress(table.RECALL, **request)
    for note in result["notes"]:
        session.terminal.tell(note)
    return Outcome(result, [line for hit in result["items"] for line in _lines(session, hit)] or [_NOTHING])


def _lines(session: Session, hit: Json) -> Iterator[str]:
    said = session.terminal.said
    ways = "+".join(said(_WAYS[way]) for way in hit["found_by"])
    who = "+".join(said(_SPEAKERS[speaker]) for speaker in hit["said_by"])
    yield f"{local_day(hit['at'])}  {hit['text']}"
    yield said(_ABOUT.fill(id=hit["id"], ways=ways, who=who, url=hit["url"])).rstrip()


async def open_one(session: Session, name: str, full: bool) -> Outcome:
    result = await session.call(table.OPEN_MEMORY, id=name, level="full" if full else "overview")
    while result["next_offset"]:
        more = await session.call(table.OPEN_MEMORY, id=name, level="full", offset=result["next_offset"])
        result = more | {"text": result["text"] + more["text"]}
    if result["has_more"]:
        session.terminal.tell(
            Text("这是概要，加上 --full 可以看全文。", "This is an overview. Add --full for all of it.")
        )
    return Outcome(result, [result["item"]["text"], "", result["text"]])


async def links(session: Session, request: Json) -> Outcome:
    graph = await session.call(table.ASSOCIATE, **request)
    if graph["partial"]:
        session.terminal.tell(_PARTIAL.fill(count=len(graph["nodes"])))
    told = {node["item"]["id"]: f"{node['item']['text']}  [{node['item']['id']}]" for node in graph["nodes"]}
    lines = []
    for node in graph["nodes"]:
        name = node["item"]["id"]
        ends = [
            f"  {edge['label']} → {told[edge['target']]}" for edge in graph["edges"] if edge["source"] == name
        ]
        lines += [told[name], *ends] if ends or not node["depth"] else []
    return Outcome(graph, lines)


async def status(session: Session) -> Outcome:
    return _coverage(await session.call(table.MEMORY_STATUS))


async def prepare(session: Session, start: bool, server: str) -> Outcome:
    return _coverage(await session.call_with_progress(table.PREPARE_MEMORY, start=start, server=server))


def _coverage(result: Json) -> Outcome:
    words, meaning = result["words"], result["meaning"]
    by_words = _ALL_WORDS if words["complete"] else _WORDS
    lines = [
        by_words.fill(indexed=sum(words["indexed"].values()), waiting=words["waiting"]),
        _MEANING.fill(**meaning),
    ]
    if meaning["cut"]:
        lines.append(_CUT.fill(cut=meaning["cut"]))
    if meaning["state"] == "not_started":
        lines.append(_TO_AGREE.fill(command=f"openbiliclaw memory prepare --server {meaning['server']}"))
    return Outcome(result, lines)


async def log(session: Session, limit: int) -> Outcome:
    result = await session.call(table.MEMORY_LOG, limit=limit)
    lines: list[str | Text] = []
    for one in result["items"]:
        lines.append(_SEARCHES[one["asker"]].fill(**one | {"at": local_time(one["at"])}))
        lines += [f"  {'*' if hit['in_prompt'] else ' '} {hit['text'] or hit['id']}" for hit in one["items"]]
    return Outcome(result, lines or [Text("还没有搜索过。", "Nothing has been searched for yet.")])


async def listing(session: Session) -> Outcome:
    result = await session.call(table.MEMORIES)
    return Outcome(
        result, [*map(_memory, result["items"])] or [Text("还没有记下什么。", "Nothing is remembered yet.")]
    )


async def remember(session: Session, text: str, agent: str) -> Outcome:
    result = await session.call(table.REMEMBER, text=text, agent=agent, own_words=not agent)
    kept = (
        Text("记住了 {one}", "Remembered {one}")
        if result["added"]
        else Text("已经记着 {one}", "Known already: {one}")
    )
    return Outcome(result, [kept.fill(one=_memory(result["item"]))])


async def forget(session: Session, number: str) -> Outcome:
    return Outcome(
        await session.call_with_progress(table.FORGET_MEMORY, id=number), [Text("已忘掉。", "Forgotten.")]
    )


def _memory(memory: Json) -> Text:
    left = Text("#{number}  {text}（{agent} 留下的）", "#{number}  {text} (left by {agent})")
    return (left if memory["agent"] else Text.verbatim("#{number}  {text}")).fill(**memory)
