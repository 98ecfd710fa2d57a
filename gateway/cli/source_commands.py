"""The `sources` commands."""

import os
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import trio
import typer

from gateway.cli import phrases
from gateway.cli.session import Session, in_session
from gateway.cli.terminal import Json, Outcome, Terminal, qr_drawing
from gateway.operations import table
from storage.home import Home
from storage.secrets import Secret
from storage.wording import Refusal, Text

POLL_EVERY_S = 2.0
_FILE_ENDINGS = (".jsonl", ".ndjson", ".gz")
_HEADINGS = {
    "nothing": Text("打开就能用：", "Ready to use:"),
    "extension": Text("需要浏览器扩展：", "Need the browser extension:"),
    "address": Text("用 sources add 添加：", "Added with `sources add`:"),
}


async def listing(session: Session) -> Outcome:
    result = await session.call(table.SOURCES)
    lines: list[str | Text] = []
    for needs, sources in groupby(result["items"], lambda source: source["needs"]):
        lines += [_HEADINGS[needs], *(line for source in sources for line in _described(source))]
    return Outcome(result, lines)


async def add(session: Session, url_or_file: str, platform: str) -> Outcome:
    if file := _as_file(url_or_file):
        result = await session.call(table.SUBSCRIBE_FILE, address=str(file), platform=platform)
    else:
        result = await session.call(table.SUBSCRIBE, address=url_or_file, platform=platform)
    added = Text("已添加 {title}（{address}）。", "Added {title} ({address}).")
    known = Text("{title} 之前已经添加过了。", "{title} was added before.")
    return Outcome(result, [(added if result["added"] else known).fill(**result)])


async def remove(session: Session, number: int) -> Outcome:
    return Outcome(await session.call(table.UNSUBSCRIBE, id=number), [phrases.REMOVED])


async def switch(session: Session, name: str, on: bool) -> Outcome:
    result = await session.call(table.SWITCH_SOURCE, name=name, enabled=on)
    return Outcome(
        result,
        [Text(f"{name} 已打开。", f"{name} is on.") if on else Text(f"{name} 已关闭。", f"{name} is off.")],
    )


async def enable(session: Session, name: str, use_program: bool | None) -> Outcome:
    if use_program is not None:
        await session.call(table.SWITCH_PROGRAM, name=name, enabled=use_program)
    return await switch(session, name, on=True)


def login(chosen_home: Path | None, name: str, *, would_paste: bool, as_json: bool) -> None:
    """In two sessions, so that the home is not held while a person looks for what to paste."""

    async def look(session: Session) -> Outcome:
        return Outcome(await session.call(table.ACCOUNT, name=name))

    terminal = Terminal(Home.locate(chosen_home), as_json)
    with terminal.reporting_failure():
        account = in_session(terminal, look).result
        scans = account["has_qr_code"] and not would_paste
        pasted = None if scans else _ask_for(account["login_with"])
        outcome = in_session(terminal, lambda session: _connect(session, name, pasted))
    terminal.finish(outcome)


async def log_out(session: Session, name: str) -> Outcome:
    result = await session.call(table.LOG_OUT, name=name)
    return Outcome(result, [Text("已断开，登录信息已删除。", "Logged out. The stored login is deleted.")])


async def sync(session: Session, name: str) -> Outcome:
    result = await session.call_with_progress(table.SYNC_ACCOUNT, name=name)
    return Outcome(result, [result["sentence"]])


def _ask_for(what: str | None) -> Secret:
    """From a hidden prompt or a pipe. As an argument it would show in the process list and shell history."""
    if what is None:
        return Secret("")
    return Secret(typer.prompt(what, hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.read())


async def _connect(session: Session, name: str, pasted: Secret | None) -> Outcome:
    if pasted is None:
        state = await _scan(session, name)
    else:
        state = await session.call(table.COOKIE_LOGIN, name=name, cookie=pasted.value)
    session.terminal.tell(Text("已登录：{account_name}。", "Logged in as {account_name}.").fill(**state))
    try:
        synced = await sync(session, name)
    except Refusal as refusal:
        # The login stands, and the account is read once it can be.
        return Outcome(state, [refusal.text])
    return Outcome({**state, **synced.result}, synced.lines)


async def _scan(session: Session, name: str) -> Json:
    code = await session.call(table.START_QR_LOGIN, name=name)
    session.terminal.tell(qr_drawing(code["url"]))
    session.terminal.tell(
        Text("请用手机 App 扫码，然后在手机上确认。", "Scan this with the phone app, then confirm there.")
    )
    while True:
        await trio.sleep(POLL_EVERY_S)
        state = await session.call(table.POLL_QR_LOGIN, name=name, key=code["key"])
        if state["state"] == "done":
            return state
        if state["state"] == "expired":
            raise Refusal(phrases.QR_EXPIRED)


def _as_file(url_or_file: str) -> Path | None:
    if "://" in url_or_file:
        return None
    # These two, unlike pathlib's, do not raise on text that could never be a path.
    path = Path(os.path.expanduser(url_or_file))  # noqa: PTH111
    exists = os.path.exists(path)  # noqa: PTH110
    # A missing file is reported as one, not looked up as a site.
    meant = exists or path.is_absolute() or url_or_file.startswith(".") or path.suffix in _FILE_ENDINGS
    return path.absolute() if meant else None


def _described(source: Json) -> Iterator[str | Text]:
    health, account = source["health"], source["account"]
    on = Text(
        "  {name:<13}{state}：{available} 条待推荐，今天已请求 {requests_today}/{daily_requests} 次",
        "  {name:<13}{state}: {available} ready, {requests_today} of {daily_requests} requests used today",
    )
    off = Text("  {name:<13}{state}：{summary}", "  {name:<13}{state}: {summary}")
    yield (on if source["enabled"] else off).fill(**source, state=health["label"])
    if not health["is_fine"]:
        yield f"    {health['sentence']}"
    if account and account["logged_in"]:
        yield Text("    已登录：{name}", "    Logged in as {name}").fill(**account)
    if account and account["last_sync"]:
        yield f"    {account['last_sync']['sentence']}"
    for added in source["subscriptions"]:
        yield f"    {added['id']}. {added['title']}  {added['address']}"
        if added["problem"]:
            yield f"       {added['problem']}"
