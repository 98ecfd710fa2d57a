"""Loopback alone does not keep out a web page, so every request must also come from our own origin."""

import ipaddress
import re

from quart import Quart, Response, request, websocket
from quart.wrappers import BaseRequestWebsocket

from gateway.api.replies import json_reply

_HOST = re.compile(r"(?:\[(?P<six>[0-9a-f:]+)\]|(?P<name>[a-z0-9.]+))(?::[0-9]+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def add_guard(app: Quart) -> None:
    @app.before_request
    async def guard_request() -> Response | None:
        return _refusal(request)

    @app.before_websocket
    async def guard_websocket() -> Response | None:
        return _refusal(websocket)

    @app.after_request
    async def settle(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        # An unread request body stalls the next request on a kept-alive connection.
        if response.status_code >= 400:
            response.headers["Connection"] = "close"
        else:
            await request.get_data()
        return response


def _refusal(asked: BaseRequestWebsocket) -> Response | None:
    host = asked.headers.get("Host", "").lower()
    named = _HOST.fullmatch(host)
    # A foreign Host is a page that has pointed its own name at this machine.
    if not named or not is_loopback(named["six"] or named["name"]):
        return json_reply({"error": "host_forbidden"}, 403)
    # Images and links send no Origin. A link may open a page, but nothing foreign may call the API.
    from_elsewhere = asked.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    own_origin = f"http://{host}"
    if asked.headers.get("Origin", own_origin).lower() != own_origin or (
        from_elsewhere and asked.path.startswith("/api/")
    ):
        return json_reply({"error": "origin_forbidden"}, 403)
    return None
