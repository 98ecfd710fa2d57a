"""Runs one parser's inputs in a child process, which any failure ends. Another then carries on. Linux only."""

import ctypes
import faulthandler
import multiprocessing
import random
import resource
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import attrs

from tests.bench.fuzz import inputs

# Beyond what the process had mapped before its first input.
MEMORY_BYTES = 256 * 2**20
MOST_FAILURES = 5
_FORKING = multiprocessing.get_context("fork")


@dataclass(frozen=True)
class Target:
    """`parse` takes bytes, and gives something false for what it turns down."""

    parse: Callable
    samples: tuple
    longest: int
    cap_s: float
    expected: tuple = ()
    # Inputs that once ran out of time. They come first, whatever the seed.
    known: tuple = ()

    def input(self, seed, number):
        if number < len(self.known):
            return self.known[number].encode()
        made = inputs.make(self.samples, self.longest, number, random.Random(f"{seed} {number}"))
        return made.encode(errors="surrogateescape")


class _Progress(ctypes.Structure):
    """In shared memory, so that it outlasts a child."""

    _fields_ = [(name, ctypes.c_int64) for name in ("inputs", "accepted", "slowest_ms", "slowest_input")]


def fuzz(target, rounds, seed):
    """Its figures, and what each input that failed did, by number. The child prints the traceback."""
    # This also loads and compiles whatever is left until first use, which no input should be charged for.
    for sample in target.samples:
        assert target.parse(sample.encode(errors="surrogateescape")), f"not a valid sample: {sample!r}"
    progress, failures, rounds = _FORKING.RawValue(_Progress), {}, rounds + len(target.known)
    while progress.inputs < rounds and len(failures) < MOST_FAILURES:
        child = _FORKING.Process(target=_run, args=(target, rounds, seed, progress))
        child.start()
        child.join()
        if child.exitcode:
            failures[progress.inputs] = "ran out of time" if child.exitcode == -signal.SIGPROF else "crashed"
            progress.inputs += 1
    return {name: getattr(progress, name) for name, _ in progress._fields_}, failures


def _run(target, rounds, seed, progress):
    mapped = int(Path("/proc/self/statm").read_text(encoding="ascii").split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + MEMORY_BYTES,) * 2)
    # The signal ends the process, so it also stops a loop in C that never looks for signals.
    faulthandler.register(signal.SIGPROF, sys.__stderr__, all_threads=False, chain=True)
    while progress.inputs < rounds:
        data, began_s = target.input(seed, progress.inputs), time.thread_time()
        signal.setitimer(signal.ITIMER_PROF, target.cap_s)
        try:
            result = target.parse(data)
        except target.expected:
            result = None
        signal.setitimer(signal.ITIMER_PROF, 0)
        if (spent_ms := round(1000 * (time.thread_time() - began_s))) > progress.slowest_ms:
            progress.slowest_ms, progress.slowest_input = spent_ms, progress.inputs
        _check_storable(result)
        progress.accepted += bool(result)
        progress.inputs += 1


def _check_storable(value):
    """Half of a surrogate pair would only crash later, in SQLite."""
    if isinstance(value, str):
        value.encode()
    elif attrs.has(type(value)):
        _check_storable(attrs.astuple(value, recurse=False))
    elif isinstance(value, dict | list | tuple):
        for part in value.items() if isinstance(value, dict) else value:
            _check_storable(part)
