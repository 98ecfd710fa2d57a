"""The `saved` commands."""

from gateway.cli.session import Session
from gateway.cli.terminal import Outcome
from gateway.operations import table
from storage.wording import Cause, Refusal, Text

_NAMES = {"favorite": Text("收藏", "Favourites"), "watch_later": Text("稍后再看", "Watch later")}


async def listing(session: Session, kind: str, limit: int, offset: int) -> Outcome:
    result = await session.call(table.SAVED, kind=kind, limit=limit, offset=offset)
    heading = Text("{name}：共 {total} 条", "{name}: {total} in all")
    lines: list[str | Text] = [heading.fill(name=_NAMES[kind], total=result["total"])]
    for entry in result["items"]:
        address = entry["content_url"] or entry["item_key"]
        first, *rest = filter(None, (entry["title"], address, entry["note"]))
        lines += [f"- {first}", *(f"  {line}" for line in rest)]
    if (reached := offset + len(result["items"])) < result["total"]:
        lines.append(Text(f"加上 --offset {reached} 查看更多。", f"Add --offset {reached} for more."))
    return Outcome(result, lines)


async def add(session: Session, kind: str, url: str, title: str, note: str) -> Outcome:
    result = await session.call(table.SAVE, kind=kind, content_url=url, title=title, note=note)
    added = Text("已加入“{name}”。", "Added to {name}.")
    there = Text("已经在“{name}”里了，没有改动。", "It is in {name} already, and is left as it was.")
    return Outcome(result, [(added if result["changed"] else there).fill(name=_NAMES[kind])])


async def remove(session: Session, kind: str, item: str) -> Outcome:
    result = await session.call(table.UNSAVE, kind=kind, item_key=item)
    if not result["changed"]:
        raise Refusal(
            Text("“{name}”里没有这一条。", "That is not in {name}.").fill(name=_NAMES[kind]), Cause.MISSING
        )
    return Outcome(result, [Text("已移除。", "Removed.")])
