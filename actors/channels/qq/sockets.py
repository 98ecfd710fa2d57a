"""The two ways to get a WebSocket to a bridge: dial it, or wait for it to dial us."""

import errno
import hmac
import math
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TypeAlias, cast
from urllib.parse import parse_qs, quote, urlsplit

import h11
import trio
import trio_websocket as ws
from attrs import field, frozen
from wsproto.utilities import ProtocolError

from actors.channels.protocol import MOST_MEDIA_BYTES, NeedsUser
from actors.channels.qq import problems
from actors.contracts.connecting import failed_verification
from actors.contracts.world import World
from storage.settings import QqSettings
from storage.wording import Cause, Refusal, Text

Attend: TypeAlias = Callable[[ws.WebSocketConnection], Awaitable[None]]

# A larger frame ends the connection, so this leaves room for a picture of three times the limit.
MOST_FRAME_BYTES = 4 * MOST_MEDIA_BYTES
MOST_HANDSHAKES = 16
HANDSHAKE_S = 10.0
# Long enough for a rightful bridge to dial again, so that a stranger cannot keep it out.
PATIENCE_S = 35.0
# What trio-websocket lets through when a peer breaks the protocol.
_BREACHES = (ws.ConnectionClosed, ws.HandshakeError, ProtocolError, h11.ProtocolError, UnicodeError)


@frozen
class _Address:
    host: str
    port: int
    is_secure: bool
    # It may hold a token.
    resource: str = field(repr=False)

    @property
    def place(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


async def connect(world: World, settings: QqSettings, attend: Attend) -> None:
    """Hands each connection to `attend`, until that or the connecting raises a `Refusal`."""
    address = _address(settings.base_url)
    if settings.mode == "forward":
        await _dial(world, address, settings.api_key, attend)
    else:
        await _Door(settings.api_key, attend).keep(world, address)


def _address(url: str) -> _Address:
    with suppress(ValueError):
        parts = urlsplit(url)
        host, is_secure = (parts.hostname or "").encode("idna").decode(), parts.scheme == "wss"
        if parts.scheme in ("ws", "wss") and re.fullmatch(r"[\w.:-]+", host) and parts.port != 0:
            resource = quote((parts.path or "/") + (parts.query and f"?{parts.query}"), "/?=&%+:@,;")
            return _Address(host, parts.port or (443 if is_secure else 80), is_secure, resource)
    raise NeedsUser(problems.BAD_ADDRESS)


@asynccontextmanager
async def _reading(stream: trio.abc.Stream) -> AsyncIterator[trio.Nursery]:
    """A nursery for the socket's reader. Leaving it hangs up, without waiting for the peer to agree."""
    try:
        async with trio.open_nursery() as nursery:
            yield nursery
            nursery.cancel_scope.cancel()
    finally:
        await trio.aclose_forcefully(stream)


async def _dial(world: World, address: _Address, token: str, attend: Attend) -> None:
    try:
        with trio.fail_after(HANDSHAKE_S):
            stream = await world.dial(address.host, address.port, address.is_secure)
    except (OSError, trio.TooSlowError) as error:
        why = problems.BAD_CERTIFICATE if failed_verification(error) else problems.UNREACHABLE
        raise Refusal(why.fill(place=address.place), Cause.UNAVAILABLE) from None
    ending = Refusal(problems.NOT_A_BRIDGE.fill(place=address.place), Cause.UPSTREAM)
    try:
        async with _reading(stream) as nursery:
            nursery.cancel_scope.relative_deadline = HANDSHAKE_S
            socket = await ws.wrap_client_stream(
                nursery,
                cast(trio.SocketStream, stream),
                address.place,
                address.resource,
                extra_headers=[(b"Authorization", f"Bearer {token}".encode())] if token else [],
                max_message_size=MOST_FRAME_BYTES,
            )
            nursery.cancel_scope.deadline = math.inf
            ending = Refusal(problems.DROPPED, Cause.UNAVAILABLE)
            await attend(socket)
    except* _BREACHES as breaches:
        if any(getattr(breach, "status_code", 0) in (401, 403) for breach in breaches.exceptions):
            ending = NeedsUser(problems.WRONG_TOKEN, Cause.FORBIDDEN)
    raise ending


class _Door:
    """Reverse mode. Whoever lacks the token can neither end a bridge's connection nor delay it."""

    def __init__(self, token: str, attend: Attend) -> None:
        self._token = token.encode()
        self._attend = attend
        self._handshakes: list[trio.CancelScope] = []
        self._bridges = 0
        self._patience = trio.CancelScope()
        self._complaint = problems.DROPPED

    async def keep(self, world: World, address: _Address) -> None:
        if not self._token:
            raise NeedsUser(problems.NEEDS_TOKEN)
        if address.is_secure:
            raise NeedsUser(problems.NO_TLS)
        try:
            listeners = await world.listen(address.host, address.port)
        except OSError as error:
            why = problems.PORT_TAKEN if error.errno == errno.EADDRINUSE else problems.CANNOT_LISTEN
            raise Refusal(why.fill(place=address.place), Cause.CONFLICT) from None
        with self._patience:
            await trio.serve_listeners(self._answer, list(listeners))
        raise Refusal(self._complaint, Cause.UNAVAILABLE)

    async def _answer(self, stream: trio.abc.Stream) -> None:
        is_bridge = False
        try:
            async with _reading(stream) as nursery:
                if socket := await self._handshake(nursery, stream):
                    is_bridge = True
                    self._bridges += 1
                    self._patience.deadline = math.inf
                    await self._attend(socket)
        except* _BREACHES:
            pass
        if is_bridge:
            self._bridges -= 1
            if not self._bridges:
                raise Refusal(problems.DROPPED, Cause.UNAVAILABLE)

    async def _handshake(
        self, nursery: trio.Nursery, stream: trio.abc.Stream
    ) -> ws.WebSocketConnection | None:
        with trio.move_on_after(HANDSHAKE_S) as waiting:
            self._handshakes.append(waiting)
            for stalled in self._handshakes[:-MOST_HANDSHAKES]:
                stalled.cancel()
            try:
                request = await ws.wrap_server_stream(nursery, stream, max_message_size=MOST_FRAME_BYTES)
                return await self._admit(request)
            finally:
                self._handshakes.remove(waiting)
        return None

    async def _admit(self, request: ws.WebSocketRequest) -> ws.WebSocketConnection | None:
        headers = dict(request.headers)
        # go-cqhttp writes "Token" where the standard has "Bearer".
        in_header = headers.get(b"authorization", b"").partition(b" ")[2]
        in_query = parse_qs(request.path.partition("?")[2]).get("access_token", [""])[0]
        if not hmac.compare_digest(in_header or in_query.encode(), self._token):
            # A web page can knock here too, but cannot set this header.
            if b"x-self-id" in headers:
                self._complain(problems.WRONG_TOKEN)
            await request.reject(403 if in_header or in_query else 401)
        elif headers.get(b"x-client-role", b"universal").lower() != b"universal":
            self._complain(problems.NOT_UNIVERSAL)
            await request.reject(400)
        else:
            return await request.accept()
        return None

    def _complain(self, why: Text) -> None:
        if not self._bridges:
            self._complaint = why
            self._patience.deadline = min(self._patience.deadline, trio.current_time() + PATIENCE_S)
