"""The real network: each request takes its route, and a failure to connect is put into words."""

import ssl
from collections.abc import Iterator

import httpx
import trio

from actors.contracts.routes import Routes, UnusableProxy
from storage.wording import Text

# Many servers drop an idle connection after 5 s, just when the next paced search would reuse it.
_LIMITS = httpx.Limits(keepalive_expiry=3)
_MAX_POOLS = 8


class RoutedTransport(httpx.AsyncBaseTransport):
    """Keeps a pool of connections for each proxy, so a change of route lets requests in flight finish."""

    def __init__(self, routes: Routes) -> None:
        self._routes = routes
        self._certificates: ssl.SSLContext | None = None
        self._pools: dict[str | None, httpx.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        proxy = self._routes.proxy_for(request.url)
        pool = await self._pool(proxy)
        if proxy is None:
            return await pool.handle_async_request(request)
        from socksio import SOCKSError

        try:
            return await pool.handle_async_request(request)
        # httpx lets the second through, when what answers is not a SOCKS proxy.
        except (httpx.ConnectError, httpx.ConnectTimeout, SOCKSError) as error:
            raise httpx.ProxyError("no connection through the proxy") from error

    async def aclose(self) -> None:
        while self._pools:
            await self._pools.popitem()[1].aclose()

    async def _pool(self, proxy: str | None) -> httpx.AsyncHTTPTransport:
        # Loading certificates is slow, and most commands never fetch.
        if self._certificates is None:
            self._certificates = await trio.to_thread.run_sync(httpx.create_ssl_context)
        pool = self._pools.pop(proxy, None) or httpx.AsyncHTTPTransport(
            self._certificates, limits=_LIMITS, proxy=proxy
        )
        self._pools[proxy] = pool
        if len(self._pools) > _MAX_POOLS:
            await self._pools.pop(next(iter(self._pools))).aclose()
        return pool


def failed_verification(error: BaseException) -> bool:
    return any(
        isinstance(cause, ssl.SSLCertVerificationError) or "CERTIFICATE_VERIFY_FAILED" in str(cause)
        for cause in _causes(error)
    )


def why_unreachable(error: BaseException) -> Text:
    """The cause and the remedy, as the end of a sentence."""
    if isinstance(error, UnusableProxy):
        return error.text
    if failed_verification(error):
        return Text("证书验证失败", "its certificate failed verification")
    if isinstance(error, httpx.ProxyError):
        return Text(
            "无法通过代理连接，请确认代理软件正在运行，并检查网络设置",
            "the connection through the proxy failed; check that the proxy is running, and the network settings",
        )
    return Text(
        "连接失败，请检查网络和代理设置", "the connection failed; check your network and proxy settings"
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
