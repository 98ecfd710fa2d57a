"""macOS: a LaunchAgent. It is not loaded now, since that would start a second daemon."""

import plistlib
import re
from collections.abc import Sequence
from pathlib import Path
from xml.parsers.expat import ExpatError

from actors.contracts.world import World
from gateway.operations.autostart.starter import Entry, EntryFile, ask_program

_LABEL = "local.openbiliclaw"
# Older systems say "true".
_DISABLED = re.compile(rf'"{re.escape(_LABEL)}" => (disabled|true)')


class LaunchAgent:
    def __init__(self, world: World, user_id: int, errors: Path) -> None:
        self._world, self._domain, self._errors = world, f"gui/{user_id}", errors
        self._file = EntryFile(world, Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist")
        self.location = str(self._file.path)

    async def installed(self) -> Entry | None:
        if (agent := await self._file.read()) is None:
            return None
        answer = await ask_program(self._world, "launchctl", "print-disabled", self._domain)
        return Entry(_command_in(agent), not _DISABLED.search(answer.printed))

    async def install(self, command: Sequence[str]) -> None:
        agent = {
            "Label": _LABEL,
            "ProgramArguments": list(command),
            "RunAtLoad": True,
            "StandardErrorPath": str(self._errors),
        }
        enabling = ("launchctl", "enable", f"{self._domain}/{_LABEL}")
        await self._file.write_and_enable(plistlib.dumps(agent).decode(), *enabling)

    async def remove(self) -> None:
        await self._file.remove()


def _command_in(agent: bytes) -> list[str]:
    try:
        return [str(word) for word in plistlib.loads(agent)["ProgramArguments"]]
    except (ValueError, ExpatError, LookupError, TypeError):
        return []
