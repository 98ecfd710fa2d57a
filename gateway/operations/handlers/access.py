"""The password, opening up to other devices, and who is let in."""

from urllib.parse import urlsplit

from actors.access.addresses import is_loopback, lan_addresses
from actors.tree import Tree
from gateway.operations import access_shapes as shapes
from gateway.operations.handlers.cards import timestamp
from gateway.operations.handlers.picks import FEED_SECRET
from gateway.operations.handlers.qr_codes import qr_picture
from gateway.operations.shapes import Nothing
from storage.setting_rules import is_origin
from storage.settings import ServerSettings
from storage.wording import Cause, Refusal, Text

EVERY_INTERFACE = "0.0.0.0"

_NEEDS_PASSWORD = Text("请先设置密码，再让其他设备访问。", "Set a password before letting other devices in.")
_HOST_IS_FIXED = Text(
    "这次启动用了 --host，所以要去掉它重新启动才能更改。",
    "This was started with --host. Start it without that to change this.",
)


async def lan_address(tree: Tree, _: Nothing) -> shapes.LanAddress:
    return shapes.LanAddress(next(iter(await reachable_at(tree)), ""))


async def reachable_at(tree: Tree) -> list[str]:
    host = _host(tree)
    if is_loopback(host):
        return []
    return await tree.around.world.blocking(lan_addresses) if host in (EVERY_INTERFACE, "::") else [host]


async def show(tree: Tree, _: Nothing) -> shapes.Network:

    access, listening, server = tree.access, tree.access.listening.value, tree.around.settings.value.server
    port = listening.port if listening else server.port
    urls = [f"http://{f'[{ip}]' if ':' in ip else ip}:{port}/m" for ip in await reachable_at(tree)]
    return shapes.Network(
        has_password=access.has_password,
        env_managed=access.password_is_fixed,
        open=not is_loopback(_host(tree)),
        host_is_fixed=bool(listening and listening.fixed_host),
        problem=listening.problem if listening else None,
        entrances=[shapes.Entrance(url, qr_picture(url)) for url in urls],
        allowed_origins=list(server.allowed_origins),
        sessions=[
            shapes.SessionView(one.id, one.label, timestamp(one.began_s))
            for one in access.sessions
            if not one.key_id
        ],
        keys=[
            shapes.KeyView(key.id, key.name, timestamp(key.made_s), key.is_paired)
            for key in access.credentials.value.keys
        ],
        knocks=[
            shapes.KnockView(knock.key.digest, knock.code, knock.key.name, knock.key.origin)
            for knock in access.knocks.waiting(tree.around.world.now())
        ],
        extensions_online=tree.around.presence.extensions.value,
    )


async def switch_password(tree: Tree, request: shapes.PasswordSwitch) -> shapes.PasswordState:
    if not request.enabled:
        # First, or a failure would leave the next password to open the network again, unasked.
        if not tree.access.password_is_fixed:
            await _close(tree)
        await tree.access.set_password(None)
    elif not tree.access.has_password:
        await tree.access.set_password(request.password)
    elif request.password:
        await tree.access.set_password(request.password)
        await _stop_private_feed(tree)
    return shapes.PasswordState(tree.access.has_password, tree.around.settings.value.server.trust_loopback)


async def switch_network(tree: Tree, request: shapes.NetworkSwitch) -> shapes.Network:
    if (listening := tree.access.listening.value) and listening.fixed_host:
        raise Refusal(_HOST_IS_FIXED, Cause.CONFLICT)
    if not request.open:
        await _close(tree)
    elif not tree.access.has_password:
        raise Refusal(_NEEDS_PASSWORD, Cause.CONFLICT, "password_required")
    elif is_loopback(tree.around.settings.value.server.host):
        await tree.settings.change(("server", "host"), EVERY_INTERFACE)
    return await show(tree, Nothing())


async def switch_origin(tree: Tree, request: shapes.OriginSwitch) -> shapes.Network:
    origin = _origin_of(request.origin)
    others = [one for one in tree.around.settings.value.server.allowed_origins if one != origin]
    await tree.settings.change(
        ("server", "allowed_origins"), [*others, origin] if request.allowed else others
    )
    return await show(tree, Nothing())


async def end_session(tree: Tree, request: shapes.SessionChoice) -> shapes.Network:
    await (tree.access.log_out(request.id) if request.id else log_all_out(tree))
    return await show(tree, Nothing())


async def log_all_out(tree: Tree) -> None:
    await tree.access.log_out(None)
    await _stop_private_feed(tree)


async def pair(tree: Tree, request: shapes.Named) -> shapes.Network:
    await tree.access.pair(request.id)
    return await show(tree, Nothing())


async def add_key(tree: Tree, request: shapes.KeyRequest) -> shapes.NewKey:
    key = await tree.access.add_key(request.name)
    await tree.settings.change(("server", "device_keys"), True)
    return shapes.NewKey(key)


async def revoke_key(tree: Tree, request: shapes.Named) -> shapes.Network:
    await tree.access.revoke(request.id)
    return await show(tree, Nothing())


def _host(tree: Tree) -> str:
    listening = tree.access.listening.value
    wanted = (listening and listening.fixed_host) or tree.around.settings.value.server.host
    return wanted if tree.access.has_password else ServerSettings().host


async def _stop_private_feed(tree: Tree) -> None:
    """Any device that was logged in may have copied its address."""
    if FEED_SECRET in tree.settings.secrets.value:
        await tree.settings.keep_secret(FEED_SECRET, None)


async def _close(tree: Tree) -> None:
    if not is_loopback(tree.around.settings.value.server.host):
        await tree.settings.change(("server", "host"), None)


def _origin_of(pasted: str) -> str:
    try:
        parts = urlsplit(pasted.strip().lower())
        origin = f"{parts.scheme}://{parts.netloc}"
    except ValueError:
        origin = ""
    if not is_origin(origin):
        example = "http://127.0.0.1:3080"
        raise Refusal(
            Text(f"请填写网页的地址，如 {example}。", f"Give the page's address, such as {example}.")
        )
    return origin
