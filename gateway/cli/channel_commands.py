"""The `channels` commands."""

from collections.abc import Iterator

import trio

from gateway.cli import channel_login
from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome, harmless
from gateway.operations import table
from gateway.operations.config_shapes import MASK
from storage.secrets import Secret
from storage.wording import Cause, Refusal, Text

CONNECTING_S = 5.0
LOOK_EVERY_S = 0.25

_HOW_TO_CONNECT = {"wechat": "wechat", "qq": "qq ws://127.0.0.1:3001"}
_NOT_SET_UP = Text(
    "{label}（{name}）：还没有连接。运行：openbiliclaw channels {how}",
    "{label} ({name}): Not connected yet. Run: openbiliclaw channels {how}",
)
_STANDING = Text("{label}（{name}）：{sentence}", "{label} ({name}): {sentence}")
_OWNER = Text("  已和 {owner} 配对。", "  Paired with {owner}.")
_NO_OWNER = Text(
    "  还没有配对。获取配对码：openbiliclaw channels code {name}",
    "  Not paired yet. For a one-time code: openbiliclaw channels code {name}",
)
_CODE = Text(
    "  配对码：{code}\n  请在 {minutes} 分钟内私聊发给机器人。别给别人看：谁发了它，机器人就听谁的。",
    "  One-time code: {code}\n  Send it to the bot in a private chat within {minutes} min. "
    "Keep it to yourself: the bot listens to whoever sends it.",
)
_UNHEARD = {
    "no_daemon": Text(
        "  请先运行 openbiliclaw 启动它，否则收不到配对码。",
        "  Start OpenBiliClaw first, by running `openbiliclaw`, or the code will not be heard.",
    ),
    "off": Text(
        "  请先运行 openbiliclaw channels enable {name}，否则收不到配对码。",
        "  Run `openbiliclaw channels enable {name}` first, or the code will not be heard.",
    ),
}
_UNDELIVERED = Text("  还有 {count} 条消息没有发出。{why}", "  Messages still to go: {count}. {why}")
_QUIET = Text("免打扰时段里不会推送。", "Nothing is pushed during quiet hours.")
_PAIR_FIRST = Text(
    "{label}还没有配对。请先运行 openbiliclaw channels code {name}。",
    "{label} is not paired yet. Run `openbiliclaw channels code {name}` first.",
)
_HALF_A_SERVICE = Text(
    "请同时给出地址和模型，如 --model whisper-1。",
    "Give both an address and a model, such as --model whisper-1.",
)


async def listing(session: Session) -> Outcome:
    result = await session.call(table.CHANNELS)
    lines = [line for app in result["items"] for line in _described(app)]
    return Outcome(result, [*lines, _speech_line(result)])


async def connect_wechat(session: Session) -> Outcome:
    await channel_login.log_in(session)
    session.terminal.tell(Text("微信已登录。", "Logged in to WeChat."))
    return await _ready_to_pair(session, "wechat")


async def connect_qq(session: Session, address: str, is_reverse: bool, token: Secret) -> Outcome:
    """With no token, one that was saved for the same address stays."""
    mode = "reverse" if is_reverse else "forward"
    await session.call(table.SET_UP_QQ, mode=mode, base_url=address, api_key=token.value or MASK)
    return await _ready_to_pair(session, "qq")


async def offer_code(session: Session, name: str, keep_fresh: bool = False) -> Outcome:
    request = {"name": name, "language": session.terminal.language, "keep_fresh": keep_fresh}
    return _about(await session.call(table.OFFER_CODE, **request), name)


async def push(session: Session, name: str, kind: str, on: bool) -> Outcome:
    app = _named(await session.call(table.CHANNELS), name)
    if on and not app["owner"]:
        raise Refusal(_PAIR_FIRST.fill(label=app["label"], name=name), Cause.CONFLICT)
    await session.call(table.PERMIT, outlet=name, action=kind, allowed=on)
    result = await session.call(table.CHANNELS)
    return Outcome(result, [*_described(_named(result, name)), *([_QUIET] if on else [])])


async def speech(session: Session, address: str, model: str, key: Secret | None) -> Outcome:
    """What is not given stays as it is."""
    result = await session.call(table.CHANNELS)
    if address or model:
        before = result["speech"]
        service = {"base_url": address or before["base_url"], "model": model or before["model"]}
        if not all(service.values()):
            raise Refusal(_HALF_A_SERVICE)
        result = await session.call(table.SET_UP_SPEECH, api_key=(key and key.value) or MASK, **service)
    return Outcome(result, [_speech_line(result)])


async def stop_speech(session: Session) -> Outcome:
    result = await session.call(table.SET_UP_SPEECH)
    return Outcome(result, [_speech_line(result)])


async def switch(session: Session, name: str, on: bool) -> Outcome:
    await session.call(table.SWITCH_CHANNEL, name=name, enabled=on)
    return _about(await _once_tried(session, name), name)


async def disconnect(session: Session, name: str) -> Outcome:
    gone = Text(
        "已断开。登录信息和配对已删除，聊过的内容还在。",
        "Disconnected. Its login and pairing are deleted, and the conversation stays.",
    )
    return Outcome(await session.call(table.DISCONNECT_CHANNEL, name=name), [gone])


async def _ready_to_pair(session: Session, name: str) -> Outcome:
    result = await _once_tried(session, name)
    app = _named(result, name)
    if app["state"] == "needs_user":
        return Outcome(result, failure=app["sentence"])
    return _about(result, name) if app["owner"] else await offer_code(session, name, keep_fresh=True)


async def _once_tried(session: Session, name: str) -> Json:
    """A daemon is given a moment to connect, so that a wrong address or token is told at once."""
    deadline = trio.current_time() + CONNECTING_S
    while True:
        result = await session.call(table.CHANNELS)
        if _named(result, name)["state"] != "connecting" or trio.current_time() >= deadline:
            return result
        await trio.sleep(LOOK_EVERY_S)


def _named(result: Json, name: str) -> Json:
    apps: list[Json] = result["items"]
    return next(app for app in apps if app["name"] == name)


def _about(result: Json, name: str) -> Outcome:
    return Outcome(result, list(_described(_named(result, name))))


def _described(app: Json) -> Iterator[str | Text]:
    is_unset = not (app["is_set_up"] or app["enabled"])
    yield (_NOT_SET_UP if is_unset else _STANDING).fill(**app, how=_HOW_TO_CONNECT[app["name"]])
    if app["owner"]:
        yield _OWNER.fill(owner=harmless(app["owner"]))
        for one in app["pushes"]:
            yield f"  [{'x' if one['allowed'] else ' '}] {one['action']:<9} {one['label']}"
    if app["undelivered"]:
        yield _UNDELIVERED.fill(count=app["undelivered"], why=harmless(app["problem"] or ""))
    if app["code"]:
        yield _CODE.fill(code=app["code"], minutes=max(1, round(app["code_lasts_s"] / 60)))
        if unheard := _UNHEARD.get(app["state"]):
            yield unheard.fill(name=app["name"])
    elif app["is_set_up"] and not app["owner"]:
        yield _NO_OWNER.fill(name=app["name"])


def _speech_line(result: Json) -> Text:
    service = result["speech"]
    if not service["base_url"]:
        return Text("语音转写：没有设置。", "Speech to text: not set up.")
    return Text("语音转写：{base_url} {model}", "Speech to text: {base_url} {model}").fill(**service)
