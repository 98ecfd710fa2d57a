"""`python -m tests.bench.serve PART...` runs only those parts."""

import argparse
import json
from pathlib import Path

from tests.bench.serve import PARTS, measure

parser = argparse.ArgumentParser(prog="python -m tests.bench.serve")
parser.add_argument("parts", nargs="+", choices=PARTS)
parser.add_argument("--keep", type=Path, help="a folder in which to keep prepared homes between runs")
arguments = parser.parse_args()
print(json.dumps(measure(arguments.parts, arguments.keep), indent=2))
