"""Finding things in InnerTube's answers by name. Their paths change every few months; their names seldom do."""

from collections.abc import Collection

from actors.sources.json_fields import Fields

_ADVERT = "adSlotRenderer"


def named(tree: object, names: Collection[str]) -> list[tuple[str, object]]:
    """The outermost values with one of these names, in the page's order. Adverts are not looked into."""
    matches: list[tuple[str, object]] = []
    waiting: list[tuple[str, object]] = [("", tree)]
    while waiting:
        name, value = waiting.pop()
        if name in names:
            matches.append((name, value))
        elif isinstance(value, dict) and name != _ADVERT:
            waiting.extend(reversed(value.items()))
        elif isinstance(value, list):
            waiting.extend(("", one) for one in reversed(value))
    return matches


def found(tree: object, *names: str) -> list[Fields]:
    return [Fields(value) for _, value in named(tree, names)]


def first(tree: object, *names: str) -> Fields:
    return next(iter(found(tree, *names)), Fields(None))


def words(text: Fields) -> str:
    """Text comes in any of three forms."""
    runs = "".join(run.text("text") for run in text.parts("runs"))
    return text.text("simpleText") or text.text("content") or runs


def next_token(tree: object) -> str:
    """Give it only the list that is to be continued: a page holds other tokens, which open panels."""
    return (
        first(tree, "continuationItemRenderer")
        .part("continuationEndpoint", "continuationCommand")
        .text("token")
    )
