"""`doctor`. It must still report when the settings or the database keep everything else from starting."""

import os
import stat
from collections.abc import Callable
from pathlib import Path

from gateway.cli.session import Session, in_session
from gateway.cli.terminal import Json, Outcome, Terminal
from gateway.operations import table
from storage.home import Home
from storage.secrets import load_secrets
from storage.settings_file import load_settings
from storage.wording import Refusal, Text
from supervision.supervisor import GaveUp


def doctor(chosen_home: Path | None, *, live: bool, as_json: bool) -> None:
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
    lines = [f"{'✓' if check['ok'] else '✗'} {check['name']:<{width}}{check['detail']}" for check in checks]
    failure = Text(f"需要处理：{failed}。", f"Needs attention: {failed}.") if failed else None
    terminal.finish(Outcome({"ok": not failed, "checks": checks}, lines, failure))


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
