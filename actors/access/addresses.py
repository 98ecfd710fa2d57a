"""This computer's addresses: which are its own alone, and which a phone on the same network could use."""

import ipaddress
import re

# By preference. Proxy programs give their tunnel 198.18.0.1, which no phone can reach.
_HOME_NETWORKS = [
    ipaddress.ip_network(one) for one in ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12", "100.64.0.0/10")
]
_VIRTUAL = re.compile(r"docker|^br-|veth|virbr|vmnet|vbox|virtual|vmware|wsl|tun|tap", re.IGNORECASE)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def lan_addresses() -> list[str]:
    import ifaddr

    adapters = ifaddr.get_adapters()
    return likeliest_first([(a.nice_name, ip.ip) for a in adapters for ip in a.ips if isinstance(ip.ip, str)])


def likeliest_first(by_adapter: list[tuple[str, str]]) -> list[str]:
    ranked = (
        (bool(_VIRTUAL.search(adapter)), rank, address)
        for adapter, address in by_adapter
        for rank, network in enumerate(_HOME_NETWORKS)
        if ipaddress.ip_address(address) in network
    )
    return [address for *_, address in sorted(ranked)]
