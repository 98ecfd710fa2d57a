"""Puts the browser extension in the wheel, where Node is there to build it."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ExtensionHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install is a checkout, where `openbiliclaw extension` builds it when it is wanted.
        if version == "editable" or not (node := shutil.which("node")):
            return
        sources = Path(self.root) / "extension"
        if subprocess.run([node, sources / "build.js"], check=False).returncode:
            # The daemon works without it, so this must not fail an install.
            self.app.display_warning("The browser extension could not be built, so this wheel has none.")
        else:
            build_data["force_include"][str(sources / "dist")] = "gateway/web/extension"
