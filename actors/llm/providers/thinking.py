"""Reasoning that a model writes into its answer, between think tags."""

_OPENING, _CLOSING = "<think>", "</think>"
# An answer that starts like this only quotes any tag in it.
_DATA = ("{", "[", "```")


def without_reasoning(text: str) -> str:
    """Either tag may be missing: a template supplies the first, and the cap cuts off the last."""
    text = text.lstrip()
    if text.startswith(_OPENING) or opens_untagged(text):
        return text.partition(_CLOSING)[2].lstrip()
    return text


def opens_untagged(text: str) -> bool:
    reasoning, closing, _ = text.lstrip().partition(_CLOSING)
    return bool(closing) and _OPENING not in reasoning and not reasoning.startswith(_DATA)


def answer_so_far(text: str, *, untagged: bool) -> str:
    """What may be shown of a reply that is still arriving. `untagged` if the model is known to omit the first tag."""
    if _OPENING.startswith(text.lstrip()) or (untagged and _CLOSING not in text):
        return ""
    return without_reasoning(text)
