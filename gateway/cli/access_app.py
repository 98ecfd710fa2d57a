"""The commands and flags for who may come in."""

from typing import Annotated

import typer

from gateway.cli.declaring import AsJson, group, help_text

access = group(
    "让手机和其他设备访问：密码、登录和密钥。",
    "Let phones and other devices in: password, sessions and keys.",
)


@access.command(
    help=help_text("谁能进来，以及手机要打开的地址。", "Who can get in, and the address for a phone.")
)
def show(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import access_commands, session

    session.run(context.obj, as_json, access_commands.show)


@access.command(
    help=help_text(
        "设置或更改密码（提示输入，或从标准输入读取）。",
        "Set or change the password, from a prompt or stdin.",
    )
)
def password(
    context: typer.Context,
    remove: Annotated[
        bool,
        typer.Option(
            "--remove", help=help_text("取消密码，并关闭网络访问。", "Remove it, and close the network.")
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import access_commands, session

    session.run(context.obj, as_json, access_commands.set_password, None if remove else access_commands.ask())


@access.command(
    "open", help=help_text("让同一网络里的设备凭密码访问。", "Let devices on your network in, by password.")
)
def open_network(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import access_commands, session

    session.run(context.obj, as_json, access_commands.switch_network, True)


@access.command("close", help=help_text("只让这台电脑访问。", "Let only this computer in."))
def close_network(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import access_commands, session

    session.run(context.obj, as_json, access_commands.switch_network, False)


@access.command(help=help_text("让所有设备退出登录。", "Log every device out."))
def logout(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import access_commands, session

    session.run(context.obj, as_json, access_commands.log_all_out)


@access.command(
    "add-key",
    help=help_text(
        "为另一台电脑上的扩展生成设备密钥。", "Make a device key for the extension on another computer."
    ),
)
def add_key(context: typer.Context, name: str, as_json: AsJson = False) -> None:
    from gateway.cli import access_commands, session

    session.run(context.obj, as_json, access_commands.add_key, name)


@access.command("revoke-key", help=help_text("按编号撤销密钥。", "Revoke a key, by its id."))
def revoke_key(context: typer.Context, key_id: str, as_json: AsJson = False) -> None:
    from gateway.cli import access_commands, session

    session.run(context.obj, as_json, access_commands.revoke_key, key_id)
