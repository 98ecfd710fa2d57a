"""`import` of a 100 MB Takeout, as a real process with an empty home. Linux only."""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
import zipfile
from datetime import UTC, datetime
from pathlib import Path

from tests.actors.sources.importers.exports import WATCH, html_history, html_record, json_record
from tests.running import COMMAND
from tests.samples import TOPICS

SIZE_BYTES = 100 * 1024 * 1024
FORMATS = ("json", "zipped_json", "html")


def measure(formats=FORMATS):
    with tempfile.TemporaryDirectory() as scratch:
        return {form: _import(*_history(Path(scratch), form)) for form in formats}


def _history(folder, form):
    """The file, and how many watches it holds."""
    as_json, as_html, as_zip = (folder / f"history.{ending}" for ending in ("json", "html", "zip"))
    if form == "html":
        head, tail = html_history("|").split("|")
        return as_html, _write(as_html, head, _html, "", tail)
    watches = _write(as_json, "[", _json, ",", "]")
    if form == "json":
        return as_json, watches
    with zipfile.ZipFile(as_zip, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(as_json, "Takeout/YouTube and YouTube Music/history/watch-history.json")
    return as_zip, watches


def _json(title, url, channel, moment):
    record = json_record("Watched", title, url, channel, time=moment.isoformat())
    usual = {"products": ["YouTube"], "activityControls": ["YouTube watch history"]}
    return json.dumps(record | usual, ensure_ascii=False, indent=2)


def _html(title, url, channel, moment):
    record = html_record("Watched", title, url, channel, time=f"{moment:%b %d, %Y, %I:%M:%S %p} UTC")
    # Real cells carry this much styling, which brings a record to about 900 bytes.
    return record.replace("-cell", "-cell mdl-cell mdl-cell--6-col mdl-typography--body-1")


def _write(path, head, record, between, tail):
    """Returns how many watches fill the file. Each is of another video, which costs the most to store."""
    chance, words = random.Random(0), " ".join(TOPICS.values()).split()
    watches = 0
    with path.open("wb") as file:
        while file.tell() < SIZE_BYTES:
            # With an emoji, Python takes four bytes for every character of a text.
            title, url = f"{' '.join(chance.sample(words, 5))} 🦉", f"{WATCH}{chance.getrandbits(44):011x}"
            moment = datetime.fromtimestamp(1_750_000_000 - watches * 900, UTC)
            written = record(title, url, f"Channel {chance.randrange(5000)}", moment)
            file.write(f"{between if watches else head}{written}".encode())
            watches += 1
        file.write(tail.encode())
    return watches


def _import(path, watches):
    with tempfile.TemporaryDirectory() as home:
        began = time.perf_counter()
        with subprocess.Popen(
            [*COMMAND, "--home", home, "import", path, "--json"], stdout=subprocess.PIPE
        ) as process:
            result = json.load(process.stdout)
            _, _, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    assert (result["imported"], result["status"]) == (watches, "complete"), result
    return {
        "events": watches,
        "seconds": round(seconds, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_memory_mb": round(usage.ru_maxrss * 1024 / 1e6),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.bench.imports")
    parser.add_argument("formats", nargs="+", choices=FORMATS)
    print(json.dumps(measure(parser.parse_args().formats), indent=2))
