"""A stand-in for a platform's command-line client. It notes how it was run, then does as its folder's plan says."""

import json
import os
import sys
import time
from pathlib import Path

folder = Path(sys.argv[0]).parent
plan = json.loads((folder / "plan.json").read_bytes())
run = {"pid": os.getpid(), "arguments": sys.argv[1:], "proxy": os.environ.get("ALL_PROXY")}
with (folder / "runs.jsonl").open("a", encoding="utf-8") as runs:
    print(json.dumps(run), file=runs)
print(plan.get("stderr", ""), file=sys.stderr)
sys.stdin.read()
time.sleep(plan.get("sleep_s", 0))
while plan.get("floods"):
    print(" " * 65_536)
if "prints" in plan:
    print(json.dumps(plan["prints"], ensure_ascii=False))
sys.exit(0 if plan.get("prints", {}).get("ok") else 1)
