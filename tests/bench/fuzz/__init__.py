"""Our parsers on mutated and repetitive input, under caps on time and memory. Linux only."""

import sys
import tempfile

from tests.bench.fuzz import chats, files, links, models
from tests.bench.fuzz.capped import fuzz

TARGETS = links.TARGETS | files.TARGETS | models.TARGETS | chats.TARGETS


def measure(rounds=1000, seed=0, only=""):
    chosen = {name: target for name, target in TARGETS.items() if name.startswith(only)}
    parsers, failures = {}, [] if chosen else [f"no parser's name starts with {only}"]
    for name, target in chosen.items():
        parsers[name], failed = fuzz(target, rounds, seed)
        print(name, parsers[name], file=sys.stderr)
        for number, how in failed.items():
            with tempfile.NamedTemporaryFile(prefix=f"fuzz-{name}-{seed}-{number}-", delete=False) as kept:
                kept.write(target.input(seed, number))
            failures.append(f"{name} {how} on {kept.name}")
    return {"parsers": parsers, "failures": failures}
