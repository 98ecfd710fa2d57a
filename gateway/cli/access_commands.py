"""The `access` commands."""

import sys

import typer

from gateway.cli.declaring import help_text
from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome, qr_drawing
from gateway.operations import table
from storage.secrets import Secret
from storage.wording import Text


def ask() -> Secret:
    if not sys.stdin.isatty():
        return Secret(sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n"))
    asking, again = (
        help_text("新密码（不显示）", "New password (not shown)"),
        help_text("再输一次", "Once more"),
    )
    return Secret(typer.prompt(asking, hide_input=True, confirmation_prompt=again, err=True))


async def show(session: Session) -> Outcome:
    return _described(await session.call(table.NETWORK))


async def set_password(session: Session, password: Secret | None) -> Outcome:
    if password is None:
        removed = Text(
            "已取消密码。现在只有这台电脑能访问。", "The password is gone. Only this computer can get in."
        )
        return Outcome(await session.call(table.SWITCH_PASSWORD, enabled=False), [removed])
    # The operation takes an empty one to mean "as it is".
    result = await session.call(table.SWITCH_PASSWORD, enabled=True, password=password.value or " ")
    return Outcome(
        result,
        [Text("密码已设置，所有设备都要重新登录。", "The password is set. Every device must log in again.")],
    )


async def switch_network(session: Session, is_open: bool) -> Outcome:
    return _described(await session.call(table.SWITCH_NETWORK, open=is_open))


async def log_all_out(session: Session) -> Outcome:
    return Outcome(
        await session.call(table.END_SESSION), [Text("所有设备都已退出。", "Every device is logged out.")]
    )


async def add_key(session: Session, name: str) -> Outcome:
    result = await session.call(table.ADD_KEY, name=name)
    session.terminal.tell(
        Text(
            "把它粘贴到扩展的选项页。它只显示这一次。",
            "Paste this into the extension's options. It is shown only once.",
        )
    )
    return Outcome(result, [result["key"]])


async def revoke_key(session: Session, key_id: str) -> Outcome:
    return Outcome(await session.call(table.REVOKE_KEY, id=key_id), [Text("已撤销。", "Revoked.")])


def _described(network: Json) -> Outcome:
    lines: list[str | Text] = [
        Text("其他设备可以凭密码访问。", "Other devices can get in, with the password.")
        if network["open"]
        else Text("只有这台电脑能访问。", "Only this computer can get in.")
    ]
    lines += [entrance["url"] for entrance in network["entrances"]]
    if network["entrances"] and sys.stdout.isatty():
        lines.append(qr_drawing(network["entrances"][0]["url"]))
    lines += [Text("已登录：{label}", "Logged in: {label}").fill(**one) for one in network["sessions"]]
    lines += [Text("扩展 {id}：{name}", "Extension {id}: {name}").fill(**key) for key in network["keys"]]
    return Outcome(network, lines, network["problem"])
