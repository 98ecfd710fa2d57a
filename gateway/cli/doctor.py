"""`doctor`. It must still report when the settings or the database keep everything else from starting."""

import os
import platform
import stat
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from gateway.cli.session import Session, in_session
from gateway.cli.terminal import Json, Outcome, Terminal
from gateway.operations import table
from storage.home import Home
from storage.secrets import load_secrets
from storage.settings_file import load_settings
from storage.wording import Refusal, Text
from supervision.supervisor import GaveUp


def doctor(chosen_home: Path | None, *, live: bool, report: Path | None, as_json: bool) -> None:
    home = Home.locate(chosen_home)
    terminal = Terminal(home, as_json)
    checks = [
        _check(terminal, name, look)
        for name, look in (("home", _home), ("settings", _settings), ("secrets", _secrets))
    ]

    async def running_checks(session: Session) -> Outcome:
        return Outcome(await session.call_with_progress(table.CHECK, live=live))

    if all(check["ok"] for check in checks):
        try:
            checks += in_session(terminal, running_checks).result["checks"]
        except (Refusal, GaveUp) as error:
            detail = terminal.said(error.text) if isinstance(error, Refusal) else str(error)
            checks.append({"name": "start", "ok": False, "detail": detail})
    failed = ", ".join(check["name"] for check in checks if not check["ok"])
    width = max(len(check["name"]) for check in checks) + 2
    lines = [f"{_mark(check)} {check['name']:<{width}}{check['detail']}" for check in checks]
    failure = Text(f"需要处理：{failed}。", f"Needs attention: {failed}.") if failed else None
    if report:
        try:
            report.write_text(_public_report(checks), encoding="utf-8")
        except OSError as error:
            unwritten = Text("无法写入 {file}：{why}。", "Could not write {file}: {why}.")
            failure = unwritten.fill(file=report, why=error.strerror)
        else:
            written = Text(
                "报告已写入 {file}，其中没有个人信息。", "Wrote {file}, which holds nothing personal."
            )
            terminal.tell(written.fill(file=report))
    terminal.finish(Outcome({"ok": not failed, "checks": checks}, lines, failure))


def _mark(check: Json) -> str:
    return "-" if check.get("skipped") else "✓" if check["ok"] else "✗"


def _public_report(checks: Sequence[Json]) -> str:
    """Details are left out whole, since any of them may hold a path, a name or an address."""
    system = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    lines = [f"OpenBiliClaw {version('openbiliclaw')}, {system}"]
    for check in checks:
        # The user names their models.
        name = "llm" if check["name"].startswith("llm.") else check["name"]
        lines.append(f"{_mark(check)} {name:<26}{check.get('facts', '')}".rstrip())
    return "\n".join(lines) + "\n"


def _check(terminal: Terminal, name: str, look: Callable[[Home], str | Text]) -> Json:
    try:
        return {"name": name, "ok": True, "detail": terminal.said(look(terminal.home))}
    except Refusal as refusal:
        return {"name": name, "ok": False, "detail": terminal.said(refusal.text)}


def _home(home: Home) -> str:
    home.create()
    return str(home.root)


def _settings(home: Home) -> Text:
    load_settings(home)
    return Text("有效。", "Valid.") if home.settings.exists() else Text("使用默认值。", "Using the defaults.")


def _secrets(home: Home) -> Text:
    if not load_secrets(home):
        return Text("没有保存任何登录或密钥。", "No login or key is stored.")
    # On Windows the user's profile folder is what keeps others out.
    if os.name == "posix" and home.secrets.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise Refusal(
            Text(
                f"其他用户能读取 {home.secrets}，请对它运行 chmod 600。",
                f"Others can read {home.secrets}. Run chmod 600 on it.",
            )
        )
    return Text("只有你能读取。", "Only you can read them.")
