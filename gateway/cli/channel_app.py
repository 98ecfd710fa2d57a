"""The commands and flags for chat apps."""

from typing import Annotated, Literal

import typer

from gateway.cli.declaring import AsJson, group, help_text
from storage.wording import Text

channels = group("在微信和 QQ 里聊。", "Talk in WeChat and QQ.")

Name = Annotated[Literal["wechat", "qq"], typer.Argument()]


@channels.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_channels(context, as_json)


@channels.command("list", help=help_text("列出聊天软件及其状态。", "List chat apps and how they stand."))
def list_channels(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import channel_commands, session

    session.run(context.obj, as_json, channel_commands.listing)


@channels.command(help=help_text("扫码登录微信。", "Log in to WeChat with a QR code."))
def wechat(context: typer.Context, as_json: AsJson = False) -> None:
    from gateway.cli import channel_commands, session

    session.run(context.obj, as_json, channel_commands.connect_wechat)


@channels.command(
    help=help_text(
        "通过 NapCat 等 OneBot 桥连接 QQ，地址如 ws://127.0.0.1:3001。令牌会另外询问。",
        "Connect QQ through a OneBot bridge such as NapCat, at an address like ws://127.0.0.1:3001. "
        "Its token is asked for.",
    )
)
def qq(
    context: typer.Context,
    address: str,
    reverse: Annotated[
        bool,
        typer.Option("--reverse", help=help_text("在这个地址等它连过来。", "Listen there for the bridge.")),
    ] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import channel_commands, model_commands, session

    token = model_commands.ask_key(Text("访问令牌", "Access token"))
    session.run(context.obj, as_json, channel_commands.connect_qq, address, reverse, token)


@channels.command(
    help=help_text(
        "生成配对码。谁发了它，机器人就听谁的。", "Make a one-time code. Whoever sends it is the owner."
    )
)
def code(context: typer.Context, name: Name, as_json: AsJson = False) -> None:
    from gateway.cli import channel_commands, session

    session.run(context.obj, as_json, channel_commands.offer_code, name)


@channels.command(help=help_text("打开或关闭一种推送。", "Turn one kind of push on or off."))
def push(
    context: typer.Context,
    name: Name,
    kind: Literal["picks", "delights", "reports"],
    setting: Literal["on", "off"],
    as_json: AsJson = False,
) -> None:
    from gateway.cli import channel_commands, session

    session.run(context.obj, as_json, channel_commands.push, name, kind, setting == "on")


@channels.command(
    help=help_text(
        "查看或设置语音转写服务（兼容 OpenAI 的 /audio/transcriptions）。密钥会另外询问。",
        "See or set the speech service (OpenAI's /audio/transcriptions). Its key is asked for.",
    )
)
def speech(
    context: typer.Context,
    address: Annotated[str, typer.Argument()] = "",
    model: Annotated[str, typer.Option(help=help_text("如 whisper-1。", "Such as whisper-1."))] = "",
    off: Annotated[bool, typer.Option("--off", help=help_text("不再使用。", "Stop using it."))] = False,
    as_json: AsJson = False,
) -> None:
    from gateway.cli import channel_commands, model_commands, session

    if off and (address or model):
        raise typer.BadParameter(help_text("--off 不能带地址或模型。", "--off takes no address or model."))
    if off:
        session.run(context.obj, as_json, channel_commands.stop_speech)
    else:
        key = model_commands.ask_key() if address else None
        session.run(context.obj, as_json, channel_commands.speech, address, model, key)


@channels.command(help=help_text("打开一个聊天软件。", "Turn a chat app on."))
def enable(context: typer.Context, name: Name, as_json: AsJson = False) -> None:
    from gateway.cli import channel_commands, session

    session.run(context.obj, as_json, channel_commands.switch, name, True)


@channels.command(help=help_text("关闭它，保留登录和配对。", "Turn it off, keeping its login and owner."))
def disable(context: typer.Context, name: Name, as_json: AsJson = False) -> None:
    from gateway.cli import channel_commands, session

    session.run(context.obj, as_json, channel_commands.switch, name, False)


@channels.command(
    help=help_text("删除登录信息、配对和还没发出的消息。", "Delete its login, its owner and unsent messages.")
)
def disconnect(context: typer.Context, name: Name, as_json: AsJson = False) -> None:
    from gateway.cli import channel_commands, session

    session.run(context.obj, as_json, channel_commands.disconnect, name)
