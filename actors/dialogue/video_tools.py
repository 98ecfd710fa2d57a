"""The agent's tools for the video."""

from actors.contracts.surroundings import Surroundings
from actors.dialogue.tools import Toolkit
from actors.library.wiring import Library


def video_kit(around: Surroundings, library: Library) -> Toolkit:
    return Toolkit("video", "Read a Bilibili video in depth.", [])
