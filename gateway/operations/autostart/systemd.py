"""Linux: a systemd user unit."""

import re
import shlex
from collections.abc import Sequence

from platformdirs import user_config_path

from actors.contracts.world import World
from gateway.operations.autostart.starter import Entry, EntryFile, ask_program, run_program
from storage.wording import Cause, Refusal, Text

_NAME = "openbiliclaw.service"
_SYSTEMCTL = ("systemctl", "--user")
# systemd refuses a program whose own path has a quote or backslash, but takes any argument.
_RUN_ARGUMENTS = ["/bin/sh", "-c", 'exec "$@"', "sh"]
_UNIT = """\
[Unit]
Description=OpenBiliClaw
StartLimitIntervalSec=300
StartLimitBurst=3

[Service]
ExecStart={command}
SyslogIdentifier=openbiliclaw
Restart=on-failure
RestartSec=10

[Install]
WantedBy=default.target
"""
_NO_SYSTEMD = Text(
    "这个账户没有在运行的 systemd，所以无法自动设置。可以把 openbiliclaw serve --no-browser 加到桌面的启动项里。",
    "systemd is not running for this account, so this cannot be set from here. "
    "Add “openbiliclaw serve --no-browser” to your desktop's start-up programs instead.",
)


class UserUnit:
    def __init__(self, world: World) -> None:
        self._world = world
        self._file = EntryFile(world, user_config_path() / "systemd" / "user" / _NAME)
        self.location = str(self._file.path)

    async def installed(self) -> Entry | None:
        # With no manager running, `enable` succeeds all the same, and nothing ever starts.
        try:
            await run_program(self._world, *_SYSTEMCTL, "show", "--property=Version")
        except Refusal as refusal:
            raise Refusal(_NO_SYSTEMD, Cause.CONFLICT) from refusal
        if (unit := await self._file.read()) is None:
            return None
        answer = await ask_program(self._world, *_SYSTEMCTL, "is-enabled", _NAME)
        return Entry(_command_in(unit.decode(errors="replace")), answer.printed.strip() == "enabled")

    async def install(self, command: Sequence[str]) -> None:
        unit = _UNIT.format(command=" ".join(map(_quoted, [*_RUN_ARGUMENTS, *command])))
        await self._file.write_and_enable(unit, *_SYSTEMCTL, "enable", _NAME)

    async def remove(self) -> None:
        await run_program(self._world, *_SYSTEMCTL, "disable", _NAME)
        await self._file.remove()


def _quoted(word: str) -> str:
    escaped = re.sub(r'["\\]', r"\\\g<0>", word)
    return '"' + escaped.replace("%", "%%").replace("$", "$$") + '"'


def _command_in(unit: str) -> list[str]:
    line = re.search(r"^ExecStart=(.*)", unit, re.MULTILINE)
    try:
        words = [word.replace("%%", "%").replace("$$", "$") for word in shlex.split(line[1] if line else "")]
    except ValueError:
        return []
    return words[len(_RUN_ARGUMENTS) :] if words[: len(_RUN_ARGUMENTS)] == _RUN_ARGUMENTS else words
