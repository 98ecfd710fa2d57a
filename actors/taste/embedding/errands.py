"""Vectors that are made for one asker and not cached, such as those of memory and of its queries."""

from collections.abc import Sequence

from attrs import frozen

from actors.taste.embedding.meanings import Floats
from storage.vectors import Space
from storage.wording import Refusal
from supervision.mailbox import Reply


@frozen(eq=False)
class Made:
    space: Space
    # For the first one or more of the texts. A text that was given no meaning is all zeros.
    vectors: Floats


@frozen(eq=False)
class Errand:
    texts: Sequence[str]
    # A person is waiting. Otherwise it comes after everything that the feed needs.
    urgent: bool
    reply: Reply[Made]


class Errands:
    """One leaves when its asker does, so there are never more than there are askers."""

    def __init__(self) -> None:
        self._waiting: list[Errand] = []

    def add(self, errand: Errand) -> None:
        self._waiting = [*(one for one in self._waiting if one.reply.awaited), errand]

    def next(self, *, urgent: bool) -> Errand | None:
        self._waiting = [one for one in self._waiting if one.reply.awaited]
        return next((one for one in self._waiting if one.urgent == urgent), None)

    def refuse(self, refusal: Refusal, *, urgent_only: bool = False) -> None:
        for errand in self._waiting:
            if errand.urgent or not urgent_only:
                errand.reply.fail(Refusal(refusal.text, refusal.cause))
