"""Where the service may be: in the user's own network, or anywhere over https once they have allowed that."""

import ipaddress

import httpx
import trio

from actors.contracts.routes import is_local
from actors.contracts.world import World
from actors.contracts.writing import Declined
from storage.wording import Text

LOOKUP_S = 10.0
# Narrower than "not global", which has link-local addresses and those that proxy apps make up.
_OWN_NETWORKS = ("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1/128", "fc00::/7")

_INVALID = Text("社交服务的地址无效。", "The social service's address is not valid.")
_REMOTE = Text(
    "{host} 不在本机或内网。要使用它，需要 https 地址，并打开 allow_remote。",
    "{host} is not on this computer or your own network. That needs an https address, and allow_remote.",
)
_NOT_FOUND = Text("找不到 {host} 的地址。", "The address of {host} could not be looked up.")


def checked(address: str, *, allow_remote: bool) -> httpx.URL:
    """As much as can be told without looking a name up."""
    try:
        url = httpx.URL(address)
        host = url.host
    except (httpx.InvalidURL, UnicodeError):
        raise Declined(_INVALID) from None
    if not host or url.userinfo or not (url.port is None or 0 < url.port < 2**16):
        raise Declined(_INVALID)
    # Any other name could be sent through a proxy, whatever it stands for here.
    if not (_may_be_anywhere(url, allow_remote) or _is_own(host, otherwise=is_local(host))):
        raise Declined(_REMOTE.fill(host=host))
    return url


async def check_reach(world: World, address: str, *, allow_remote: bool) -> None:
    url = checked(address, allow_remote=allow_remote)
    if _may_be_anywhere(url, allow_remote) or _is_own(url.host):
        return
    try:
        with trio.fail_after(LOOKUP_S):
            found = await world.resolve(url.host)
    except (OSError, UnicodeError, trio.TooSlowError):
        raise Declined(_NOT_FOUND.fill(host=url.host)) from None
    if not all(map(_is_own, found)):
        raise Declined(_REMOTE.fill(host=url.host))


def is_under(address: str, origin: str) -> bool:
    """The scheme counts too, so that https cannot be swapped for http."""
    try:
        one, other = httpx.URL(address), httpx.URL(origin)
        return (one.scheme, one.host, one.port) == (other.scheme, other.host, other.port)
    except (httpx.InvalidURL, UnicodeError):
        return False


def _may_be_anywhere(url: httpx.URL, allow_remote: bool) -> bool:
    return allow_remote and url.scheme == "https"


def _is_own(host: str, *, otherwise: bool = False) -> bool:
    """`otherwise` is the answer for a name."""
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        return otherwise
    return any(ip in ipaddress.ip_network(network) for network in _OWN_NETWORKS)
