"""`backup` and `restore`. Restoring starts no actor, so that it works when nothing else can."""

import time
from pathlib import Path

from gateway.cli.session import Session
from gateway.cli.terminal import Outcome, Terminal, named_path, progress_display
from gateway.operations import table
from storage.backups import restoring
from storage.backups.manifest import SECRETS, Step
from storage.home import Home
from storage.ownership import claim
from storage.wording import Cause, Refusal, Text

_BACKED_UP = Text(
    "已备份到 {path} （{files} 个文件，{size:.1f} MB），并已核对。",
    "Backed up to {path} ({size:.1f} MB; files: {files}), and verified.",
)
_RUNNING = Text(
    "OpenBiliClaw 正在运行（{url}），请先用 openbiliclaw stop 停止它，再恢复。",
    "OpenBiliClaw is running at {url}. Stop it with `openbiliclaw stop`, then restore.",
)
_RESTORED = Text("已恢复到 {when} 的备份。", "Restored the backup of {when}.")
_KEPT = Text(
    "被替换的内容保存在 {path} ，恢复这个文件夹就能撤销。下次删除记录时它会被一并清除。",
    "What it replaced is in {path} until you next forget something. Restore that folder to undo this.",
)
_NO_SECRETS = Text(
    "备份里没有登录和密钥，这台电脑上已有的保持不变。",
    "The backup holds no logins or keys. Any that this computer had are unchanged.",
)
_NO_PERMISSIONS = Text(
    "为了不重复发送，代发权限已全部关闭，聊天软件需要重新绑定。",
    "So that nothing is sent twice, every permission to send is off, and chat apps must be paired again.",
)
_REVIVED = Text(
    "你在这份备份之后忘掉的内容又回来了，需要的话请再忘掉一次。",
    "What you have forgotten since that backup is back. Forget it again if it should stay gone.",
)


async def backup(session: Session, file: Path, with_secrets: bool) -> Outcome:
    path = str(named_path(file))
    made = await session.call_with_progress(table.BACKUP, path=path, with_secrets=with_secrets)
    said = _BACKED_UP.fill(path=made["path"], files=made["files"], size=made["bytes"] / 2**20)
    return Outcome(made, [said, *made["notes"]])


def restore(chosen_home: Path | None, file: Path, as_json: bool) -> None:
    terminal = Terminal(Home.locate(chosen_home), as_json)
    with terminal.reporting_failure(), claim(terminal.home) as daemon, progress_display() as show:
        if daemon:
            raise Refusal(_RUNNING.fill(url=daemon.url), Cause.CONFLICT)

        def report(step: Step) -> None:
            show([{"message": terminal.said(step.message), "fraction": step.fraction}])

        done = restoring.restore(terminal.home, named_path(file), time.time(), report)
    told = (
        (_KEPT.fill(path=done.kept), done.kept),
        (_NO_SECRETS, SECRETS not in done.manifest.parts),
        (_NO_PERMISSIONS, not done.carried.has_permissions),
        (_REVIVED, done.carried.revives_forgotten),
    )
    notes, made_s = [terminal.said(note) for note, applies in told if applies], done.manifest.made_s
    result = {"ok": True, "made_s": made_s, "kept": done.kept and str(done.kept), "notes": notes}
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(made_s))
    terminal.finish(Outcome(result, [_RESTORED.fill(when=when), *notes]))
