"""`python -m tests.bench NAME [--json]` runs the benchmark of that name in this folder.

It exits with 1 if the figures list any `failures`.
"""

import argparse
import importlib
import inspect
import json
import os
import pkgutil
import sys
from pathlib import Path

names = [found.name for found in pkgutil.iter_modules([Path(__file__).parent]) if found.name != "__main__"]
parser = argparse.ArgumentParser(prog="python -m tests.bench", argument_default=argparse.SUPPRESS)
parser.add_argument("name", choices=names)
parser.add_argument("--json", action="store_true", default=False, help="print one line")
parser.add_argument("--rounds", type=int, help="kills: how many; fuzz: mutations for each parser")
parser.add_argument("--minutes", type=float, help="soak: how long")
parser.add_argument("--seed", type=int, help="kills, soak and fuzz")
parser.add_argument("--only", help="fuzz: the parsers whose names start with this")
options = vars(parser.parse_args())
name, one_line = options.pop("name"), options.pop("json")
# As in the product.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
measure = importlib.import_module(f"tests.bench.{name}").measure
for option in options.keys() - inspect.signature(measure).parameters.keys():
    parser.error(f"{name} takes no --{option}")
figures = measure(**options)
print(json.dumps(figures, ensure_ascii=False, indent=None if one_line else 2))
sys.exit(1 if figures.get("failures") else 0)
