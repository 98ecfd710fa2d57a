"""`openbiliclaw extension`, and the download on the daemon's page."""

import io
import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest

from gateway.cli.extension_commands import get_ready
from gateway.cli.terminal import Terminal
from gateway.web import extension_download
from gateway.web.extension_builds import Builds
from storage.home import Home
from storage.wording import Refusal
from tests.extension.conftest import ROOT
from tests.running import daemon, run_json
from tests.visiting import ON_THE_LAN, door


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.fixture
def checkout(tmp_path, built):
    root = tmp_path / "checkout"
    for folder in ("extension", "gateway/web/static"):
        shutil.copytree(ROOT / folder, root / folder, ignore=shutil.ignore_patterns("dist"))
    for file in ("pyproject.toml", "package.json", "LICENSE"):
        shutil.copy(ROOT / file, root)
    (root / "node_modules").symlink_to(ROOT / "node_modules")
    return Builds(tmp_path / "not packed", root)


def test_the_command_gives_a_folder_that_knows_the_running_daemon(tmp_path, built):
    with daemon(tmp_path) as running:
        folder = Path(run_json(tmp_path, "extension", "--firefox")["folder"])
    assert folder.is_relative_to(tmp_path)
    assert read(folder / "daemon.json") == {"address": running.url}
    assert "sidebar_action" in read(folder / "manifest.json")


def test_a_checkout_builds_again_only_after_an_edit_and_a_failure_loses_nothing(tmp_path, checkout, capfd):
    def prepared():
        folder = Path(get_ready(Terminal(Home(tmp_path)), checkout, "chromium").result["folder"])
        return folder, "Building" in capfd.readouterr().err

    def edit(line):
        with (checkout.checkout / "extension/src/entries/panel.ts").open("a", encoding="utf-8") as source:
            source.write(line)
        os.utime(checkout.output / "chromium" / "manifest.json", (0, 0))

    (tmp_path / "config.toml").write_text('language = "en"\nserver.port = 9001', encoding="utf-8")
    folder, was_built = prepared()
    assert was_built and read(folder / "daemon.json") == {"address": "http://127.0.0.1:9001"}
    assert prepared() == (folder, False)
    edit('console.log("edited");')
    assert prepared() == (folder, True)
    edit("not TypeScript at all")
    with pytest.raises(Refusal, match="could not be built"):
        prepared()
    assert "edited" in (folder / "panel.js").read_text(encoding="utf-8")


def test_only_a_checkout_needs_node(tmp_path, checkout, built, monkeypatch):
    monkeypatch.setenv("PATH", "")
    terminal = Terminal(Home(tmp_path))
    with pytest.raises(Refusal, match=r"needs Node\.js"):
        get_ready(terminal, checkout, "chromium")
    with pytest.raises(Refusal, match="packaged without the extension"):
        get_ready(terminal, Builds(tmp_path / "not packed", tmp_path / "site"), "chromium")
    folder = Path(get_ready(terminal, Builds(built, tmp_path / "site"), "chromium").result["folder"])
    assert (folder / "worker.js").read_bytes() == (built / "chromium" / "worker.js").read_bytes()


async def test_the_download_has_the_address_that_it_came_from(tmp_path, built, monkeypatch, autojump_clock):
    path = "/extension/openbiliclaw-chromium.zip"
    async with door(tmp_path) as entry:
        monkeypatch.setattr(extension_download, "Builds", lambda: Builds(built, tmp_path))
        laptop = await entry.logged_in()
        assert path in (await laptop.get("/extension")).text
        with zipfile.ZipFile(io.BytesIO((await laptop.get(path)).content)) as archive:
            assert json.loads(archive.read("daemon.json")) == {"address": ON_THE_LAN}
            assert {"manifest.json", "_locales/zh_CN/messages.json"} <= set(archive.namelist())
        monkeypatch.setattr(extension_download, "Builds", lambda: Builds(tmp_path, tmp_path))
        assert path not in (await laptop.get("/extension")).text
        missing = await laptop.get(path)
        assert missing.status_code == 404 and "openbiliclaw extension" in missing.text
