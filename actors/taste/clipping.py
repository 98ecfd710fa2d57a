"""Text cut short for a model."""

from actors.llm.scrub import scrub
from actors.taste.words import shortened


def clipped(text: str, columns: int) -> str:
    """Text that holds something private stays whole, since scrubbing would not recognise half of it."""
    return shortened(text, columns) if scrub(text) == text else text
