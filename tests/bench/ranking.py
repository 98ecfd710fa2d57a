"""`rank` over the shared benchmark, by its own scorer. Settings are chosen on the even-indexed users only."""

import json
import runpy
import statistics
import subprocess
import time
from pathlib import Path

from tests.running import COMMAND

BENCH = Path(__file__).parents[3] / "shared" / "bench"
PARTS = {"all": slice(None), "tuned_half": slice(0, None, 2), "held_out_half": slice(1, None, 2)}


def dataset_figures(folder, scorer):
    command = [*COMMAND, "rank", folder / "items.jsonl.gz", folder / "users.jsonl.gz"]
    began = time.perf_counter()
    printed = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    seconds = round(time.perf_counter() - began, 1)
    users = scorer["read_jsonl"](folder / "users.jsonl.gz")
    rankings = [json.loads(line) for line in printed.splitlines()]
    return {"seconds": seconds} | {
        part: scorer["score"](users[rows], rankings[rows]) for part, rows in PARTS.items()
    }


def measure():
    scorer = runpy.run_path(str(BENCH / "score.py"))
    folders = sorted(users.parent for users in BENCH.glob("*/users.jsonl.gz"))
    datasets = {folder.name: dataset_figures(folder, scorer) for folder in folders}
    means = {
        part: round(statistics.mean(figures[part]["ndcg10"]["mean"] for figures in datasets.values()), 4)
        for part in PARTS
    }
    return {"mean_ndcg10": means, "datasets": datasets}
