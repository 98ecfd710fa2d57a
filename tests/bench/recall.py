"""Memory search: its speed over 100,000 memories, and what meaning adds. `PART=speed` runs one half."""

import os

from tests.bench.recalling import quality, speed


def measure():
    parts = {"speed": speed, "quality": quality}
    return {name: part.measure() for name, part in parts.items() if os.environ.get("PART", name) == name}
