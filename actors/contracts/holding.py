"""For an owner of words or files that are not rows resting on an event."""

from typing import Protocol

from storage.forgetting.selection import Selection
from storage.forgetting.words import Words


class Holder(Protocol):
    async def forget(self, selection: Selection, said: Words) -> None:
        """Called once the events have gone, and again after a crash. A `Refusal` has the job tried again."""
