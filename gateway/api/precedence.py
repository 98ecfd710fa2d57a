"""What a request waits for, and what waits for a request."""

import trio
from hypercorn.typing import ASGIReceiveCallable, ASGISendCallable, Scope
from quart import Quart, request

from gateway.operations import table
from supervision.right_of_way import right_of_way


def add_precedence(app: Quart) -> None:
    """Learning, imports and discovery pause while a request is answered."""
    answer = app.asgi_app

    async def answer_first(scope: Scope, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        if scope["type"] != "http":
            return await answer(scope, receive, send)
        with right_of_way():
            return await answer(scope, receive, send)

    app.asgi_app = answer_first  # type: ignore[method-assign]


def hold_until(app: Quart, ready: trio.Event) -> None:
    """The server starts before the core. A ping is answered at once, and everything else waits its turn."""

    @app.before_request
    async def hold_request() -> None:
        if not ready.is_set() and request.endpoint != table.PING.name:
            await ready.wait()

    app.before_websocket(ready.wait)
