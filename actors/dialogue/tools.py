"""What a tool of the agent's is. None can change anything: one that would, returns a wish for the loop to check."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, TypeVar

from attrs import Factory, define, frozen

from actors.dialogue.context import line_of
from actors.dialogue.finder import MOST_CARDS
from actors.pool.picking import Pick
from storage.records import Item
from storage.turns import Wish
from storage.wording import Cause, Refusal, Text

A = TypeVar("A")


_NO_SUCH_CARD = Text("没有第 {number} 张卡片。", "There is no card {number}.")


@define
class Errand:
    """What one turn has gathered so far."""

    # The cards that were last shown.
    earlier: Sequence[Item] = ()
    picks: list[Pick] = Factory(list)
    # Journal positions of what was recalled.
    cited: list[int] = Factory(list)
    # The user's own words of this turn.
    message: str = ""

    def show(self, picks: Sequence[Pick]) -> str:
        """Adds them to the turn's cards, and lists them for the model."""
        known, first = {candidate.item.key for candidate, _ in self.picks}, len(self.picks)
        self.picks += [one for one in picks if one[0].item.key not in known][: 2 * MOST_CARDS - first]
        return "\n".join(line_of(n, one.item) for n, (one, _) in enumerate(self.picks[first:], first + 1))

    def card(self, number: int) -> Item:
        items = [candidate.item for candidate, _ in self.picks] or self.earlier
        if not 0 < number <= len(items):
            raise Refusal(_NO_SUCH_CARD.fill(number=number), Cause.MISSING)
        return items[number - 1]


@frozen
class AgentTool(Generic[A]):
    name: str
    description: str
    # Shown to the user while it runs.
    activity: Text
    arguments: type[A]
    # Empty text means that it found nothing. Raises `Refusal`.
    use: Callable[[Errand, A], Awaitable[str | Wish]]


@frozen
class Toolkit:
    """A skill's tools. The agent sees only the description until it chooses the skill."""

    name: str
    description: str
    tools: Sequence[AgentTool[Any]]
    # What the agent is told once it has chosen.
    instructions: str = ""
