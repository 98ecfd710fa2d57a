"""`extension --test`: whether what happens on a site reaches the journal."""

from gateway.cli.session import Session
from gateway.cli.terminal import Outcome
from gateway.operations import table
from storage.wording import Text

_TESTING = Text("正在测试，浏览器会打开一个标签页…", "Testing. Your browser will open a tab…")


async def run(session: Session, site: str, url: str) -> Outcome:
    session.terminal.tell(_TESTING)
    report = await session.call(table.TEST_CAPTURE, platform=site, url=url)
    lines, verdict = [one["detail"] for one in report["actions"]], report["detail"]
    return Outcome(report, [*lines, verdict]) if report["ok"] else Outcome(report, lines, failure=verdict)
