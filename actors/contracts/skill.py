"""What the enabled skills add, for the actors below them."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

from attrs import field, frozen

from actors.contracts.source import HasComments, HasFeed, ListsUploads, Ranks, Relates, Searches
from actors.contracts.strategy import Strategy
from storage.records import Item
from storage.wording import Cause, Refusal, Text

SEARCH, BROWSE, COMMENTS, CREATORS = "search", "browse", "comments", "creators"
SOCIAL = "social"
# What each of these built-in skills asks of the sources.
OPERATIONS: Mapping[str, tuple[type, ...]] = {
    SEARCH: (Searches,),
    BROWSE: (Relates, Ranks, HasFeed),
    COMMENTS: (HasComments,),
    CREATORS: (ListsUploads,),
}

# By item key. Neither raises: what a failing skill did not answer for is left out.
# An adjustment is from -1 to 1, or minus infinity for a veto.
Evaluate: TypeAlias = Callable[[Sequence[Item]], Awaitable[Mapping[str, float]]]
Present: TypeAlias = Callable[[Sequence[Item]], Awaitable[Mapping[str, str]]]

_OFF = Text(
    "技能 {name} 已停用。可以在设置的“技能”页重新启用。",
    "The skill {name} is disabled. Enable it under Skills in the settings.",
)


class Tool(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def description(self) -> str: ...
    @property
    def arguments(self) -> type:
        """An attrs class."""

    async def use(self, arguments: Any) -> str:
        """Raises `Refusal`."""


@frozen
class Abilities:
    # The built-in skills that the user has disabled.
    off: frozenset[str] = frozenset()
    strategies: Sequence[Strategy] = ()
    evaluators: Sequence[Evaluate] = ()
    # By skill.
    presentations: Mapping[str, Present] = field(factory=dict)

    def allows(self, operations: type) -> bool:
        return not any(operations in OPERATIONS.get(name, ()) for name in self.off)

    def require(self, name: str) -> None:
        if name in self.off:
            raise Refusal(_OFF.fill(name=name), Cause.CONFLICT)
