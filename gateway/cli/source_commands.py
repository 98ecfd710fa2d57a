"""The `sources` commands."""

import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import trio
import typer

from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome
from gateway.operations import table
from storage.secrets import Secret
from storage.wording import Refusal, Text

POLL_EVERY_S = 2.0
_FILE_ENDINGS = (".jsonl", ".ndjson", ".gz")


async def listing(session: Session) -> Outcome:
    result = await session.call(table.SOURCES)
    return Outcome(result, [line for source in result["items"] for line in _described(source)])


async def add(session: Session, url_or_file: str, platform: str) -> Outcome:
    if file := _as_file(url_or_file):
        result = await session.call(table.SUBSCRIBE_FILE, address=str(file), platform=platform)
    else:
        result = await session.call(table.SUBSCRIBE, address=url_or_file, platform=platform)
    added = Text("已添加 {title}（{address}）。", "Added {title} ({address}).")
    known = Text("{title} 之前已经添加过了。", "{title} was added before.")
    return Outcome(result, [(added if result["added"] else known).fill(**result)])


async def remove(session: Session, number: int) -> Outcome:
    return Outcome(await session.call(table.UNSUBSCRIBE, id=number), [Text("已删除。", "Removed.")])


async def switch(session: Session, name: str, on: bool) -> Outcome:
    result = await session.call(table.SWITCH_SOURCE, name=name, enabled=on)
    return Outcome(
        result,
        [Text(f"{name} 已打开。", f"{name} is on.") if on else Text(f"{name} 已关闭。", f"{name} is off.")],
    )


def ask_cookie() -> Secret:
    """From a hidden prompt or a pipe. As an argument it would show in the process list and shell history."""
    return Secret(
        typer.prompt("Cookie", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.read()
    )


async def login(session: Session, name: str, cookie: Secret | None) -> Outcome:
    state = await (
        session.call(table.COOKIE_LOGIN, name=name, cookie=cookie.value) if cookie else _scan(session, name)
    )
    session.terminal.tell(Text("已登录：{account_name}。", "Logged in as {account_name}.").fill(**state))
    synced = await sync(session, name)
    return Outcome({**state, **synced.result}, synced.lines)


async def log_out(session: Session, name: str) -> Outcome:
    result = await session.call(table.LOG_OUT, name=name)
    return Outcome(result, [Text("已退出登录，Cookie 已删除。", "Logged out. The cookie is deleted.")])


async def sync(session: Session, name: str) -> Outcome:
    result = await session.call_with_progress(table.SYNC_ACCOUNT, name=name)
    complete = Text("读到 {imported} 条新记录。", "Read {imported} new records.")
    partial = Text(
        "读到 {imported} 条新记录，其余的下次继续。{problem}",
        "Read {imported} new records; the rest will follow. {problem}",
    )
    return Outcome(result, [(partial if result["problem"] else complete).fill(**result)])


async def _scan(session: Session, name: str) -> Json:
    import segno

    code, drawn = await session.call(table.START_QR_LOGIN, name=name), io.StringIO()
    segno.make_qr(code["url"]).terminal(drawn, compact=True)
    session.terminal.tell(drawn.getvalue())
    session.terminal.tell(
        Text("请用手机 App 扫码，然后在手机上确认。", "Scan this with the phone app, then confirm there.")
    )
    while True:
        await trio.sleep(POLL_EVERY_S)
        state = await session.call(table.POLL_QR_LOGIN, name=name, key=code["key"])
        if state["state"] == "done":
            return state
        if state["state"] == "expired":
            raise Refusal(Text("二维码已过期，请重新运行。", "The QR code expired. Run this again."))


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
    on = Text(
        "{name:<10}开  {available} 条待推荐，今天已请求 {requests_today}/{daily_requests} 次",
        "{name:<10}on   {available} ready; {requests_today} of {daily_requests} requests used today",
    )
    yield (on if source["enabled"] else Text("{name:<10}关  {summary}", "{name:<10}off  {summary}")).fill(
        **source
    )
    if source["account"] and source["account"]["logged_in"]:
        yield Text("    已登录：{name}", "    Logged in as {name}").fill(**source["account"])
    if source["problem"]:
        yield f"    {source['problem']}"
    for added in source["subscriptions"]:
        yield f"    {added['id']}. {added['title']}  {added['address']}"
        if added["problem"]:
            yield f"       {added['problem']}"
