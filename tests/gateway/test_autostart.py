import json
import os
import plistlib
import re
import shutil
import socket
import subprocess
import sys

import pytest
from attrs import evolve

from actors.contracts.world import real_world
from gateway.operations.autostart.installation import Installation
from gateway.operations.autostart.launchd import LaunchAgent
from gateway.operations.autostart.systemd import UserUnit
from gateway.operations.autostart.windows import RunKey
from storage.home import Home
from storage.wording import Refusal
from tests.running import daemon, run_json
from tests.standins.service_managers import Account, Winreg

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-in account is a Linux one")

ANALYZE = shutil.which("systemd-analyze")
AWKWARD = "我的\u3000数据 100%h $HOME ${x} it's <&> ;"
# No Windows path has these.
MORE_AWKWARD = AWKWARD + ' "quoted" back\\slash'


@pytest.fixture
def account(tmp_path_factory, monkeypatch):
    # Short, since Windows limits the length of the command.
    return Account(tmp_path_factory.mktemp("login") / "user", monkeypatch)


@pytest.fixture
def winreg():
    return Winreg()


@pytest.fixture
def installation(account, winreg):
    def made(system, folder="app", home="data"):
        world, interpreter = real_world(), account.folder / folder / "python"
        interpreter.parent.mkdir(exist_ok=True)
        interpreter.touch()
        starter = {
            "linux": UserUnit(world),
            "macos": LaunchAgent(world, 501, account.folder / "start.log"),
            "windows": RunKey(world, winreg),
        }[system]
        return Installation(world, starter, interpreter, Home(account.folder / home))

    return made


def command_of(ours):
    home = str(ours.home.root)
    return [str(ours.interpreter), "-P", "-m", "openbiliclaw", "--home", home, "serve", "--no-browser"]


@pytest.mark.parametrize("system", ["linux", "macos", "windows"])
async def test_the_status_follows_what_is_really_installed(system, installation, account, winreg):
    ours = installation(system, AWKWARD, AWKWARD + "2")
    assert (await ours.switch(on=False)).state == "off"
    assert (await ours.switch(on=True)).enabled
    assert (await ours.starter.installed()).command == command_of(ours)
    assert (await evolve(ours, interpreter=ours.interpreter.with_name("python3")).status()).enabled

    (winreg if system == "windows" else account).switch_off_in_the_system()
    assert (await ours.status()).state == "switched_off"
    assert (await ours.switch(on=True)).enabled

    moved = installation(system, "moved", AWKWARD + "2")
    seen = await moved.status()
    assert (seen.enabled, seen.state) == (False, "other_install") and str(ours.interpreter) in seen.message.zh
    ours.interpreter.unlink()
    assert (await moved.status()).state == "vanished"
    assert (await moved.switch(on=True)).enabled

    assert (await installation(system, "moved", "another").switch(on=False)).state == "other_home"
    assert (await moved.status()).enabled
    assert (await moved.switch(on=False)).state == "off"
    assert not (account.unit.exists() or account.agent.exists() or any(winreg.keys.values()))
    assert not re.search("--now|start|stop|boot|load", " ".join(account.calls))


@pytest.mark.skipif(not ANALYZE, reason="no systemd-analyze")
async def test_systemd_reads_the_unit_as_the_command_that_was_meant(installation, account):
    ours = installation("linux", MORE_AWKWARD, MORE_AWKWARD + "2")
    assert (await ours.switch(on=True)).enabled
    ours.interpreter.write_text('#!/bin/sh\nprintf "%s\\n" "$0" "$@"\n', encoding="utf-8")
    ours.interpreter.chmod(0o755)
    assert words_run_by_systemd(account) == command_of(ours)


def words_run_by_systemd(account):
    def verify(level):
        variables = os.environ | {"XDG_RUNTIME_DIR": str(account.temporary), "SYSTEMD_LOG_LEVEL": level}
        command = [ANALYZE, "--user", "--man=no", "--generators=no", "verify", account.unit]
        return subprocess.run(command, env=variables, capture_output=True, encoding="utf-8", check=True)

    assert "openbiliclaw" not in verify("warning").stderr
    # The dump quotes for a shell. It comes before the last step, which turns $$ into $.
    parsed = re.search("Command Line: (.*)", verify("debug").stdout)[1]
    assert "$" not in parsed.replace(r"\$\$", "")
    started = subprocess.check_output(["/bin/sh", "-c", parsed.replace(r"\$\$", r"\$")], encoding="utf-8")
    return started.splitlines()


async def test_a_launch_agent_is_a_property_list_that_runs_at_load(installation, account):
    ours = installation("macos", MORE_AWKWARD, MORE_AWKWARD + "2")
    await ours.switch(on=True)
    agent = plistlib.loads(account.agent.read_bytes())
    assert (agent["ProgramArguments"], agent["RunAtLoad"]) == (command_of(ours), True)
    assert f"enable gui/501/{agent['Label']}" in account.calls


async def test_windows_starts_it_without_a_window(installation, winreg):
    ours = installation("windows", "Program Files", "张 三")
    windowless = ours.interpreter.with_name("pythonw.exe")
    windowless.touch()
    assert (await ours.switch(on=True)).enabled
    line = f'"{windowless}" -P -m openbiliclaw --home "{ours.home.root}" serve --no-browser'
    assert winreg.keys[Winreg.RUN] == {"OpenBiliClaw": line}


@pytest.mark.parametrize(
    ("home", "cause"),
    [("x" * 200, "Windows takes 260"), ("a%PATH%b", "%PATH%"), ("a\nb", "line break"), ("data", "is denied")],
    ids=["long", "variable", "break", "guarded"],
)
async def test_what_windows_would_not_start_is_refused(home, cause, installation, winreg):
    winreg.is_guarded = cause == "is denied"
    with pytest.raises(Refusal, match=cause):
        await installation("windows", home=home).switch(on=True)
    assert not any(winreg.keys.values())


@pytest.mark.parametrize("system", ["linux", "macos"])
async def test_an_entry_that_the_system_rejects_leaves_the_one_before(system, installation, account):
    first = installation(system)
    await first.switch(on=True)
    account.fail("enable")
    with pytest.raises(Refusal, match=r"enable .* failed with status 1"):
        await installation(system, home="another").switch(on=True)
    assert (await first.status()).enabled

    file = account.unit if system == "linux" else account.agent
    file.write_bytes(b'<plist>\xff\nExecStart="half')
    assert (await first.status()).state == "vanished"
    await first.switch(on=False)
    with pytest.raises(Refusal):
        await first.switch(on=True)
    assert not file.exists()


async def test_linux_names_what_stands_in_the_way(installation, account):
    ours = installation("linux")
    (account.folder / ".config").touch()
    with pytest.raises(Refusal, match=r"Cannot write to .*systemd/user: Not a directory"):
        await ours.switch(on=True)
    account.fail("show")
    assert "systemd is not running" in (await ours.status()).message.en
    (account.programs / "systemctl").unlink()
    with pytest.raises(Refusal, match="systemd is not running"):
        await ours.switch(on=True)


def test_the_commands_switch_it_for_this_home(account, monkeypatch):
    home = account.folder / "数据 1"
    monkeypatch.setenv("OPENBILICLAW_HOME", str(home))

    def autostart(*arguments):
        group = "from gateway.cli.autostart_app import autostart; autostart()"
        return subprocess.check_output([sys.executable, "-c", group, *arguments], encoding="utf-8")

    assert json.loads(autostart("on", "--json"))["enabled"]
    assert f'"{sys.executable}" "-P" "-m" "openbiliclaw" "--home" "{home}"' in account.unit.read_text("utf-8")
    assert str(account.unit) in autostart("status")
    assert autostart("off") == "It does not start when you log in.\n"


def test_the_demo_refuses(account):
    with daemon(account.folder / "unused", "demo") as running:
        assert running.http.get("/autostart-status").json()["state"] == "unsupported"
        refused = running.http.post("/autostart/apply", json={"enabled": True})
    assert refused.status_code == 409 and "temporary folder" in refused.text
    assert not account.calls and not account.unit.exists()


def test_with_no_streams_it_serves_and_leaves_word_of_a_failure(tmp_path):
    as_pythonw = "import sys; sys.stdin = sys.stdout = sys.stderr = None; from openbiliclaw.__main__ import *"
    serve = [sys.executable, "-c", f"{as_pythonw}; main()", "--home", tmp_path, "serve", "--no-browser"]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert subprocess.run([*serve, "--port", port], timeout=120).returncode == 1
    log = tmp_path / "start.log"
    assert f"port {port}" in log.read_text(encoding="utf-8")

    with subprocess.Popen([*serve, "--port", "0"]) as process:
        try:
            while "is at http://" not in log.read_text(encoding="utf-8"):
                with pytest.raises(subprocess.TimeoutExpired):
                    process.wait(0.1)
            assert run_json(tmp_path, "rules", "list") == {"items": []}
        finally:
            process.terminate()
    assert process.returncode == 0
