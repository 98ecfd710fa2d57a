"""Writing to a host that may have stopped reading."""

import errno
import os
import sys


def is_unread(error: BaseException) -> bool:
    """Windows calls a pipe that its reader has closed an invalid argument."""
    return isinstance(error, OSError) and error.errno in (errno.EPIPE, errno.EINVAL)


def discard_output() -> None:
    """Once nobody reads it. Python would otherwise fail again, flushing at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def write(text: str) -> None:
    """The command has been done whether or not the host reads on, so the exit code stays the answer's."""
    try:
        print(text, end="", flush=True)
    except OSError as error:
        if not is_unread(error):
            raise
        discard_output()
