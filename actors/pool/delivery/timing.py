"""When anything is due. Times of day are compared as the wall clock reads, so a change of clocks needs no care."""

from collections.abc import Sequence

from attrs import frozen

from actors.contracts.world import DAY_S, HOUR_S
from storage.deliveries import Kind, Ledger
from storage.local_time import local_day, local_time
from storage.settings import DeliverySettings

DELIGHTS_A_DAY = 2
DELIGHTS_APART_S = 4 * HOUR_S
# A delight that came with the day's picks would be lost among them.
AFTER_PICKS_S = HOUR_S
DELIGHTS_WHILE_AWAY_S = DAY_S
PICKS_WHILE_AWAY_S = 3 * DAY_S
COLLECTIONS_APART_S = 2.5 * DAY_S
# The first finds arrive before the history has been learned, so nothing comes unasked for this long.
SETTLING_S = 2 * HOUR_S


def is_quiet(chosen: DeliverySettings, now_s: float) -> bool:
    start, end, clock = chosen.quiet_from, chosen.quiet_until, _clock(now_s)
    if not (start and end):
        return False
    return start <= clock < end if start <= end else not end <= clock < start


def is_time_for_picks(chosen: DeliverySettings, now_s: float) -> bool:
    return bool(chosen.picks_at) and _clock(now_s) >= chosen.picks_at


def are_current(chosen: DeliverySettings, made_s: float, now_s: float) -> bool:
    """Picks are for the day that they were made on. Those made in a night's quiet hours are for the next too."""
    return local_day(made_s) == local_day(now_s) or (is_quiet(chosen, made_s) and 0 < now_s - made_s < DAY_S)


def until_next_mark_s(chosen: DeliverySettings, now_s: float) -> float:
    """Until the time for picks or the end of quiet hours, if the clocks do not change first."""
    now = local_time(now_s)
    marks = (mark.split(":") for mark in (chosen.picks_at, chosen.quiet_until) if mark)
    today = (
        now.replace(hour=int(hour), minute=int(minute), second=0, microsecond=0) for hour, minute in marks
    )
    return min(((mark - now).total_seconds() % DAY_S or DAY_S for mark in today), default=DAY_S)


@frozen
class Agenda:
    """What may come unasked at one moment."""

    chosen: DeliverySettings
    ledger: Ledger
    visited_s: float
    now_s: float

    @property
    def is_away(self) -> bool:
        return self._away_s > PICKS_WHILE_AWAY_S

    @property
    def wants_picks(self) -> bool:
        began_s, today = self.ledger.began_s, local_day(self.now_s)
        if began_s is None or self.is_away or today in self.ledger.picked_days:
            return False
        began_before = local_day(began_s) != today or not is_time_for_picks(self.chosen, began_s)
        return is_time_for_picks(self.chosen, self.now_s) and (began_before or self._has_settled)

    @property
    def wants_announcement(self) -> bool:
        current = (at_s for at_s in self._made_s(Kind.PICKS) if are_current(self.chosen, at_s, self.now_s))
        days = {local_day(self.now_s), *map(local_day, current)}
        return bool(days & self.ledger.unannounced_days) and not is_quiet(self.chosen, self.now_s)

    @property
    def wants_collection(self) -> bool:
        return not self._has_within(Kind.COLLECTION, COLLECTIONS_APART_S)

    @property
    def wants_delight(self) -> bool:
        today = [at_s for at_s in self._made_s(Kind.DELIGHT) if local_day(at_s) == local_day(self.now_s)]
        return (
            self.chosen.delights
            and self._has_settled
            and self._away_s <= DELIGHTS_WHILE_AWAY_S
            and not is_quiet(self.chosen, self.now_s)
            and len(today) < DELIGHTS_A_DAY
            and not self._has_within(Kind.DELIGHT, DELIGHTS_APART_S)
            and not self._has_within(Kind.PICKS, AFTER_PICKS_S)
        )

    @property
    def _has_settled(self) -> bool:
        return self.ledger.began_s is not None and abs(self.now_s - self.ledger.began_s) >= SETTLING_S

    @property
    def _away_s(self) -> float:
        known = (self.visited_s, self.ledger.browsed_s, self.ledger.began_s or 0.0)
        # A time that was noted under a wrong clock may lie ahead.
        return min(abs(self.now_s - at_s) for at_s in known)

    def _made_s(self, kind: Kind) -> Sequence[float]:
        return self.ledger.made_s[kind]

    def _has_within(self, kind: Kind, seconds: float) -> bool:
        return any(abs(self.now_s - at_s) < seconds for at_s in self._made_s(kind))


def _clock(at_s: float) -> str:
    return f"{local_time(at_s):%H:%M}"
