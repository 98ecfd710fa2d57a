"""Whether anyone is there. The gateway reports it, and background work that costs money looks first."""

from collections.abc import Iterator
from contextlib import contextmanager

from supervision.latest import Latest


class Presence:
    def __init__(self) -> None:
        # Open pages and other clients that hold a stream.
        self.clients = Latest(0)

    @contextmanager
    def attending(self) -> Iterator[None]:
        self.clients.publish(self.clients.value + 1)
        try:
            yield
        finally:
            self.clients.publish(self.clients.value - 1)
