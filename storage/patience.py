"""Windows refuses to replace or delete a file while a reader or a virus scanner has it open."""

import sys
import time
from collections.abc import Callable

_PAUSES_S = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4)


def patiently(change: Callable[[], object]) -> None:
    for pause_s in _PAUSES_S if sys.platform == "win32" else ():
        try:
            change()
        except PermissionError:
            time.sleep(pause_s)
        else:
            return
    change()
