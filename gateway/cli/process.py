"""What every command sets up before it loads anything else."""

import io
import os
import sys

from gateway.cli.piped_input import PipedInput


def prepare_process() -> None:
    # Our arrays are small, and idle BLAS threads cost memory and CPU.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # httpx loads its own command line, and so rich and pygments, unless that import fails.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin is sys.__stdin__ and not sys.stdin.isatty():
        sys.stdin = PipedInput(sys.stdin.buffer)
