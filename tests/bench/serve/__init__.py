"""The real daemon over real HTTP: starting, idling, serving and taking events. Linux only."""

import os
import sys
import tempfile
from pathlib import Path

from tests.bench.serve import everyday, intake, serving, starting
from tests.bench.serve.homes import Homes

PARTS = {
    "everyday": everyday.measure,
    "start": starting.measure,
    "reshuffle_300": lambda homes: serving.measure(homes, pool=300),
    "reshuffle_3000": lambda homes: serving.measure(homes, pool=3000),
    "reshuffle_30000": lambda homes: serving.measure(homes, pool=30_000),
    "busy": serving.measure_while_busy,
    "events": intake.measure,
    "million": lambda homes: {
        **starting.measure(homes, events=1_000_000),
        **serving.measure(homes, pool=3000, events=1_000_000),
        "events": intake.measure(homes, events=1_000_000),
    },
}


def measure(parts=tuple(PARTS), keep=None):
    """`keep` is a folder in which prepared homes outlast the run."""
    # An installed program has its bytecode. Preparing the first home writes it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        homes = Homes(keep or Path(folder))
        for part in parts:
            print(f"Measuring {part}", file=sys.stderr)
            figures[part] = PARTS[part](homes)
    return figures
