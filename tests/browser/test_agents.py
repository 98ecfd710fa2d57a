"""The page for connecting other agents."""

import json
import subprocess
from pathlib import PureWindowsPath

from playwright.sync_api import expect

from gateway.bridge.snippets import snippets_for
from tests.browser.test_every_page import LOOKS, faults_of
from tests.running import daemon


def test_what_is_copied_runs_this_installation_on_this_home(tmp_path, open_page):
    home = tmp_path / "我的 & 'home'"
    with daemon(home) as running:
        running.http.post("/interests", json={"interests": ["天文"]}).raise_for_status()
        for locale, width, scheme in LOOKS:
            page = open_page(
                "about:blank", locale, width, color_scheme=scheme, permissions=["clipboard-read"]
            )
            assert faults_of(page, f"{running.url}/agents", f"agents-{locale}-{width}-{scheme}") == {}
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])

        def copied(label):
            page.get_by_role("button", name=label).click()
            expect(page.locator("#toast")).to_have_text("Copied.")
            return page.evaluate("navigator.clipboard.readText()")

        server = json.loads(copied("Copy the settings"))["mcpServers"]["openbiliclaw"]
        assert server["args"][-3:] == ["--home", str(home), "mcp"]
        page.reload()
        command = copied("Copy the message").splitlines()[-1]
        # The checkout under test, since -P leaves only the installed one.
        asked = subprocess.run(f"{command.replace(' -P ', ' ')} get-profile", shell=True, capture_output=True)
        assert json.loads(asked.stdout)["data"]["top_interests"] == ["天文"]


def test_on_windows_the_interpreter_is_the_one_with_streams():
    home, interpreter = PureWindowsPath(r"C:\Users\Li Lei\data"), PureWindowsPath(r"C:\app\pythonw.exe")
    line = snippets_for(home, interpreter, "win32").mcp_command
    assert line == r'C:\app\python.exe -P -m openbiliclaw --home "C:\Users\Li Lei\data" mcp'
