"""The `history` command."""

from gateway.cli.local_time import local_time
from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome
from gateway.operations import table
from storage.wording import Text

_HEADINGS = {
    "clicked": Text("最近 {days} 天点开过 {total} 条", "Opened in the last {days} days: {total}"),
    "shown": Text("最近 {days} 天出现过 {total} 条", "Shown in the last {days} days: {total}"),
    "removed": Text("最近 {days} 天移除了 {total} 条", "Removed in the last {days} days: {total}"),
}
_CONTEXTS = {
    "dismiss": Text("略过了", "Dismissed"),
    "dislike": Text("不喜欢", "Not for me"),
    "favorite": Text("移出了收藏", "Taken off Favourites"),
    "watch_later": Text("移出了稍后再看", "Taken off Watch later"),
}
_RESTORED = Text("  {what}（已恢复）", "  {what} (restored)")
_RESTORABLE = Text("  {what}。恢复：history --restore {key}", "  {what}. To restore: history --restore {key}")
_MORE = Text("加上 --cursor {cursor} 查看更多。", "Add --cursor {cursor} for more.")


async def listing(session: Session, category: str, limit: int, cursor: str) -> Outcome:
    result = await session.call(table.HISTORY, category=category, limit=limit, cursor=cursor)
    heading = _HEADINGS[category].fill(days=result["retention_days"], total=result["total"])
    more = [_MORE.fill(cursor=result["next_cursor"])] if result["has_more"] else []
    return Outcome(result, [heading, *(line for item in result["items"] for line in _lines(item)), *more])


async def restore(session: Session, item_key: str) -> Outcome:
    result = await session.call(table.RESTORE, item_key=item_key)
    done, already = Text("已恢复。", "Restored."), Text("之前已经恢复了。", "It was restored already.")
    return Outcome(result, [done if result["contexts"] else already])


def _lines(item: Json) -> list[str | Text]:
    when = local_time(item["occurred_at"], "%m-%d %H:%M")
    details = filter(None, (when, item["author_name"], item["platform_label"], item["content_url"]))
    removals = [
        (_RESTORED if one["restored"] else _RESTORABLE).fill(
            what=_CONTEXTS[one["context"]], key=item["item_key"]
        )
        for one in item["contexts"]
    ]
    return [f"- {item['title'] or item['item_key']}", f"  {' · '.join(details)}", *removals]
