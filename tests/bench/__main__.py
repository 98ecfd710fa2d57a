"""`python -m tests.bench NAME [--json]` runs the benchmark of that name in this folder."""

import argparse
import importlib
import json
import os
import pkgutil
from pathlib import Path

names = [found.name for found in pkgutil.iter_modules([Path(__file__).parent]) if found.name != "__main__"]
parser = argparse.ArgumentParser(prog="python -m tests.bench")
parser.add_argument("name", choices=names)
parser.add_argument("--json", action="store_true", help="print one line")
arguments = parser.parse_args()
# As in the product.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
figures = importlib.import_module(f"tests.bench.{arguments.name}").measure()
print(json.dumps(figures, ensure_ascii=False, indent=None if arguments.json else 2))
