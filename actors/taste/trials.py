"""Fair contests between something that the user liked and things that were merely on offer."""

from collections.abc import Callable, Sequence
from random import Random

from attrs import evolve, frozen

from storage.records import Item

RIVALS = 49


@frozen
class Trial:
    # The liked item, then its rivals.
    items: list[Item]
    same_platform: bool


@frozen
class _Detail:
    known: Callable[[Item], bool]
    hidden: Callable[[Item], Item]


def arrange_trial(liked: Item, liked_s: float, offered: Sequence[Item], chance: Random) -> Trial:
    """A history often knows less of an item than a source does, which would give the liked one away.

    So each detail is either known for every item of the trial, or hidden from them all.
    """
    neighbours = [item for item in offered if item.identity.platform == liked.identity.platform]
    same_platform = len(neighbours) >= RIVALS
    rivals = neighbours if same_platform else offered
    hidden = []
    for detail in _details(liked_s):
        alike = [rival for rival in rivals if detail.known(rival)]
        if detail.known(liked) and len(alike) >= RIVALS:
            rivals = alike
        else:
            hidden.append(detail)
    items = [liked, *chance.sample(rivals, RIVALS)]
    for detail in hidden:
        items = [detail.hidden(item) for item in items]
    return Trial(items, same_platform)


def _details(liked_s: float) -> list[_Detail]:
    return [
        _Detail(lambda item: bool(item.tags), lambda item: evolve(item, tags=())),
        _Detail(lambda item: bool(item.author), lambda item: evolve(item, author="")),
        _Detail(lambda item: bool(item.text), lambda item: evolve(item, text="")),
        _Detail(lambda item: "views" in item.counters, lambda item: evolve(item, counters={})),
        # A rival that came out after the like would be given away by its date.
        _Detail(
            lambda item: item.published_s is not None and item.published_s <= liked_s,
            lambda item: evolve(item, published_s=None),
        ),
    ]
