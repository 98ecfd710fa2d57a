"""One bounded request. An address that came from content never reaches the user's own network."""

import ipaddress
import re
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

import httpx
import trio
from attrs import field, frozen

from actors.contracts.connecting import why_unreachable
from actors.contracts.routes import is_local
from actors.contracts.source import Fetched, Trouble
from actors.contracts.world import World
from storage.wording import Cause, Refusal, Text

TIMEOUT_S = 20.0
MAX_BYTES = 15 * 1024 * 1024
REDIRECTS = (301, 302, 303, 307, 308)
MAX_REDIRECTS = 5
PROXIED_LOOKUP_S = 3.0
# Proxy apps that are common in China answer every DNS query from this range.
_PROXY_RANGE = ipaddress.ip_network("198.18.0.0/15")
# An IPv6-only network reaches IPv4 through this, with the address in the last four bytes.
_NAT64_RANGE = ipaddress.ip_network("64:ff9b::/96")
_PRIVATE_HEADERS = ("authorization", "cookie")
_CREDENTIALS = re.compile(
    r"(?<=//)[^/?#]+(?=@)|(?<=[?&])([\w-]*(?:key|code|token|secret|pass|auth|sig)[\w-]*=)[^&#]*", re.I
)

Origin: TypeAlias = tuple[str, int | None]


class Unreachable(Trouble):
    """No answer came from the address."""


class NoConnection(Unreachable):
    """No connection was made, so the last request certainly did not arrive."""


@frozen
class Form:
    fields: Mapping[str, str] = field(repr=False)
    # By field: a file's name, its bytes and its media type.
    files: Mapping[str, tuple[str, bytes, str]] | None = field(default=None, repr=False)


async def fetch(
    world: World,
    url: str,
    headers: Mapping[str, str],
    *,
    trusted: Callable[[Origin], bool],
    redirects: bool,
    max_bytes: int = MAX_BYTES,
    body: object = None,
    method: str = "",
    timeout_s: float = TIMEOUT_S,
) -> Fetched:
    """Any status is returned. Only `trusted` origins may be private addresses, at every hop.

    A `body` is POSTed as JSON, unless it is a `Form`. `method` is for any other than GET and POST.
    """
    failure, site = Unreachable, redacted(url).partition("?")[0]
    try:
        target = httpx.URL(url)
        statuses: list[int] = []
        with trio.fail_after(timeout_s):
            while len(statuses) <= MAX_REDIRECTS:
                is_trusted = trusted(origin(str(target)))
                fetched = await _get(world, target, headers, is_trusted, max_bytes, body, method)
                if not (redirects and fetched.status in REDIRECTS):
                    moved = bool(statuses) and set(statuses) <= {301, 308}
                    return Fetched(fetched.url, fetched.status, fetched.headers, fetched.body, moved)
                statuses.append(fetched.status)
                target, stays = _redirected(target, fetched.headers.get("location", ""))
                headers = {
                    n: value for n, value in headers.items() if stays or n.lower() not in _PRIVATE_HEADERS
                }
        why = Text("重定向次数过多", "too many redirects")
    except trio.TooSlowError:
        why = Text("连接超时，请检查网络和代理设置", "it timed out; check your network and proxy settings")
        site = target.netloc.decode()
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, ValueError):
        why = Text("网址无效", "the address is not valid")
    except httpx.DecodingError:
        why = Text("返回的内容无法解压", "what it sent could not be decompressed")
    except (httpx.HTTPError, OSError) as error:
        why = why_unreachable(error)
        failure = NoConnection if isinstance(error, httpx.ConnectError | httpx.ProxyError) else Unreachable
        site = target.netloc.decode()
    raise failure(Text("无法访问 {site}：{why}。", "Could not reach {site}: {why}.").fill(site=site, why=why))


def origin(url: str) -> Origin:
    try:
        parsed = httpx.URL(url)
        return parsed.host, parsed.port
    except (httpx.InvalidURL, UnicodeError):
        return "", None


def redacted(url: str) -> str:
    """An address as it may be shown or logged: feeds often carry a key or a password."""
    return _CREDENTIALS.sub(lambda found: f"{found[1] or ''}****", url)


def _redirected(url: httpx.URL, location: str) -> tuple[httpx.URL, bool]:
    """Where to go, and whether a password or cookie follows: only within its site, and with no loss of encryption."""
    target = url.join(location)
    stays = origin(str(target)) == origin(str(url)) and target.scheme in (url.scheme, "https")
    if stays and url.userinfo and not target.userinfo:
        target = target.copy_with(userinfo=url.userinfo)
    return target, stays


async def _get(
    world: World,
    url: httpx.URL,
    headers: Mapping[str, str],
    trusted: bool,
    limit: int,
    posted: object,
    method: str,
) -> Fetched:
    if url.scheme not in ("http", "https") or not url.host:
        raise httpx.UnsupportedProtocol(url.scheme)
    if "%" in url.host and ":" not in url.host:
        raise httpx.InvalidURL("no such name")
    if url.port is not None and not 0 < url.port < 2**16:
        raise httpx.InvalidURL("no such port")

    if not trusted and not await _looks_public(world, url):
        raise _private(url)
    request = httpx.Request(
        method or ("GET" if posted is None else "POST"),
        url,
        json=None if isinstance(posted, Form) else posted,
        data=posted.fields if isinstance(posted, Form) else None,
        files=posted.files if isinstance(posted, Form) else None,
        headers={"Accept-Encoding": "gzip, deflate", **headers},
        extensions={} if trusted else {"trace": _peer_check(url)},
    )
    if url.userinfo:
        request = next(httpx.BasicAuth(url.username, url.password).auth_flow(request))
    response = await world.transport.handle_async_request(request)
    body = bytearray()
    try:
        # Compressed twice, or in these ways, one small chunk could fill memory before the limit is checked.
        if re.search(",|br|zstd", response.headers.get("content-encoding", ""), re.IGNORECASE):
            raise httpx.DecodingError("compressed in a way that was not asked for")
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > limit:
                size = limit // 2**20
                raise Refusal(
                    Text(f"{url.host} 返回的内容超过 {size} MB。", f"{url.host} sent more than {size} MB."),
                    Cause.TOO_LARGE,
                )
    finally:
        await response.aclose()
    return Fetched(str(url), response.status_code, response.headers, bytes(body))


async def _looks_public(world: World, url: httpx.URL) -> bool:
    # A proxy app may answer for a local name too, and has an address of its own in its range.
    return all(map(_is_public, await _addresses(world, url))) and not is_local(url.host.rstrip("."))


async def _addresses(world: World, url: httpx.URL) -> list[str]:
    if world.routes.proxy_for(url) is None:
        return await world.resolve(url.host)
    # Only the proxy may be able to look up a blocked site. Local names and addresses never go through it.
    with trio.move_on_after(PROXIED_LOOKUP_S), suppress(OSError):
        return await world.resolve(url.host)
    return []


def _peer_check(url: httpx.URL) -> Callable[[str, dict[str, Any]], Awaitable[None]]:
    """A name may resolve differently the second time, so look at where we really landed."""
    is_direct = True

    async def trace(step: str, info: dict[str, Any]) -> None:
        nonlocal is_direct
        if step.endswith(".connect_tcp.started"):
            # Any other host is the user's proxy, which is usually on loopback.
            is_direct = info["host"] == url.raw_host.decode()
        elif step.endswith(".connect_tcp.complete") and is_direct:
            stream = info["return_value"]
            if not _is_public(stream.get_extra_info("server_addr")[0]):
                await stream.aclose()
                raise _private(url)

    return trace


def _is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64_RANGE else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    # Python counts all three as global.
    is_special = ip.is_multicast or ip.is_reserved or getattr(ip, "is_site_local", False)
    return (ip.is_global and not is_special) or ip in _PROXY_RANGE


def _private(url: httpx.URL) -> Refusal:
    return Refusal(
        Text(
            f"{url.host} 是内网地址，已拒绝访问。", f"{url.host} is a private address, so it was not fetched."
        ),
        Cause.FORBIDDEN,
    )
