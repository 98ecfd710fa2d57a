"""`import` and `export`."""

import sys
from pathlib import Path

from gateway.cli.session import Session
from gateway.cli.terminal import Outcome
from gateway.operations import table
from gateway.operations.wire import encode
from storage.wording import Refusal, Text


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
        raise Refusal(Text(" ".join(failures), " ".join(failures)))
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


async def export(session: Session) -> Outcome:
    cursor = ""
    while cursor is not None:
        page = await session.call(table.EXPORT, cursor=cursor)
        sys.stdout.buffer.writelines(encode(record) + b"\n" for record in page["records"])
        cursor = page["next_cursor"]
    return Outcome({})
