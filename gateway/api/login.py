"""The routes that give and end sessions. They deal in cookies and origins, so they are not in the table."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from attrs import frozen
from quart import Quart, Response, redirect, request
from quart.typing import ResponseReturnValue

from actors.access.doorkeeper import Ticket
from actors.tree import Tree
from gateway.api.caller import caller
from gateway.api.guard import COOKIE, trusts_loopback
from gateway.api.replies import json_reply, language_of, refusal_reply
from gateway.api.routes import json_body
from gateway.operations import access_shapes as shapes
from gateway.operations import wire
from gateway.operations.handlers.access import log_all_out
from gateway.operations.performing import telling_when_busy
from gateway.operations.shapes import Done, Nothing
from storage.wording import Cause, Refusal, Text

# The longest that browsers keep a cookie.
LONGEST_COOKIE_S = 400 * 86_400
_STATUS = {
    "auth_disabled": 400,
    "bearer_requires_ttl": 400,
    "auth_required": 401,
    "wrong_password": 401,
    "invalid_device_key": 401,
    "extension_access_disabled": 403,
    "origin_forbidden": 403,
    "locked": 429,
}
_NEEDS_TTL = Text(
    "给别的网页的登录必须会过期：请设置 server.session_hours。",
    "A login for another origin must expire. Set server.session_hours.",
)
_EXTENSIONS_ONLY = Text(
    "只有这台电脑上的浏览器扩展可以请求配对。", "Only an extension on this computer can ask to pair."
)


@frozen
class LoginRoute:
    method: str
    path: str
    request: type
    response: type
    view: Callable[[Tree, Any], Awaitable[Response]]


def add_login(app: Quart, tree: Tree) -> None:
    for route in ROUTES:
        app.add_url_rule(
            f"/api{route.path}", route.path, partial(_answer, route, tree), methods=[route.method]
        )

    @app.get("/panel")
    async def panel() -> ResponseReturnValue:
        """The side panel's way in. A frame cannot send a header, so the extension's session becomes a cookie."""
        # Not /m, which is the same page but installs the phone app's service worker.
        who, onward = caller(), redirect("/today" if request.args.get("page") == "today" else "/web")
        is_trusted = who.provenance.is_local and trusts_loopback(tree)
        if who.session and who.is_extension and tree.access.has_password and not is_trusted:
            here, token = who.provenance, request.args.get("token", "")
            if here.is_local or here.own_origin.startswith("https:"):
                # Inside another site's frame, browsers send no Lax cookie.
                onward.set_cookie(
                    COOKIE, token, httponly=True, secure=True, samesite="None", partitioned=True
                )
            else:
                # Plain HTTP can set no other kind. Chromium sends it in an extension that has leave for the host.
                onward.set_cookie(COOKIE, token, httponly=True, samesite="Lax")
        return onward


async def _answer(route: LoginRoute, tree: Tree) -> Response:
    body = await json_body() if route.method == "POST" else {}
    payload = request.args.to_dict() | body if isinstance(body, dict) else body
    try:
        with telling_when_busy():
            return await route.view(tree, wire.read(payload, route.request))
    except Refusal as refusal:
        if refusal.code not in _STATUS:
            return refusal_reply(tree, refusal)
        said = refusal.text.say(language_of(tree, request))
        told = {"ok": False, "error": refusal.code, "detail": said, "locked": refusal.code == "locked"}
        return json_reply(told, _STATUS[refusal.code])


async def _status(tree: Tree, _: Nothing) -> Response:
    access, trusts = tree.access, tree.around.settings.value.server.trust_loopback
    who = caller()
    return _reply(
        shapes.AuthStatus(access.has_password, who.is_user, trusts, access.password_is_fixed, who.can_manage)
    )


async def _log_in(tree: Tree, offered: shapes.Password) -> Response:
    here = caller().provenance
    wants_bearer = here.origin not in ("", here.own_origin)
    if wants_bearer and tree.access.has_password and not tree.around.settings.value.server.session_hours:
        raise Refusal(_NEEDS_TTL, code="bearer_requires_ttl")
    ticket = await tree.access.log_in(offered.password, here.visitor)
    if wants_bearer:
        return _as_bearer(ticket)
    lasts_s = int(ticket.until_s - tree.around.world.now()) if ticket.until_s else LONGEST_COOKIE_S
    return _with_cookie(_reply(shapes.LoggedIn()), ticket.token, lasts_s)


async def _log_out(tree: Tree, leaving: shapes.LogOut) -> Response:
    who = caller()
    if leaving.all and not who.is_user:
        raise Refusal(Text("请先登录。", "Log in first."), code="auth_required")
    if leaving.all:
        await log_all_out(tree)
    elif who.session:
        await tree.access.log_out(who.session.id)
    return _with_cookie(_reply(Done()), "", 0)


async def _exchange(tree: Tree, offered: shapes.ExtensionKey) -> Response:
    here = caller().provenance
    if here.origin and not here.from_extension:
        raise Refusal(Text("密钥只给扩展使用。", "A key is for an extension."), code="origin_forbidden")
    return _as_bearer(await tree.access.exchange(offered.key, here.visitor))


async def _knock(tree: Tree, offered: shapes.ExtensionKey) -> Response:
    here = caller().provenance
    if not (here.is_local and here.from_extension and here.origin):
        raise Refusal(_EXTENSIONS_ONLY, Cause.FORBIDDEN, "origin_forbidden")
    knock = tree.access.knock(offered.key, here.visitor)
    return _reply(shapes.Knocked(paired=knock is None, code=knock.code if knock else ""))


def _reply(response: object) -> Response:
    return json_reply(wire.write(response, "en"))


def _as_bearer(ticket: Ticket) -> Response:
    return _reply(shapes.LoggedIn(ticket.token, int(ticket.until_s or 0)))


def _with_cookie(reply: Response, token: str, lasts_s: int) -> Response:
    is_https = caller().provenance.own_origin.startswith("https:")
    reply.set_cookie(COOKIE, token, max_age=lasts_s, httponly=True, samesite="Lax", secure=is_https)
    return reply


ROUTES = (
    LoginRoute("GET", "/auth/status", Nothing, shapes.AuthStatus, _status),
    LoginRoute("POST", "/auth/login", shapes.Password, shapes.LoggedIn, _log_in),
    LoginRoute("POST", "/auth/logout", shapes.LogOut, Done, _log_out),
    LoginRoute("POST", "/auth/extension-token", shapes.ExtensionKey, shapes.LoggedIn, _exchange),
    LoginRoute("POST", "/extension/knock", shapes.ExtensionKey, shapes.Knocked, _knock),
)
