"""The tutorial of docs/reference/skills.md, followed to the letter with the real program."""

import os
import shlex

import pytest

from tests.actors.skills.skilled import blocks, write_skill
from tests.running import daemon, run, run_json
from tests.standins.books import StandInBooks
from tests.standins.network import on_socket


def test_the_tutorials_skill_adds_a_working_platform(tmp_path):
    folder = tmp_path / "skills" / "books"
    assert str(folder) in run(tmp_path, "skills", "new", "books").stdout
    (folder / "SKILL.md").write_text(blocks("markdown")[0], encoding="utf-8")
    (folder / "skill.py").write_text(blocks("python")[0], encoding="utf-8")
    with on_socket(site := StandInBooks()) as address:
        settings = blocks("toml")[0].replace("http://127.0.0.1:9000", address)
        (tmp_path / "config.toml").write_text(settings, encoding="utf-8")
        ran = [run(tmp_path, *shlex.split(line)[1:]) for line in blocks("sh")[0].splitlines()]
    assert [one.returncode for one in ran] == [0, 0, 0, 0], [one.stderr for one in ran]
    assert "with your rights" in ran[0].stderr
    for words in ("astronomy: ", "Book Shelf", "https://books.example/book/", "A weekend's read"):
        assert words in ran[-1].stdout
    [source] = [one for one in run_json(tmp_path, "sources", "list")["items"] if one["name"] == "books"]
    assert source["health"]["state"] == "working"
    assert source["requests_today"] == len(site.requests) > 0


@pytest.mark.skipif(os.name == "nt", reason="it watches for the process's end through a named pipe")
def test_a_skill_that_spins_does_not_outlive_a_daemon_that_is_killed(tmp_path):
    os.mkfifo(pipe := tmp_path / "alive")
    spinning = f"""
        def spin():
            held = open({str(pipe)!r}, "w")
            while True: pass
        @skill.source("Spin", "https://spin.example").popular
        def popular(web):
            spin()
    """
    write_skill(tmp_path, "spin", spinning)
    with daemon(tmp_path) as running:
        run_json(tmp_path, "skills", "enable", "spin")
        with pipe.open(encoding="utf-8") as alive:
            assert running.http.get("/recommendations").status_code == 200
            running.process.kill()
            assert alive.read() == ""
