"""The `saved` commands."""

import trio

from gateway.cli import phrases
from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome, progress_display
from gateway.operations import table
from storage.wording import Cause, Refusal, Text

_NAMES = {"favorite": Text("收藏", "Favourites"), "watch_later": Text("稍后再看", "Watch later")}
_UNDER_WAY = ("pending", "syncing")
_THERE = {
    "synced": Text("已存入{resolved_target}。", "Saved to {resolved_target}."),
    "already_synced": Text("{resolved_target}里已经有了。", "It was in {resolved_target} already."),
}
POLL_EVERY_S = 0.5


async def listing(session: Session, kind: str, limit: int, offset: int) -> Outcome:
    result = await session.call(table.SAVED, kind=kind, limit=limit, offset=offset)
    heading = Text("{name}：共 {total} 条", "{name}: {total} in all")
    lines: list[str | Text] = [heading.fill(name=_NAMES[kind], total=result["total"])]
    for entry in result["items"]:
        address = entry["content_url"] or entry["item_key"]
        synced = entry["sync_task_id"] and entry["sync_sentence"]
        first, *rest = filter(None, (entry["title"], address, entry["note"], synced))
        lines += [f"- {first}", *(f"  {line}" for line in rest)]
    lines += phrases.next_page(result, offset)
    return Outcome(result, lines)


async def add(session: Session, kind: str, url: str, title: str, note: str) -> Outcome:
    result = await session.call(table.SAVE, kind=kind, typed=url, title=title, note=note, find_title=True)
    added = Text("已加入“{name}”。", "Added to {name}.")
    there = Text("已经在“{name}”里了，没有改动。", "It is in {name} already, and is left as it was.")
    lines: list[str | Text] = [(added if result["changed"] else there).fill(name=_NAMES[kind])]
    if result["changed"] and result["sync_task_id"] and result["sync_status"] in _UNDER_WAY:
        # It is being synced automatically, which with no daemon is this command's own work.
        lines += map(_told, (await _synced(session, kind, [result["item_key"]]))["items"])
        result = await session.call(table.SAVED_STATUS, kind=kind, item_key=result["item_key"]) | {
            "changed": True
        }
    return Outcome(result, lines)


async def remove(session: Session, kind: str, item: str) -> Outcome:
    result = await session.call(table.UNSAVE, kind=kind, item_key=item)
    if not result["changed"]:
        raise Refusal(
            Text("“{name}”里没有这一条。", "That is not in {name}.").fill(name=_NAMES[kind]), Cause.MISSING
        )
    return Outcome(result, [Text("已移除。", "Removed.")])


async def sync(session: Session, kind: str, named: list[str]) -> Outcome:
    batch = await _synced(session, kind, named)
    items = batch["items"]
    if not items:
        return Outcome(batch, [Text("没有需要同步的。", "There is nothing to sync.")])
    lines = [
        line for one in items for line in (f"- {one['title'] or one['item_key']}", _told(one, indent="  "))
    ]
    # In a whole list, that some kinds stay local is no failure.
    excused = (*_THERE, *(() if named else ("unsupported_content_type",)))
    failed = sum((one["error_code"] or one["status"]) not in excused for one in items)
    failure = Text("{total} 条里有 {failed} 条没有同步。", "{failed} of {total} did not sync.")
    return Outcome(batch, lines, failure.fill(failed=failed, total=len(items)) if failed else None)


async def automatic(session: Session, enabled: bool | None) -> Outcome:
    before = result = await session.call(table.AUTO_SYNC)
    if enabled is not None:
        result = await session.call(table.SWITCH_AUTO_SYNC, enabled=enabled)
    if result["enabled"] and not before["enabled"]:
        session.terminal.tell(result["warning"])
    on, off = (
        Text("自动同步已开启。", "Automatic sync is on."),
        Text("自动同步已关闭。", "Automatic sync is off."),
    )
    return Outcome(result, [on if result["enabled"] else off])


async def _synced(session: Session, kind: str, named: list[str]) -> Json:
    batch = await session.call(table.SYNC_SAVED, kind=kind, item_keys=named)
    message = session.terminal.said(Text("正在同步…", "Syncing…"))
    with progress_display() as show:
        while left := sum(one["status"] in _UNDER_WAY for one in batch["items"]):
            show([{"message": message, "fraction": 1 - left / len(batch["items"])}])
            await trio.sleep(POLL_EVERY_S)
            batch = await session.call(table.SYNC_TASK, task_id=batch["task_id"])
    return batch


def _told(item: Json, indent: str = "") -> Text:
    told = _THERE.get(item["status"], Text.verbatim("{error_message}")).fill(**item)
    return Text(indent + told.zh, indent + told.en)
