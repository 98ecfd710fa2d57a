"""`kill -9` under load, again and again on one home, with an audit after each."""

import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from storage.home import Home
from tests.bench.kills.audit import audit
from tests.bench.kills.load import PATIENCE_S, Load, stocked
from tests.running import COMMAND, daemon, run

DURING_START_UP = 0.15
# The moment is drawn in answers and not in seconds, so that a slow computer gets as far as a fast one.
MOST_ANSWERS = 50
# The longest pause between two requests of each kind.
PAUSES_S = {
    Load.events: 0.05,
    Load.reshuffle: 0.3,
    Load.feedback: 0.15,
    Load.save: 0.15,
    Load.rule: 0.4,
    Load.chat: 1.0,
}
# A round has at most one of these. They outlast most rounds, so sometimes one is finished before the load.
SLOW = (Load.discover, Load.import_bookmarks, Load.forget)
WITH_SLOW, FINISHED_FIRST = 0.3, 0.4
# Few lives are long enough to refill the pool, so it starts with enough for them all.
CARDS_PER_ROUND = 8


def measure(rounds=200, seed=0):
    chance, tally, failures, start_up_s = random.Random(seed), Counter(), [], None
    with tempfile.TemporaryDirectory() as scratch:
        home, load, pool = Path(scratch) / "home", Load(Path(scratch)), 100 + CARDS_PER_ROUND * rounds
        with stocked(home, pool=pool, offered=pool * 3 // 2):
            pass
        for number in range(1, rounds + 1):
            if start_up_s and chance.random() < DURING_START_UP:
                # The first half of starting only imports modules.
                failures += _kill_while_starting(home, chance.uniform(0.5, 1) * start_up_s)
                tally["during_start_up"] += 1
            else:
                began_s = time.monotonic()
                with daemon(home) as running:
                    running.http.timeout = PATIENCE_S
                    start_up_s = time.monotonic() - began_s
                    cut, wrong = kill_under_load(running, load, chance, chance.randint(1, MOST_ANSWERS))
                failures += wrong
                tally.update(["with_requests_in_flight"] * bool(cut) + [f"cut_{name}" for name in cut])
            tally["kills"] += 1
            failures += (faults := audit(home, load.promises))
            print(f"Kill {number} of {rounds}: {load.acknowledged()} {failures}", file=sys.stderr)
            if faults:
                break
        failures += _recover(home)
        return {
            **dict(sorted(tally.items())),
            "acknowledged": load.acknowledged(),
            "database_mb": round(Home(home).database.stat().st_size / 1e6, 1),
            "failures": failures,
        }


def kill_under_load(running, load, chance, answers):
    """Kills it soon after that many answers. Gives the actions cut short, and whatever went wrong before."""
    killed, answered, in_flight, failures = threading.Event(), threading.Semaphore(0), set(), []
    slow = chance.choice(SLOW) if chance.random() < WITH_SLOW else None
    if slow and chance.random() < FINISHED_FIRST:
        slow(load, running.http, chance)
    pauses_s = PAUSES_S | ({slow: 0.2} if slow else {})

    def repeat(action, longest_pause_s, own_chance):
        # No certificates are loaded for plain HTTP, which would take longer than many requests.
        with httpx.Client(
            base_url=f"{running.url}/api", trust_env=False, verify=False, timeout=PATIENCE_S
        ) as http:
            while not killed.wait(own_chance.uniform(0, longest_pause_s)):
                in_flight.add(action.__name__)
                try:
                    action(load, http, own_chance)
                except httpx.HTTPStatusError as error:
                    # A forgetting stops the conversation, and a turn that it had in hand is to be sent again.
                    if (slow, action, error.response.status_code) != (Load.forget, Load.chat, 503):
                        failures.append(
                            f"{action.__name__}: {error.response.status_code} {error.response.text}"
                        )
                except httpx.TransportError as error:
                    if not killed.is_set():
                        failures.append(f"{action.__name__}: {error!r} before the kill")
                    return None if isinstance(error, httpx.ConnectError) else action.__name__
                in_flight.discard(action.__name__)
                answered.release()
        return None

    with ThreadPoolExecutor(len(pauses_s)) as threads:
        workers = [
            threads.submit(repeat, action, pause_s, random.Random(chance.random()))
            for action, pause_s in pauses_s.items()
        ]
        try:
            if not all(answered.acquire(timeout=PATIENCE_S) for _ in range(answers)):
                failures.append("the daemon stopped answering")
            time.sleep(chance.uniform(0, 0.05))
            while not in_flight and not all(worker.done() for worker in workers):
                time.sleep(0.001)
            if running.process.poll() is not None:
                failures.append("the daemon ended by itself")
        finally:
            killed.set()
            running.process.kill()
    return [name for worker in workers if (name := worker.result())], failures


def _recover(home):
    """Left in peace, it must answer the turns that it had admitted, and pass its own checks."""
    with daemon(home) as running:
        # A turn that was cut short three times fails by design, until the user asks again.
        for turn in _unanswered(running.http):
            running.http.post(f"/chat/turns/{turn['turn_id']}/retry", json={})
            _unanswered(running.http)
        failures = [f"a turn is {turn['status']}: {turn['error']}" for turn in _unanswered(running.http)]
        doctor = run(home, "doctor", "--json")
    return failures + ([f"doctor: {doctor.stdout}{doctor.stderr}"] if doctor.returncode else [])


def _unanswered(http):
    """Of the latest 50 turns, once none is pending or patience has run out."""
    for _ in range(PATIENCE_S):
        turns = http.get("/chat/turns?limit=50").raise_for_status().json()["items"]
        if all(turn["status"] != "pending" for turn in turns):
            break
        time.sleep(1)
    return [turn for turn in turns if turn["status"] != "completed"]


def _kill_while_starting(home, after_s):
    command = [*COMMAND, "--home", str(home), "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            return [f"the daemon ended by itself, with {process.wait(after_s)}"]
        except subprocess.TimeoutExpired:
            return []
        finally:
            process.kill()
