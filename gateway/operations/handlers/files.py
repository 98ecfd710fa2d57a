"""Histories in, and everything out."""

from functools import partial
from pathlib import Path

from actors.tree import Tree
from gateway.operations import shapes
from storage import export as stored
from storage.records import clean_text
from storage.wording import Refusal, Text


async def import_file(tree: Tree, request: shapes.ImportRequest) -> shapes.Imported:
    path = Path(request.path)
    tally = await tree.importer.import_file(path, clean_text(request.name or path.name, 200))
    if tally.feeds:
        feeds = tree.importer.feed_source
        # Importing feeds is asking for them, unless the user has turned that source off.
        if tree.around.settings.value.source(feeds).enabled is None:
            await tree.settings.switch_source(feeds, on=True)
        tree.supplies[feeds].producer.prompt()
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
    section, _, after = (request.cursor or f"{stored.SECTIONS[0]}:0").partition(":")
    if section not in stored.SECTIONS or not after.isdecimal() or len(after) > 18:
        raise Refusal(Text("cursor 无效。", "The cursor is not valid."))
    records, last = await tree.around.database.read(partial(stored.page, section=section, after=int(after)))
    if records:
        return shapes.ExportPage(records, f"{section}:{last}")
    following = stored.SECTIONS[stored.SECTIONS.index(section) + 1 :]
    return shapes.ExportPage([], f"{following[0]}:0" if following else None)
