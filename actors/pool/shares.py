"""How the pool's target is divided between sources."""

from collections.abc import Collection, Mapping

# How much of the pool may have nothing in the user's history behind it.
UNEXPLAINED_SHARE = 0.1


def allot(total: int, shares: Mapping[str, int], caps: Mapping[str, int]) -> dict[str, int]:
    """Divide in proportion to the shares. What a capped source cannot use is lent to the others."""
    allotted = {}
    remaining_shares = sum(shares.values())
    # Tightest cap first, so that everything lent is known before the borrowers are served.
    for name in sorted(shares, key=lambda name: (caps.get(name, total) / shares[name], name)):
        allotted[name] = min(total * shares[name] // remaining_shares, caps.get(name, total))
        total -= allotted[name]
        remaining_shares -= shares[name]
    return allotted


def demand(
    target: int, shares: Mapping[str, int], held: Mapping[str, int], resting: Collection[str]
) -> dict[str, int]:
    """How many more each source should bring. A resting one lends its share, and may always claim it back."""

    def wanted(source: str) -> int:
        caps = {name: held.get(name, 0) for name in resting if name != source}
        return max(0, allot(target, shares, caps)[source] - held.get(source, 0))

    return {source: wanted(source) for source in shares}


def surplus(target: int, shares: Mapping[str, int], held: Mapping[str, int]) -> dict[str, int]:
    """How many each source must give up for the pool to be back at its target."""
    caps = {name: held.get(name, 0) for name in shares}
    if sum(caps.values()) <= target:
        return {}
    return {name: caps[name] - kept for name, kept in allot(target, shares, caps).items()}
