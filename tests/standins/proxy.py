"""A proxy on loopback that speaks HTTP and SOCKS5, and leads only to other stand-ins there."""

from base64 import b64encode
from contextlib import asynccontextmanager, suppress
from functools import partial
from urllib.parse import urlsplit

import trio


class StandInProxy:
    """`ports` gives the loopback port behind each host name. Any other host is a bad gateway."""

    def __init__(self, ports, *, login=None):
        self.ports, self.login = ports, login
        # The host of each connection that it was asked for.
        self.asked = []

    async def __call__(self, client):
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            opening = await client.receive_some()
            await (self._socks(client) if opening.startswith(b"\x05") else self._http(client, opening))

    async def _http(self, client, head):
        while b"\r\n\r\n" not in head:
            head += await client.receive_some()
        method, target, _ = head.split(b" ", 2)
        if self.login and b64encode(self.login.encode()) not in head:
            return await client.send_all(_status(407))
        url = urlsplit(b"//" + target if method == b"CONNECT" else target)
        if not (server := await self._connect(url.hostname.decode())):
            return await client.send_all(_status(502))
        if method == b"CONNECT":
            await client.send_all(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            # One request to a connection, since the next may be for another host.
            head = head.replace(target, url.path, 1).replace(b"\r\n", b"\r\nConnection: close\r\n", 1)
            await server.send_all(head)
        return await _join(client, server)

    async def _socks(self, client):
        await client.send_all(b"\x05\x00")
        request = await client.receive_some()
        assert request[3] == 3, "the name was not left for the proxy to look up"
        server = await self._connect(request[5:-2].decode())
        await client.send_all(bytes([5, 0 if server else 4, 0, 1]) + bytes(6))
        if server:
            await _join(client, server)

    async def _connect(self, host):
        self.asked.append(host)
        return await trio.open_tcp_stream("127.0.0.1", self.ports[host]) if host in self.ports else None


@asynccontextmanager
async def listening(handler):
    """Serve connections on loopback, and yield the host and port."""
    async with trio.open_nursery() as nursery:
        (listener,) = await nursery.start(partial(trio.serve_tcp, handler, 0, host="127.0.0.1"))
        yield f"127.0.0.1:{listener.socket.getsockname()[1]}"
        nursery.cancel_scope.cancel()


def behind_tls(context, port):
    """A handler that puts a certificate before the stand-in on this port."""

    async def handler(client):
        with suppress(trio.BrokenResourceError):
            secured = trio.SSLStream(client, context, server_side=True, https_compatible=True)
            await secured.do_handshake()
            await _join(secured, await trio.open_tcp_stream("127.0.0.1", port))

    return handler


def _status(code):
    return f"HTTP/1.1 {code} No\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode()


async def _join(client, server):
    async def pump(source, sink):
        with suppress(trio.BrokenResourceError):
            async for data in source:
                await sink.send_all(data)
        nursery.cancel_scope.cancel()

    async with server, trio.open_nursery() as nursery:
        nursery.start_soon(pump, client, server)
        nursery.start_soon(pump, server, client)
