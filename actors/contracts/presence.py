"""Whether anyone is there. The gateway reports it, and background work that costs money looks first."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from storage.wording import Language
from supervision.latest import Latest

# How long someone counts as there after they last did anything.
LINGERS_S = 3_600.0
_NOTED_EVERY_S = 30.0


class Presence:
    def __init__(self) -> None:
        # Open pages and other clients that hold a stream.
        self.clients = Latest(0)
        # How many of those are extensions.
        self.extensions = Latest(0)
        self.active_s = Latest(-math.inf)
        # The language of the page that was opened last.
        self.language = Latest[Language | None](None)

    @contextmanager
    def attending(self) -> Iterator[None]:
        self.clients.publish(self.clients.value + 1)
        try:
            yield
        finally:
            self.clients.publish(self.clients.value - 1)

    def note_activity(self, now_s: float) -> None:
        if abs(now_s - self.active_s.value) >= _NOTED_EVERY_S:
            self.active_s.publish(now_s)

    def note_language(self, language: Language) -> None:
        self.language.publish_if_changed(language)

    def stays_for_s(self, now_s: float) -> float:
        """How much longer someone counts as there. A page that was left open does not keep them."""
        since_s = now_s - self.active_s.value
        return LINGERS_S - since_s if 0 <= since_s < LINGERS_S else 0.0
