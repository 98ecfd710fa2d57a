import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import find_chromium

ROOT = Path(__file__).parents[2]

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The folder that holds a fresh build for each browser."""
    if not (find_chromium() and shutil.which("node") and (ROOT / "node_modules" / "esbuild").is_dir()):
        if os.environ.get("CI"):
            pytest.fail("CI must have Chromium, Node and the packages of `npm ci`")
        pytest.skip("the extension's tests need Chromium, Node and `npm ci`")
    folder = tmp_path_factory.mktemp("extension")
    subprocess.run(["node", ROOT / "extension" / "build.js", folder], check=True)
    return folder
