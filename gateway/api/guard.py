"""Who gets in. Loopback alone does not keep out a web page or another extension, so origins count too."""

import hmac
from typing import Any
from urllib.parse import urlencode

import trio
from attrs import frozen
from quart import Quart, Response, g, request, websocket
from quart.wrappers.base import BaseRequestWebsocket

from actors.tree import Tree
from gateway.api.caller import Caller, Provenance, caller, provenance_of
from gateway.api.replies import json_reply, language_of
from gateway.operations import table
from gateway.operations.operation import Access, Effect
from storage.access import Session
from storage.wording import Text
from supervision.latest import wait_until

COOKIE = "obc_session"
CSRF_HEADER = "X-OBC-Auth"
GOING_AWAY, REVOKED = 1001, 4401
LOCAL_ONLY = Text(
    "这只能在运行 OpenBiliClaw 的那台电脑上操作。",
    "That can be done only on the computer that runs OpenBiliClaw.",
)

# Routes outside the table. Any that is not named here is for the user alone.
_ACCESS = {
    "/api/auth/status": Access.PUBLIC,
    "/api/auth/login": Access.PUBLIC,
    "/api/auth/logout": Access.PUBLIC,
    "/api/auth/extension-token": Access.PUBLIC,
    "/api/extension/knock": Access.PUBLIC,
    "/api/extension/socket": Access.EXTENSION,
    "/backup": Access.OWN_PAGE,
    "/login": Access.PUBLIC,
    "/panel": Access.PUBLIC,
    "/offline": Access.PUBLIC,
    "/worker.js": Access.PUBLIC,
    "/static/<path:filename>": Access.PUBLIC,
    # It has a key of its own.
    "/picks.atom": Access.PUBLIC,
}
# All that an extension may call before it has a session.
_FOR_ANY_EXTENSION = ("/api/ping", "/api/extension/knock", "/api/auth/extension-token")
# A browser cannot put a header on these.
_TOKEN_IN_QUERY = ("/api/image-proxy", "/api/runtime-stream", "/api/extension/socket", "/panel")
_THIS_COMPUTER = (Access.LOCAL, Access.OWN_PAGE)
# What the public routes say only to the user.
_PRIVATE_FIELDS = ("issues", "model_problems", "degraded_reason")
_REFUSALS = {
    "auth_required": Text("请先登录。", "Log in first."),
    "csrf": Text(
        "这个请求不是来自 OpenBiliClaw 自己的页面。", "That did not come from OpenBiliClaw's own page."
    ),
    "local_only": LOCAL_ONLY,
    "host_forbidden": Text(
        "还没有允许其他设备访问。请在那台电脑上打开“设置 → 手机”。",
        "Other devices are not allowed in. Open Settings → Phone on that computer.",
    ),
    "origin_forbidden": Text(
        "这个网页或扩展没有被允许访问。可以在“设置 → 手机”里添加。",
        "That page or extension is not allowed in. It can be added under Settings → Phone.",
    ),
}


class _TurnedAway(Exception):
    """With the code of one of the refusals."""


@frozen
class _Guard:
    tree: Tree
    home_token: str

    def check(self, asked: BaseRequestWebsocket) -> Response | None:
        here = provenance_of(asked, self.tree.around.settings.value.server.trusted_proxies)
        g.caller = Caller(here)
        try:
            if not (here.is_local or self.tree.access.has_password):
                raise _TurnedAway("host_forbidden")
            if asked.method == "OPTIONS":
                return Response("", 204)
            g.caller = self._identify(asked, here)
            self._authorise(asked, g.caller)
        except _TurnedAway as refusal:
            return self._refusal(asked, str(refusal))
        return None

    def _identify(self, asked: BaseRequestWebsocket, here: Provenance) -> Caller:
        access, server = self.tree.access, self.tree.around.settings.value.server
        token = asked.headers.get("Authorization", "").removeprefix("Bearer ")
        if hmac.compare_digest(token.encode(), self.home_token.encode()) and here.from_us:
            return Caller(here, is_user=True, is_owner=True)
        token = token or (asked.args.get("token", "") if asked.path in _TOKEN_IN_QUERY else "")
        is_listed = here.origin in server.allowed_origins
        if token and (session := access.session_for(token)) and self._may_bear(session, here, is_listed):
            by_key = bool(session.key_id)
            return Caller(here, is_user=True, is_by_key=by_key, is_extension=by_key, session=session)
        # A link from anywhere may open a page.
        is_ours = here.from_us or not (here.origin or asked.path.startswith("/api/"))
        session = access.session_for(asked.cookies.get(COOKIE, "")) if COOKIE in asked.cookies else None
        if here.is_local and (is_ours or is_listed) and not access.has_password:
            return Caller(here, is_user=True)
        if here.is_local and is_ours and trusts_loopback(self.tree):
            return Caller(here, is_user=True, session=session)
        if session and not here.from_extension and self._may_come_from(session, here):
            if is_ours and _shows_intent(asked, here):
                return Caller(here, is_user=True, is_by_key=bool(session.key_id), session=session)
            if not (is_ours and _access_to(asked) is Access.PUBLIC):
                raise _TurnedAway("csrf")
        if here.from_extension and (token or asked.path in _FOR_ANY_EXTENSION):
            return Caller(here)
        if not (is_ours or is_listed):
            raise _TurnedAway("origin_forbidden")
        return Caller(here)

    def _may_bear(self, session: Session, here: Provenance, is_listed: bool) -> bool:
        if key := next((key for key in self.tree.access.keys if key.id == session.key_id), None):
            return here.origin in ("", key.origin) and self._may_come_from(session, here)
        return here.origin in ("", here.own_origin) or is_listed or here.from_extension

    def _may_come_from(self, session: Session, here: Provenance) -> bool:
        return here.is_local or not any(k.id == session.key_id and k.is_paired for k in self.tree.access.keys)

    def _authorise(self, asked: BaseRequestWebsocket, who: Caller) -> None:
        needed = _access_to(asked)
        if not may_call(who, needed):
            needs_login = not who.is_user and (needed not in _THIS_COMPUTER or who.provenance.is_local)
            raise _TurnedAway("auth_required" if needs_login else "local_only")

    def _refusal(self, asked: BaseRequestWebsocket, code: str) -> Response:
        if code == "auth_required" and not asked.path.startswith("/api/"):
            return Response(
                "", 303, {"Location": f"/login?{urlencode({'next': asked.full_path.rstrip('?')})}"}
            )
        said = _REFUSALS[code].say(language_of(self.tree, asked))
        return json_reply(
            {"ok": False, "error": code, "detail": said}, 401 if code == "auth_required" else 403
        )


def add_guard(app: Quart, tree: Tree, home_token: str) -> None:
    guard = _Guard(tree, home_token)

    @app.before_request
    async def guard_request() -> Response | None:
        return guard.check(request)

    @app.before_websocket
    async def guard_websocket() -> Response | None:
        return guard.check(websocket)


def may_call(who: Caller, needed: Access) -> bool:
    return {
        Access.PUBLIC: True,
        Access.USER: who.is_user,
        Access.EXTENSION: who.is_extension or who.is_owner,
        Access.LOCAL: who.can_manage,
        Access.OWN_PAGE: who.can_manage and who.provenance.from_us,
        Access.OWNER: who.is_owner,
    }[needed]


def trusts_loopback(tree: Tree) -> bool:
    """Settings that cannot be read may have said not to."""
    return tree.around.settings.value.server.trust_loopback and not tree.settings.is_degraded


def as_told_to_caller(answer: dict[str, Any]) -> dict[str, Any]:
    who = caller()
    if answer.get("status") == "warning" and not (who.provenance.from_us or who.provenance.from_extension):
        # The DSH plugin takes any other word to mean that the daemon is away. The problems are still listed.
        answer = answer | {"status": "ok"}
    if who.is_user:
        return answer
    return answer | {name: type(answer[name])() for name in _PRIVATE_FIELDS if name in answer}


async def until_closing(tree: Tree, stopping: trio.Event) -> int:
    """Wait until the WebSocket in hand must close, and give the code to close it with."""
    who, access, settings = caller(), tree.access, tree.around.settings
    terms = access.has_password, settings.value.server

    def has_lapsed() -> bool:
        if who.session:
            return who.session not in access.sessions
        return not who.is_owner and terms != (access.has_password, settings.value.server)

    async def watch() -> None:
        while not has_lapsed():
            # A session also ends by the clock, which publishes nothing.
            with trio.move_on_after(60):
                await wait_until(has_lapsed, access.credentials, settings)
        nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(watch)
        await stopping.wait()
        nursery.cancel_scope.cancel()
    return REVOKED if has_lapsed() and who.session else GOING_AWAY


def _access_to(asked: BaseRequestWebsocket) -> Access:
    if operation := table.OPERATIONS.get(asked.endpoint or ""):
        return operation.access
    return _ACCESS.get(asked.url_rule.rule if asked.url_rule else "", Access.USER)


def _shows_intent(asked: BaseRequestWebsocket, here: Provenance) -> bool:
    """A browser attaches the cookie by itself, so whatever changes something must show more."""
    if asked.scope["type"] == "websocket":
        return here.origin == here.own_origin
    if asked.method not in ("GET", "HEAD"):
        return CSRF_HEADER in asked.headers and here.origin == here.own_origin
    operation = table.OPERATIONS.get(asked.endpoint or "")
    is_guarded = operation and (operation.effect is not Effect.READS or operation is table.TURN)
    return CSRF_HEADER in asked.headers or not is_guarded
