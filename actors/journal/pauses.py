"""When learning was paused, so that what happened then is also turned away when it arrives later."""

from attrs import frozen

from storage.records import Event

NOTE = "pauses"
KEPT = 1000


@frozen
class Pauses:
    ended: tuple[tuple[float, float], ...] = ()
    # Set during a pause.
    since_s: float | None = None

    def following(self, learning: bool, now_s: float) -> "Pauses":
        if self.since_s is None:
            return self if learning else Pauses(self.ended, now_s)
        return Pauses((*self.ended, (self.since_s, now_s))[-KEPT:]) if learning else self

    def cover(self, event: Event) -> bool:
        if self.since_s is not None:
            return True
        at_s = event.at_s
        if at_s is None or not self.ended or at_s >= self.ended[-1][1]:
            return False
        return any(since_s <= at_s < until_s for since_s, until_s in self.ended)
