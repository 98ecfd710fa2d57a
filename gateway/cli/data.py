"""`import` and `export`."""

import sys
from pathlib import Path
from typing import IO

from actors.sources.importers import own_export
from gateway.cli.session import Session
from gateway.cli.terminal import Outcome, named_path
from gateway.operations import table
from gateway.operations.wire import encode
from storage.home import refuse_inside, replacing
from storage.wording import Cause, Refusal, Text


async def import_files(session: Session, files: list[Path]) -> Outcome:
    """A file that cannot be read fails the command, but not the files beside it."""
    counts = {"imported": 0, "duplicates": 0, "skipped": 0}
    notes, failures, statuses = [], [], set()
    for file in files:
        try:
            result = await session.call_with_progress(table.IMPORT, path=str(file.absolute()))
        except Refusal as refusal:
            failures.append(session.terminal.said(refusal.text))
            continue
        counts = {name: count + result[name] for name, count in counts.items()}
        notes += [f"{file.name}: {note}" if len(files) > 1 else note for note in result["notes"]]
        statuses.add(result["status"])
    if not statuses:
        raise Refusal(Text.verbatim(" ".join(failures)))
    status = (
        "partial" if failures or "partial" in statuses else "complete" if "complete" in statuses else "empty"
    )
    summary = Text(
        "导入 {imported} 条，已有 {duplicates} 条，跳过 {skipped} 条。",
        "Imported {imported}; {duplicates} were here already, and {skipped} were skipped.",
    ).fill(**counts)
    return Outcome(
        {**counts, "status": status, "notes": notes + failures}, [summary, *notes], " ".join(failures)
    )


async def export(session: Session, output: Path | None) -> Outcome:
    if output is None:
        await _export_to(session, sys.stdout.buffer)
        return Outcome({})
    path = named_path(output)
    refuse_inside(session.terminal.home, path, ".jsonl")
    if path.is_file() and path.stat().st_size and not own_export.recognises(path, path.name):
        taken = Text(
            "{path} 已经存在，而且不是导出的文件。请换一个名字。",
            "{path} exists and is not an export. Choose another name.",
        )
        raise Refusal(taken.fill(path=path), Cause.CONFLICT)
    with replacing(path) as file:
        await _export_to(session, file)
    return Outcome({}, [Text("已导出到 {path}", "Exported to {path}").fill(path=path)])


async def _export_to(session: Session, file: IO[bytes]) -> None:
    page = await session.call_with_progress(table.EXPORT)
    while True:
        file.writelines(encode(record) + b"\n" for record in page["records"])
        if page["next_cursor"] is None:
            return
        page = await session.call(table.EXPORT, cursor=page["next_cursor"])
