"""Where the built extension is: inside the wheel, or in a checkout that has built it."""

import json
from pathlib import Path
from typing import Literal, TypeAlias

from attrs import frozen

Browser: TypeAlias = Literal["chromium", "firefox"]

_WEB = Path(__file__).parent


@frozen
class Builds:
    packed: Path = _WEB / "extension"
    checkout: Path = _WEB.parents[1]

    @property
    def script(self) -> Path:
        """Only a checkout has it."""
        return self.checkout / "extension" / "build.js"

    @property
    def output(self) -> Path:
        return self.checkout / "extension" / "dist"

    def find(self, browser: Browser) -> Path | None:
        """None also for one that is older than its sources, which may not speak this daemon's messages."""
        if (self.packed / browser).is_dir():
            return self.packed / browser
        # The manifest is written last, so a build that was cut short has none.
        manifest = self.output / browser / "manifest.json"
        is_fresh = (
            self.script.is_file() and manifest.is_file() and manifest.stat().st_mtime >= self._edited_s()
        )
        return manifest.parent if is_fresh else None

    def _edited_s(self) -> float:
        patterns = (
            "extension/*.js",
            "extension/src/**/*",
            "extension/static/**/*",
            "gateway/web/static/*.css",
            "package-lock.json",
            "pyproject.toml",
        )
        return max(path.stat().st_mtime for pattern in patterns for path in self.checkout.glob(pattern))


def files_for(build: Path, address: str) -> dict[str, bytes]:
    """A build's files by name, made to look for the daemon at this address."""
    paths = sorted(path for path in build.rglob("*") if path.is_file())
    files = {path.relative_to(build).as_posix(): path.read_bytes() for path in paths}
    # The extension has leave for this computer by name, which covers its IPv6 address.
    return files | {"daemon.json": json.dumps({"address": address.replace("[::1]", "localhost")}).encode()}
