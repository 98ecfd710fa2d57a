"""Setting up chat apps, and how each of them stands."""

from collections.abc import Mapping
from functools import partial

from attrs import asdict

from actors.channels.admission import CODE_LASTS_S
from actors.channels.line import State
from actors.channels.wiring import App
from actors.tree import Tree
from gateway.operations import channel_shapes as shapes
from gateway.operations.config_shapes import MASK
from gateway.operations.handlers.qr_codes import qr_picture
from gateway.operations.shapes import Nothing
from gateway.operations.source_shapes import QrLogin
from storage import outbox
from storage.outbox import Purpose
from storage.wording import Cause, Refusal, Text
from supervision.supervisor import State as ActorState

_SENTENCES = {
    "off": Text("没有打开。", "Off."),
    "no_daemon": Text("OpenBiliClaw 启动后就会连接。", "It will connect once OpenBiliClaw is running."),
    "connecting": Text("正在连接…", "Connecting…"),
    "connected": Text("已连接。", "Connected."),
    "retrying": Text("{why}会自动重连。", "{why} It will try again."),
    "needs_user": Text("{why}", "{why}"),
    "broken": Text(
        "它反复出错，几分钟后会再试。", "It kept failing, and will be tried again in a few minutes."
    ),
}
_NOT_SET_UP = Text("请先连接{app}。", "Connect {app} first.")
_NO_ADDRESS = Text(
    "请填写 OneBot 桥的地址，如 ws://127.0.0.1:3001。",
    "Give the OneBot bridge's address, such as ws://127.0.0.1:3001.",
)
_NO_TOKEN = Text(
    "反向连接需要一个访问令牌，否则任何程序都能冒充你的 QQ。",
    "Reverse mode needs an access token, or any program could pass for your QQ.",
)


async def show(tree: Tree, _: Nothing) -> shapes.Channels:
    chosen = tree.around.settings.value.channels
    qq, speech = chosen.qq, chosen.speech
    return shapes.Channels(
        [await _view(tree, app) for app in tree.channels.apps.values()],
        shapes.QqBridge(qq.mode, qq.base_url, qq.api_key and MASK),
        shapes.SpeechService(speech.base_url, speech.model, speech.api_key and MASK),
    )


async def switch(tree: Tree, request: shapes.Switch) -> shapes.Channels:
    if request.enabled:
        _check_set_up(tree, request.name)
    return await _save(tree, request.name, {"enabled": request.enabled})


async def set_up_qq(tree: Tree, request: shapes.QqBridge) -> shapes.Channels:
    before, address = tree.around.settings.value.channels.qq, request.base_url.strip()
    if not address:
        raise Refusal(_NO_ADDRESS)
    # A token is kept only for the address that it was typed for.
    kept = before.api_key if address == before.base_url else ""
    if request.mode == "reverse" and not (kept if request.api_key == MASK else request.api_key.strip()):
        raise Refusal(_NO_TOKEN)
    return await _save(tree, "qq", {**asdict(request), "base_url": address, "enabled": True})


async def set_up_speech(tree: Tree, request: shapes.SpeechService) -> shapes.Channels:
    return await _save(tree, "speech", {key: value.strip() for key, value in asdict(request).items()})


async def start_wechat_login(tree: Tree, _: Nothing) -> QrLogin:
    code = await tree.channels.wechat.login.start()
    return QrLogin(code.ticket, code.url, qr_picture(code.url))


async def poll_wechat_login(tree: Tree, request: shapes.LoginPoll) -> shapes.LoginState:
    state = await tree.channels.wechat.login.poll(request.key, request.verify_code.strip())
    if state == "done":
        await tree.settings.change(("channels", "wechat", "enabled"), True)
    return shapes.LoginState(state.value)


async def offer_code(tree: Tree, request: shapes.CodeRequest) -> shapes.Channels:
    _check_set_up(tree, request.name)
    language = tree.around.settings.value.language_or(request.language)
    await tree.channels.apps[request.name].line.offer_code(language, keep_fresh=request.keep_fresh)
    return await show(tree, Nothing())


async def disconnect(tree: Tree, request: shapes.Named) -> shapes.Channels:
    """The login, the owner and what has not been delivered all go. The conversation stays."""
    cleared = {"base_url": "", "api_key": ""} if request.name == "qq" else {}
    await _save(tree, request.name, {"enabled": False, **cleared})
    if request.name == "wechat":
        await tree.channels.wechat.login.log_out()
    await tree.channels.apps[request.name].line.unbind()
    return await show(tree, Nothing())


async def _save(tree: Tree, section: str, values: Mapping[str, object]) -> shapes.Channels:
    await tree.settings.save({("channels", section, key): one for key, one in values.items() if one != MASK})
    return await show(tree, Nothing())


def _is_set_up(tree: Tree, name: str) -> bool:
    if name == "wechat":
        return tree.channels.wechat.login.is_logged_in
    return bool(tree.around.settings.value.channels.qq.base_url)


def _check_set_up(tree: Tree, name: str) -> None:
    if not _is_set_up(tree, name):
        raise Refusal(_NOT_SET_UP.fill(app=tree.channels.apps[name].line.label), Cause.CONFLICT)


def _state(tree: Tree, app: App) -> str:
    if app.line.channel.configuration is None:
        return "off"
    if not tree.around.scheduled:
        return "no_daemon"
    if any(actor.state is ActorState.STOPPED for actor in app.supervisor.statistics()):
        return "broken"
    # The line may not yet have seen that it was turned on.
    return "connecting" if (state := app.line.reach.value.state) is State.OFF else state.value


async def _view(tree: Tree, app: App) -> shapes.App:
    line, now_s = app.line, tree.around.world.now()
    allowed = await tree.library.ledger.allowed(line.name)
    waiting = await tree.around.database.read(partial(outbox.undelivered, channel=line.name))
    standing, state = line.standing.value, _state(tree, app)
    code = standing.code_at(now_s)
    return shapes.App(
        name=line.name,
        label=line.label,
        enabled=state != "off",
        is_set_up=_is_set_up(tree, line.name),
        state=state,
        sentence=_SENTENCES[state].fill(why=line.reach.value.why or ""),
        owner=standing.owner.name if standing.owner else "",
        code=code,
        code_lasts_s=int(standing.code_made_s + CODE_LASTS_S - now_s) if code else 0,
        pushes=[
            shapes.Push(one, label, one in allowed)
            for one, label in line.actions.items()
            if one != Purpose.REPLY
        ],
        undelivered=len(waiting),
        problem=app.postman.problem if waiting else None,
    )
