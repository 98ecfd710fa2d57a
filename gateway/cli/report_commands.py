"""`report`."""

from gateway.cli.session import Session
from gateway.cli.terminal import Outcome
from gateway.operations import table
from storage.wording import Text

_SAVED = Text("已存为数据文件夹里的 reports/{file}。", "Saved in your data folder as reports/{file}.")
_NONE = Text("还没有写好的报告。试试 report 昨天。", "None has been written yet. Try: report yesterday")


async def show(session: Session, period: str, week: bool, markdown: bool) -> Outcome:
    report = await session.call(table.REPORT, period=period, week=week)
    if report["file"]:
        session.terminal.tell(_SAVED.fill(file=report["file"]))
    return Outcome(report, [report["markdown" if markdown else "text"].rstrip()], report["problem"])


async def listing(session: Session) -> Outcome:
    reports = await session.call(table.REPORTS)
    return Outcome(reports, [f"{one['period']:<12}{one['label']}" for one in reports["items"]] or [_NONE])
