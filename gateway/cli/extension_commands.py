"""The `extension` command: find or build it, and copy it to a folder that a browser can keep loading."""

import shutil
import subprocess
import sys
from pathlib import Path

from gateway.cli.terminal import Outcome, Terminal
from gateway.web.extension_builds import Browser, Builds, files_for
from storage.home import Home, cannot_write
from storage.ownership import claim
from storage.settings_file import load_settings
from storage.wording import Cause, Refusal, Text

_LEFT_OUT = Text(
    "这个安装包里没有扩展，因为打包时没有 Node.js，或者构建失败了。"
    "请安装 Node.js 20 或更新版本，再重新安装 OpenBiliClaw。",
    "This copy was packaged without the extension: Node.js was missing, or the build failed. "
    "Install Node.js 20 or later, then install OpenBiliClaw again.",
)
_NO_NODE = Text(
    "构建扩展需要 Node.js 20 或更新版本。请从 https://nodejs.org 安装后再试。",
    "Building the extension needs Node.js 20 or later. Install it from https://nodejs.org and try again.",
)
_BUILDING = Text("正在构建扩展…", "Building the extension…")
_FAILED = Text("扩展没有构建成功，原因见上。", "The extension could not be built. The cause is above.")
_READY = Text("扩展在这个文件夹里：\n  {folder}", "The extension is in this folder:\n  {folder}")
_LOADING = {
    "chromium": Text(
        "1. 在浏览器里打开 chrome://extensions（Edge 是 edge://extensions），打开“开发者模式”。\n"
        "2. 点“加载已解压的扩展程序”，选上面的文件夹。以前加载过的话，点它的“重新加载”。",
        "1. Open chrome://extensions (in Edge, edge://extensions) and turn on Developer mode.\n"
        "2. Press Load unpacked and choose that folder. If you loaded it before, press its Reload instead.",
    ),
    "firefox": Text(
        "1. 在 Firefox 里打开 about:debugging#/runtime/this-firefox。\n"
        "2. 点“临时加载附加组件”，选上面文件夹里的 manifest.json。Firefox 重启后要再加载一次。",
        "1. Open about:debugging#/runtime/this-firefox.\n"
        "2. Press Load Temporary Add-on and choose manifest.json in that folder. It stays until Firefox quits.",
    ),
}
_PAIRING = Text(
    "3. 让 OpenBiliClaw 保持运行，在 {address}/extension 点“连接”。",
    "3. With OpenBiliClaw running, press Connect at {address}/extension.",
)


def run(chosen_home: Path | None, browser: Browser, as_json: bool) -> None:
    terminal = Terminal(Home.locate(chosen_home), as_json)
    with terminal.reporting_failure():
        outcome = get_ready(terminal, Builds(), browser)
    terminal.finish(outcome)


def get_ready(terminal: Terminal, builds: Builds, browser: Browser) -> Outcome:
    home = terminal.home
    with claim(home) as daemon:
        address = daemon.url if daemon else f"http://127.0.0.1:{load_settings(home).server.port}"
    build = builds.find(browser) or _build(terminal, builds, browser)
    # A browser knows an unpacked extension by its path, so the pairing lasts as long as that does.
    folder = home.root / "extension" / browser
    _replace(folder, files_for(build, address))
    return Outcome(
        {"browser": browser, "folder": str(folder), "address": address},
        [_READY.fill(folder=folder), _LOADING[browser], _PAIRING.fill(address=address)],
    )


def _build(terminal: Terminal, builds: Builds, browser: Browser) -> Path:
    if not builds.script.is_file():
        raise Refusal(_LEFT_OUT, Cause.MISSING)
    if (node := shutil.which("node")) is None:
        raise Refusal(_NO_NODE, Cause.UNAVAILABLE)
    terminal.tell(_BUILDING)
    if subprocess.run([node, builds.script], stdout=sys.stderr, check=False).returncode:
        raise Refusal(_FAILED, Cause.UNAVAILABLE)
    return builds.output / browser


def _replace(folder: Path, files: dict[str, bytes]) -> None:
    try:
        if folder.exists():
            shutil.rmtree(folder)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    except OSError as error:
        raise cannot_write(folder, error) from error
