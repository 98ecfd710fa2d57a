"""What every response tells the browser: a strict content policy, and who may read or frame it."""

from quart import Quart, Response, request

from actors.tree import Tree
from gateway.api.guard import CSRF_HEADER

_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors {framers}"
)
_ALWAYS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_FOR_LISTED_ORIGINS = {
    "Access-Control-Allow-Methods": "GET, POST, PUT",
    "Access-Control-Allow-Headers": f"Authorization, Content-Type, {CSRF_HEADER}",
    "Access-Control-Expose-Headers": "Retry-After",
    "Access-Control-Max-Age": "600",
}


def add_headers(app: Quart, tree: Tree) -> None:
    @app.after_request
    async def settle(response: Response) -> Response:
        framers = " ".join(sorted({key.origin for key in tree.access.keys if key.origin})) or "'none'"
        for name, value in {"Content-Security-Policy": _POLICY.format(framers=framers), **_ALWAYS}.items():
            response.headers.setdefault(name, value)
        response.vary.add("Origin")
        origin = request.headers.get("Origin", "")
        if origin.lower() in tree.around.settings.value.server.allowed_origins:
            response.headers.update({"Access-Control-Allow-Origin": origin, **_FOR_LISTED_ORIGINS})
        # An unread request body stalls the next request on a kept-alive connection.
        if response.status_code >= 400:
            response.headers["Connection"] = "close"
        else:
            async for _ in request.body:
                pass
        return response
