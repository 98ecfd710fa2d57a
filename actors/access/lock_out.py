"""Five failed logins from one address in 15 minutes lock it out for 15 minutes."""

import ipaddress

from attrs import define, field

FAILURES = 5
WINDOW_S = 15 * 60.0
# With this many addresses failing at once, new ones wait too, so that changing address gains nothing.
MOST_ADDRESSES = 200


@define
class LockOut:
    _failed_s: dict[str, list[float]] = field(factory=dict)

    def remaining_s(self, address: str, now_s: float) -> float:
        # By distance, so that a clock set back cannot lock anyone out for longer.
        self._failed_s = {who: at for who, at in self._failed_s.items() if abs(now_s - at[-1]) < WINDOW_S}
        failed_s = self._failed_s.get(_holder(address))
        if failed_s is None:
            return WINDOW_S if len(self._failed_s) >= MOST_ADDRESSES else 0.0
        return WINDOW_S - abs(now_s - failed_s[-1]) if len(failed_s) >= FAILURES else 0.0

    def note_failure(self, address: str, now_s: float) -> None:
        recent = [at_s for at_s in self._failed_s.get(_holder(address), ()) if now_s - at_s < WINDOW_S]
        self._failed_s[_holder(address)] = [*recent, now_s]

    def note_success(self, address: str) -> None:
        self._failed_s.pop(_holder(address), None)


def _holder(address: str) -> str:
    """One device can use any IPv6 address in its /64."""
    try:
        mapped = ipaddress.IPv6Address(address).ipv4_mapped
        return str(mapped or ipaddress.IPv6Network(f"{address}/64", strict=False))
    except ValueError:
        return address
