"""Histories in, and everything out."""

from functools import partial
from pathlib import Path

from actors.library.moving import leaving
from actors.sources.importers import own_export
from actors.tree import Tree
from gateway.operations import shapes
from storage import subscriptions
from storage.records import clean_text
from storage.wording import Cause, Refusal, Text

_TOLD = ("saved", "rule", "turn", "archive", "lesson", "write")
_ALSO = Text(
    "同时导入了画像，以及收藏 {saved} 条、规则 {rule} 条、对话 {turn} 轮、存档 {archive} 篇、经验 {lesson} 条、"
    "代发记录 {write} 条。设置、登录和代发权限不在导出文件里。",
    "Your profile came too, with saved entries: {saved}, rules: {rule}, turns: {turn}, archives: {archive}, "
    "lessons: {lesson}, receipts: {write}. Settings, logins and permissions to send are not in an export.",
)
_NOT_FROM_AFAR = Text(
    "完整的导出只能在运行 OpenBiliClaw 的那台电脑上导入。",
    "A whole export can be imported only on the computer that runs OpenBiliClaw.",
)


async def import_file(tree: Tree, request: shapes.ImportRequest) -> shapes.Imported:
    path = Path(request.path)
    name = clean_text(request.name or path.name, 200)
    if await tree.around.world.blocking(partial(own_export.recognises, path, name)):
        # Its subscriptions may name files on this computer.
        if request.from_afar:
            raise Refusal(_NOT_FROM_AFAR, Cause.FORBIDDEN)
        return await _import_export(tree, path, name)
    tally = await tree.importer.import_file(path, name)
    if tally.feeds:
        await _ask_for(tree, tree.importer.feed_source)
    await tree.profiler.current()
    await tree.keeper.restock()
    left_out = Text("跳过 {count} 条：{reason}。", "Skipped {count}: {reason}.")
    return shapes.Imported(
        tally.imported,
        tally.duplicates,
        tally.skipped.total(),
        "partial" if tally.unfinished else "complete" if tally.imported + tally.duplicates else "empty",
        [
            *tally.unfinished,
            *(left_out.fill(count=n, reason=reason) for reason, n in tally.skipped.most_common()),
        ],
    )


async def export(tree: Tree, request: shapes.ExportRequest) -> shapes.ExportPage:
    return shapes.ExportPage(*await leaving.page(tree.around, tree.home, request.cursor))


async def _import_export(tree: Tree, path: Path, name: str) -> shapes.Imported:
    arrived = await tree.import_export(path, name)
    counted = arrived.counts["event"] + arrived.counts["subscription"]
    if not arrived.is_new:
        return shapes.Imported(0, counted, 0, "complete", [])
    followed = {one.source for one in await tree.around.database.read(subscriptions.load)}
    for source in sorted(followed & tree.supplies.keys()):
        await _ask_for(tree, source)
    return shapes.Imported(
        counted, 0, 0, "complete", [_ALSO.fill(**{kind: arrived.counts[kind] for kind in _TOLD})]
    )


async def _ask_for(tree: Tree, source: str) -> None:
    """Importing feeds is asking for them, unless the user has turned that source off."""
    if tree.around.settings.value.source(source).enabled is None:
        await tree.settings.switch_source(source, on=True)
    tree.supplies[source].producer.prompt()
