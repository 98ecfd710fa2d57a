"""Writing to a host that may have stopped reading."""

import os
import sys


def discard_output() -> None:
    """Once nobody reads it. Python would otherwise fail again, flushing at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def write(text: str) -> None:
    """The command has been done whether or not the host reads on, so the exit code stays the answer's."""
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:
        discard_output()
