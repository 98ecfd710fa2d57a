"""What every command sets up before it loads anything else."""

import gc
import io
import os
import sys

from gateway.cli.piped_input import PipedInput

# In passes over the middle generation: about two million allocations.
FULL_PASS_EVERY = 300


def prepare_process() -> None:
    # Our arrays are small, and idle BLAS threads cost memory and CPU.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Or the collector would walk every module again and again as they load, which is a tenth of the start.
    gc.set_threshold(*gc.get_threshold()[:2], FULL_PASS_EVERY)
    # httpx loads its own command line, and so rich and pygments, unless that import fails.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin is sys.__stdin__ and not sys.stdin.isatty():
        sys.stdin = PipedInput(sys.stdin.buffer)
