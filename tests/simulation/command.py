"""The simulation's command line."""

import argparse
import hashlib
import json
import re
import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

from attrs import asdict

from tests.simulation.cases import Case, run
from tests.simulation.people import PEOPLE
from tests.simulation.planted import PLANTED
from tests.simulation.shrinking import shrink


def main(arguments):
    parser = _parser()
    chosen = parser.parse_args(arguments)
    if chosen.replay:
        try:
            cases = [Case.read(chosen.replay)]
        except (OSError, ValueError, KeyError, TypeError) as error:
            parser.error(f"{chosen.replay} is not a case: {error!r}")
    else:
        cases = (Case.drawn(seed, chosen.days, chosen.person) for seed in chosen.seeds or [chosen.seed])
    with PLANTED[chosen.plant].patch() if chosen.plant else nullcontext():
        reports = [_report(case, chosen) for case in cases]
    whole = _summed(reports) if chosen.seeds else reports[0]
    print(json.dumps(whole) if chosen.json else _in_words(whole))
    return 1 if whole["violations"] else 0


def _parser():
    parser = argparse.ArgumentParser(
        "python -m tests.simulation", description="Live a life of faults in virtual time."
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--seed", type=int, default=0)
    which.add_argument("--seeds", type=_span, metavar="A-B", help="run each in turn, with progress on stderr")
    which.add_argument("--replay", type=Path, metavar="FILE", help="run a case that a failure left")
    parser.add_argument("--days", type=_positive, default=30)
    parser.add_argument("--person", choices=list(PEOPLE), help="by default the seed decides")
    parser.add_argument("--plant", choices=list(PLANTED), help="run with this bug in the product")
    parser.add_argument("--shrink-seconds", type=float, default=120, metavar="S")
    parser.add_argument(
        "--failures", type=Path, default=Path(), metavar="DIR", help="where cases are written"
    )
    parser.add_argument("--json", action="store_true")
    return parser


def _span(text):
    found = re.fullmatch(r"(\d+)-(\d+)", text)
    if not found or int(found[1]) > int(found[2]):
        raise argparse.ArgumentTypeError("expected two seeds in order, such as 1-100")
    return range(int(found[1]), int(found[2]) + 1)


def _positive(text):
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("expected a whole number from 1")
    return int(text)


def _report(case, chosen):
    outcome = run(case)
    report = asdict(outcome)
    for violation, told in zip(outcome.violations, report["violations"], strict=True):
        print(told.pop("traceback"), file=sys.stderr)
        told |= {"seed": case.seed, "replay": str(chosen.replay or _keep(case, violation, chosen))}
    if chosen.seeds:
        print(f"Seed {case.seed}, {case.person}: {_in_words(report)}", file=sys.stderr)
    return report


def _keep(case, violation, chosen):
    chosen.failures.mkdir(parents=True, exist_ok=True)
    path = chosen.failures / f"failure-{case.person}-{case.seed}.json"
    shrink(case, violation, chosen.shrink_seconds).write(path)
    return path


def _summed(reports):
    whole = {
        "digest": hashlib.sha256("".join(one["digest"] for one in reports).encode()).hexdigest(),
        "violations": [violation for one in reports for violation in one["violations"]],
        "seeds": len(reports),
    }
    for name in ("days", "awake_hours", "steps", "seconds"):
        whole[name] = round(sum(one[name] for one in reports), 1)
    for name in ("faults", "counts"):
        whole[name] = dict(sum((Counter(one[name]) for one in reports), Counter()))
    return whole


def _in_words(report):
    figures = (
        "{days} days ({awake_hours} h awake), {steps} steps, {all_faults} faults, {counts[cards]} cards, "
        "{seconds} s of processor time, digest {digest:.16}"
    ).format(**report | {"counts": Counter(report["counts"])}, all_faults=sum(report["faults"].values()))
    found = (
        "\n  {check} failed at step {step}: {detail}\n  --replay {replay}".format(**one)
        for one in report["violations"]
    )
    return figures + ("".join(found) or ", no violations")
