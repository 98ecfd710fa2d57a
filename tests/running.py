"""The real program, as a user runs it."""

import html
import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

COMMAND = [sys.executable, "-m", "openbiliclaw"]


def run(home, *arguments, typed=""):
    command = [*COMMAND, "--home", str(home), *map(str, arguments)]
    return subprocess.run(command, input=typed, capture_output=True, encoding="utf-8", timeout=180)


def run_json(home, *arguments):
    finished = run(home, *arguments, "--json")
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


def exported(home, kind):
    finished = run(home, "export")
    assert finished.returncode == 0, finished.stderr
    return [record for record in map(json.loads, finished.stdout.split("\n")[:-1]) if record["type"] == kind]


@dataclass
class Daemon:
    process: subprocess.Popen
    url: str
    http: httpx.Client


@contextmanager
def daemon(home, command="serve", port=0):
    arguments = [*COMMAND, "--home", str(home), command, "--port", str(port), "--no-browser"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            greeting = re.search(r"http://\S+", process.stdout.readline())
            assert greeting, "the daemon did not start"
            with httpx.Client(base_url=f"{greeting[0]}/api", trust_env=False, timeout=60) as http:
                yield Daemon(process, greeting[0], http)
        finally:
            process.terminate()
            try:
                process.wait(10)
            finally:
                process.kill()


def until(condition):
    """For what another process does in its own time."""
    deadline = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return result


def write_bookmarks(path, videos):
    links = (
        f'<DT><A HREF="https://www.bilibili.com/video/{video["id"]}/?spm_id_from=333" ADD_DATE="1700000000">'
        f"{html.escape(video['title'])}_哔哩哔哩_bilibili</A>\n"
        for video in videos
    )
    path.write_text(
        f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{''.join(links)}</DL><p>\n", encoding="utf-8"
    )
    return path


def write_catalogue(path, videos):
    path.write_text(
        "".join(json.dumps(video, ensure_ascii=False) + "\n" for video in videos), encoding="utf-8"
    )
    return path
