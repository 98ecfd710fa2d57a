"""`python -m tests.simulation`. The digest must not depend on the caller's environment, so this sets its own."""

import gc
import logging
import os
import sys
from pathlib import Path

_FIXED = {
    "PYTHONHASHSEED": "0",
    "PYTHONOPTIMIZE": "",
    "LC_ALL": "C.UTF-8",
    "LANGUAGE": "",
    "OPENBLAS_NUM_THREADS": "1",
    # The ranker makes and frees arrays of 4 MB, which glibc would fetch from the system anew each time.
    "MALLOC_TOP_PAD_": str(2**26),
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_CACHE": str(Path(__file__).parents[1] / "guard" / "no-models"),
}

if sys.flags.optimize or any(os.environ.get(name) != value for name, value in _FIXED.items()):
    os.execve(sys.executable, [sys.executable, "-m", "tests.simulation", *sys.argv[1:]], os.environ | _FIXED)

import tests.guard.sitecustomize  # noqa: E402, F401
from supervision.memory import THRESHOLDS  # noqa: E402
from tests.simulation.command import main  # noqa: E402

# Every injected fault is logged as a warning.
logging.getLogger().addHandler(logging.NullHandler())
# As in the daemon. The modules are most of the heap, and would be walked at every full collection.
gc.set_threshold(*THRESHOLDS)
gc.freeze()
sys.exit(main(sys.argv[1:]))
