"""The built-in model's process. It reads a JSON list of texts from each line, and answers in JSON lines.

It ends when either pipe closes, so it does not outlive its parent.
"""

import json
import os
import signal
import sys
from pathlib import Path

from actors.taste.embedding import model_files
from actors.taste.embedding.encoder import Encoder

_BELOW_NORMAL_PRIORITY_CLASS = 0x4000


def serve(repository: str, folder: str, may_download: bool) -> None:
    place = Path(folder).expanduser() if folder else model_files.cache_folder(repository)
    try:
        if folder:
            files = place / model_files.TOKENIZER, place / model_files.WEIGHTS
        else:
            files = model_files.obtain(
                repository, lambda done: _say(downloaded=done), may_download=may_download
            )
        encoder = Encoder(*files)
        for line in sys.stdin.buffer:
            _say(vectors=encoder.encode(json.loads(line)).tolist())
    except model_files.Unavailable as failure:
        _say(failure=str(failure), place=str(place))
    except (OSError, ValueError, LookupError):
        _say(failure="folder" if folder else "damaged", place=str(place))


def _say(**message: object) -> None:
    try:
        with open(sys.stdout.fileno(), "wb", closefd=False) as pipe:
            pipe.write(json.dumps(message).encode() + b"\n")
    except OSError:
        sys.exit()


def _lower_priority() -> None:
    if sys.platform == "win32":
        import ctypes

        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, _BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)


if __name__ == "__main__":
    # Ctrl+C reaches every process of the terminal, and the parent decides when this one ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _lower_priority()
    serve(**json.loads(sys.argv[1]))
