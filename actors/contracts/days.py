"""The day on which something happened, by this computer's clock."""

from datetime import UTC, datetime

from actors.contracts.world import DAY_S


def day_of(at_s: float) -> str:
    # Windows has no local time for the first day of 1970.
    return datetime.fromtimestamp(max(at_s, DAY_S), UTC).astimezone().date().isoformat()
