"""Builds and installs a clean clone of HEAD, touching nothing outside one folder but the download caches."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.packages.job import PACKAGES

CHECKOUT = Path(__file__).parents[2]
_IMPORT_EVERYTHING = f"""
import importlib, pkgutil
for name in {PACKAGES}:
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, name + "."):
        # It needs the optional Playwright.
        if module.name != "actors.sources.platforms.pages.worker":
            importlib.import_module(module.name)
print(importlib.import_module("gateway").__path__[0])
"""


def output_of(*command, **how):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8", **how).stdout


def without_node(folder):
    """A PATH that has only git, and what git's own scripts call."""
    folder.mkdir(exist_ok=True)
    for name in ("git", "git-upload-pack", "sh", "sed", "basename", "uname"):
        if not (folder / name).exists():
            (folder / name).symlink_to(shutil.which(name))
    return str(folder)


@dataclass
class Installation:
    uv: str
    python: str
    folder: Path

    @property
    def clone(self):
        return self.folder / "clone"

    @property
    def command(self):
        return self.folder / "bin" / "openbiliclaw"

    @property
    def interpreter(self):
        return self.folder / "tools" / "openbiliclaw" / "bin" / "python"

    def install(self, way, *, with_node):
        output_of("git", "clone", "--quiet", CHECKOUT, self.clone)
        variables = os.environ | {
            "PATH": os.environ["PATH"] if with_node else without_node(self.folder / "path"),
            "UV_PYTHON_DOWNLOADS": "never",
            "UV_TOOL_DIR": str(self.folder / "tools"),
            "UV_TOOL_BIN_DIR": str(self.command.parent),
        }
        # The guard would keep the installers from their registries.
        variables.pop("PYTHONPATH", None)
        options, source = ["--quiet", "--python", self.python], f"git+{self.clone.as_uri()}"
        if way == "wheel":
            # As a release is made: by way of the source archive.
            output_of(self.uv, "build", *options, cwd=self.clone, env=variables)
            [source] = self.clone.glob("dist/*.whl")
        output_of(self.uv, "tool", "install", *options, source, cwd=self.folder, env=variables)

    def check_complete(self, variables):
        """Every module loads without the development packages, and every file has arrived."""
        installed = Path(output_of(self.interpreter, "-Pc", _IMPORT_EVERYTHING, env=variables).strip()).parent
        assert installed.is_relative_to(self.folder / "tools"), installed
        for name in output_of("git", "ls-files", *PACKAGES, cwd=self.clone).splitlines():
            assert (installed / name).read_bytes() == (self.clone / name).read_bytes(), name
