"""What Windows, and a locale that is not UTF-8, do differently."""

import errno
import mimetypes
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gateway.cli import bridge_output
from storage import patience
from tests.running import COMMAND, run_json
from tests.visiting import door

_READ = """
from gateway.cli.process import prepare_process
prepare_process()
print(input(), __import__("sys").stdin.read(), sep="|", end="")
"""


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig"])
@pytest.mark.parametrize("expected", ["gbk", "utf-8"])
def test_a_pipe_is_read_as_it_was_written(encoding, expected):
    read = subprocess.check_output(
        [sys.executable, "-c", _READ],
        input="芝麻开门\r\n天文学".encode(encoding),
        env=os.environ | {"PYTHONIOENCODING": expected},
    )
    assert read.decode() == "芝麻开门|天文学"


def test_chinese_arguments_survive_a_bare_c_locale_and_the_users_own_storage_module(tmp_path):
    (tmp_path / "storage.py").write_text("raise SystemExit('a decoy')", encoding="utf-8")
    bare = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    subprocess.run(
        [*COMMAND, "--home", "家", "init", "--interest", "川菜"], env=bare, cwd=tmp_path, check=True
    )
    assert "川菜" in str(run_json(tmp_path / "家", "interests", "list"))


def test_on_windows_a_held_file_is_waited_for_but_not_for_ever(monkeypatch):
    monkeypatch.setattr(patience.sys, "platform", "win32")
    monkeypatch.setattr(patience.time, "sleep", lambda _: None)

    def change():
        if refusals:
            raise refusals.pop()

    refusals = [PermissionError()] * 3
    patience.patiently(change)
    assert not refusals
    refusals = [PermissionError()] * 100
    with pytest.raises(PermissionError):
        patience.patiently(change)


def test_a_host_that_stops_reading_on_windows_is_no_failure_but_a_full_disk_is(monkeypatch):
    def refuse(*_, **__):
        raise OSError(number, "")

    discarded = []
    monkeypatch.setattr(bridge_output, "print", refuse, raising=False)
    monkeypatch.setattr(bridge_output, "discard_output", lambda: discarded.append(number))
    number = errno.EINVAL
    bridge_output.write("an answer")
    number = errno.ENOSPC
    with pytest.raises(OSError):
        bridge_output.write("an answer")
    assert discarded == [errno.EINVAL]


@pytest.mark.parametrize(
    ("name", "kind"),
    [("style.css", "text/css"), ("mark.svg", "image/svg+xml"), ("worker.js", "text/javascript")],
)
async def test_a_wrong_type_in_the_registry_is_not_served(tmp_path, autojump_clock, name, kind):
    mimetypes.add_type("text/plain", Path(name).suffix)
    async with door(tmp_path) as entry:
        laptop = await entry.logged_in()
        assert (await laptop.get(f"/static/{name}")).headers["Content-Type"].startswith(kind)
