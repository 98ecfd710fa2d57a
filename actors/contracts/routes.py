"""Which way a request leaves this computer: direct, or through which proxy."""

import ipaddress
import re
from collections.abc import Callable, Iterable, Mapping
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx

from storage.settings import NetworkSettings
from storage.wording import Text

# Sources declare their own sites. These are the model hosts and mirrors that are not under .cn.
CHINESE_DOMAINS = (
    "cn",
    "aliyuncs.com",
    "baidubce.com",
    "deepseek.com",
    "hf-mirror.com",
    "minimaxi.com",
    "qq.com",
    "stepfun.com",
    "tencent.com",
    "volces.com",
)
_LOCAL_DOMAINS = ("localhost", "local", "lan", "internal", "home.arpa")
_SCHEMES = {"http": "http", "https": "https", "socks": "socks5", "socks5": "socks5", "socks5h": "socks5"}


class UnusableProxy(httpx.ProxyError):
    """Its sentence names the setting but not the value, which may hold a password."""

    def __init__(self, name: str) -> None:
        self.text = Text(
            "代理设置 {name} 无法使用。请写成 http://主机:端口 或 socks5://主机:端口，"
            '或把 network.route 设为 "direct"',
            "the proxy setting {name} cannot be used. Write it as http://host:port or socks5://host:port, "
            'or set network.route to "direct"',
        ).fill(name=name)
        super().__init__(self.text.en)


class Routes:
    """Everything goes direct until it is told which settings to follow."""

    def __init__(self) -> None:
        self._network: Callable[[], NetworkSettings] = lambda: NetworkSettings("direct")
        self._chinese: tuple[str, ...] = CHINESE_DOMAINS

    def follow(self, network: Callable[[], NetworkSettings], chinese_domains: Iterable[str] = ()) -> None:
        self._network, self._chinese = network, (*CHINESE_DOMAINS, *chinese_domains)

    def proxy_for(self, url: httpx.URL) -> str | None:
        """The proxy's address, or None to go direct. Raises `UnusableProxy`."""
        host, network = url.host.rstrip("."), self._network()
        if is_local(host) or any(_covers(domain, host) for domain in self._chinese):
            return None
        proxies = _proxies(network)
        exceptions = proxies.get("no", "").lower().replace(",", " ").split()
        port = url.port or (443 if url.scheme == "https" else 80)
        kind = next((kind for kind in (url.scheme, "all") if kind in proxies), None)
        if kind is None or any(_covers(exception.removesuffix(f":{port}"), host) for exception in exceptions):
            return None
        if usable := _usable(proxies[kind]):
            return usable
        raise UnusableProxy("network.proxy" if network.route == "custom" else f"{kind.upper()}_PROXY")


def proxy_variables(network: NetworkSettings) -> dict[str, str]:
    """What to add to a child process's environment, so that it takes the same route.

    An empty value cancels an inherited one. A proxy that cannot be used is left out.
    """
    proxies = _proxies(network)
    values = {kind: _usable(proxies.get(kind, "")) for kind in ("http", "https", "all")}
    direct = ("127.0.0.1", "::1", *_LOCAL_DOMAINS, *CHINESE_DOMAINS, proxies.get("no"))
    # With no variable at all, Python falls back on the operating system's proxy.
    values["no"] = ",".join(filter(None, direct)) if any(values.values()) and direct[-1] != "*" else "*"
    return {
        spell(f"{kind}_proxy"): value for kind, value in values.items() for spell in (str.lower, str.upper)
    }


def _proxies(network: NetworkSettings) -> Mapping[str, str]:
    """By the scheme that each serves, with "all" for any and "no" for the exceptions."""
    if network.route == "system":
        # The environment, or else the settings of Windows and macOS.
        found = getproxies()
        # Python takes the SOCKS proxy of Windows for version 4, but today's proxy programs speak 5.
        socks = found.get("socks")
        return {kind: socks if socks and url.startswith("socks4:") else url for kind, url in found.items()}
    return {"all": network.proxy} if network.route == "custom" else {}


def _usable(written: str) -> str:
    """A proxy's address as httpx takes it, or nothing."""
    try:
        parts = urlsplit(written.strip() if "://" in written else f"http://{written.strip()}")
        if parts.scheme not in _SCHEMES or not parts.hostname or parts.port == 0:
            return ""
        return str(httpx.URL(f"{_SCHEMES[parts.scheme]}://{parts.netloc}"))
    except (ValueError, httpx.InvalidURL):
        return ""


def is_local(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        # A proxy would read 127.1 or 0x7f.0x1 as an address.
        numeric = re.fullmatch("[0-9]+|0x[0-9a-f]*", host.rpartition(".")[2])
        return "." not in host or bool(numeric) or any(_covers(domain, host) for domain in _LOCAL_DOMAINS)


def _covers(pattern: str, host: str) -> bool:
    """Whether a host is under a domain, or within a range of addresses."""
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(pattern, strict=False)
    except ValueError:
        return pattern == "*" or f".{host}".endswith(f".{pattern.lstrip('*.')}")
