"""Where a request really comes from, and what it has shown to get in."""

import ipaddress
import re
from collections.abc import Sequence

from attrs import frozen
from quart import g
from quart.wrappers.base import BaseRequestWebsocket

from actors.access.addresses import is_loopback
from actors.access.doorkeeper import Visitor
from storage.access import Session

_HOST = re.compile(r"(?:\[(?P<six>[0-9a-f:]+)\]|(?P<name>[a-z0-9.]+))(?::[0-9]+)?")
_EXTENSION = re.compile(r"(chrome|moz)-extension://[a-z0-9-]{32,36}")
_FORWARDING = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")
# The first that its User-Agent contains names a device.
_SYSTEMS = ("iPhone", "iPad", "HarmonyOS", "Android", "Windows", "Mac", "Linux")
_BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrome": "Chrome", "Safari": "Safari", "Dart": "App"}


@frozen
class Provenance:
    address: str
    # The origin that it was sent to, and the one that it says it was sent from, if any.
    own_origin: str
    origin: str
    # Straight from this computer, to one of this computer's own names.
    is_local: bool
    # A browser sent it for something other than our own page, or the user's own typing.
    from_elsewhere: bool
    from_extension: bool
    device: str

    @property
    def from_us(self) -> bool:
        return self.origin in ("", self.own_origin) and not self.from_elsewhere

    @property
    def visitor(self) -> Visitor:
        return Visitor(self.address, self.device, self.origin, self.is_local)


@frozen
class Caller:
    provenance: Provenance
    is_user: bool = False
    # It holds the home's token.
    is_owner: bool = False
    # Its session came from an extension's key. Only one that bears it is the extension; a cookie is its panel.
    is_by_key: bool = False
    is_extension: bool = False
    session: Session | None = None

    @property
    def can_manage(self) -> bool:
        return self.is_owner or (self.is_user and self.provenance.is_local and not self.is_by_key)


def caller() -> Caller:
    """Of the request in hand, as the guard found."""
    found: Caller = g.caller
    return found


def provenance_of(asked: BaseRequestWebsocket, proxies: Sequence[str]) -> Provenance:
    headers, (peer, _) = asked.headers, asked.scope.get("client") or ("", 0)
    address, host, scheme = peer, headers.get("Host", ""), "http"
    if _is_among(peer, proxies):
        # Each proxy appends whom it heard from. Anything further left is the caller's own claim.
        hops = [hop.strip() for line in headers.getlist("X-Forwarded-For") for hop in line.split(",")]
        address = next((hop for hop in reversed(hops) if not _is_among(hop, proxies)), peer)[:45]
        host = headers.get("X-Forwarded-Host", host)
        scheme = "https" if headers.get("X-Forwarded-Proto") == "https" else "http"
    named = _HOST.fullmatch(host.lower())
    # A foreign Host is a page that has pointed its own name at this machine.
    to_loopback = bool(named and is_loopback(named["six"] or named["name"]))
    is_local = to_loopback and is_loopback(peer) and not any(name in headers for name in _FORWARDING)
    site, mode = headers.get("Sec-Fetch-Site"), headers.get("Sec-Fetch-Mode")
    origin, device = headers.get("Origin", "").lower(), _device(headers.get("User-Agent", ""))
    # Images send no Origin, and neither does an extension's GET, whose site is "none".
    from_extension = bool(_EXTENSION.fullmatch(origin)) or (
        not origin and site == "none" and mode != "navigate"
    )
    from_elsewhere = from_extension or site in ("cross-site", "same-site")
    own_origin = f"{scheme}://{host.lower()}"
    return Provenance(address, own_origin, origin, is_local, from_elsewhere, from_extension, device)


def _is_among(address: str, networks: Sequence[str]) -> bool:
    try:
        return any(ipaddress.ip_address(address) in ipaddress.ip_network(one) for one in networks)
    except ValueError:
        return False


def _device(agent: str) -> str:
    system = next((name for name in _SYSTEMS if name in agent), "")
    browser = next((name for mark, name in _BROWSERS.items() if mark in agent), "")
    return f"{system} {browser}".strip() or "?"
