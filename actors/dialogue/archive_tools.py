"""The agent's tools for the archive."""

from actors.contracts.surroundings import Surroundings
from actors.dialogue.tools import Toolkit
from actors.library.wiring import Library


def archive_kit(around: Surroundings, library: Library) -> Toolkit:
    return Toolkit("archive", "Archive links, and read what is archived.", [])
