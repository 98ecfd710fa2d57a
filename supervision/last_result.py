"""A cache of one, for slow work that is often asked for twice running and whose inputs cannot be hashed."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class LastResult(Generic[T]):
    """Threads may share one. At worst, two of them do the same work."""

    def __init__(self) -> None:
        self._last: tuple[object, T] | None = None

    def of(self, work: Callable[[], T], *, given: object) -> T:
        """`given` is everything that the work depends on. It is compared for equality."""
        last = self._last
        result = last[1] if last and last[0] == given else work()
        # Equal inputs are replaced too, so that their older copies can be freed.
        self._last = given, result
        return result
