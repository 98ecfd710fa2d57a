"""This interpreter and this home, and how the entry that is really installed compares with them."""

import tempfile
import unicodedata
from pathlib import Path

from attrs import frozen

from actors.contracts.world import World
from gateway.operations.autostart.starter import Entry, Starter
from gateway.operations.install_shapes import Autostart, AutostartState
from storage.home import Home
from storage.wording import Cause, Refusal, Text

_MESSAGES: dict[AutostartState, Text] = {
    "on": Text(
        "下次登录这台电脑时，它会在后台自动启动。",
        "It starts in the background when you next log in to this computer.",
    ),
    "off": Text("登录时不会自动启动。", "It does not start when you log in."),
    "switched_off": Text(
        "它在系统的启动项里被关掉了。在这里打开就能恢复。",
        "It was switched off in the system's own start-up list. Turn it on here to bring it back.",
    ),
    "other_home": Text(
        "登录时启动的是另一份数据（{home}）。在这里打开，就改为启动这一份。",
        "What starts at login uses another data folder ({home}). Turn this on to start this one instead.",
    ),
    "other_install": Text(
        "登录时启动的是另一份 OpenBiliClaw（{program}）。在这里打开，就改为启动这一份。",
        "Another copy of OpenBiliClaw starts at login ({program}). Turn this on to start this one instead.",
    ),
    "vanished": Text(
        "启动项指向的程序已经不在了，所以不会启动。重新打开就能修好。",
        "The start-up entry names a program that is gone, so nothing starts. Turn this on to mend it.",
    ),
}
_TEMPORARY = Text(
    "数据放在临时文件夹里（演示就是这样），下次登录时可能已经不在了，所以不能自动启动。",
    "This runs from a temporary folder, as the demo does, so it cannot start at login.",
)
_UNWRITABLE_PATH = Text(
    "{path} 里有换行之类的字符，写不进启动项。请给那个文件夹改个名字。",
    "{path} holds a character, such as a line break, that a start-up entry cannot. Rename that folder.",
)


@frozen
class Installation:
    world: World
    starter: Starter
    interpreter: Path
    home: Home

    async def status(self) -> Autostart:
        try:
            return await self._status()
        except Refusal as refusal:
            return Autostart(False, "unsupported", refusal.text)

    async def switch(self, *, on: bool) -> Autostart:
        before = await self._status()
        if on:
            await self.starter.install(self._command())
        elif before.state not in ("off", "other_home"):
            await self.starter.remove()
        return await self._status()

    async def _status(self) -> Autostart:
        if await self.world.blocking(self._is_temporary):
            raise Refusal(_TEMPORARY, Cause.CONFLICT)
        entry = await self.starter.installed()
        state, message = await self.world.blocking(lambda: self._compared(entry))
        return Autostart(state == "on", state, message, self.starter.location)

    def _is_temporary(self) -> bool:
        return self.home.root.resolve().is_relative_to(Path(tempfile.gettempdir()).resolve())

    def _command(self) -> list[str]:
        for path in map(str, (self.interpreter, self.home.root)):
            if any(unicodedata.category(character) in ("Cc", "Cs") for character in path):
                raise Refusal(_UNWRITABLE_PATH.fill(path=repr(path)), Cause.CONFLICT)
        # -P, so that nothing in the folder that it starts in is taken for one of our modules.
        program = [str(self.interpreter), "-P", "-m", "openbiliclaw"]
        return [*program, "--home", str(self.home.root), "serve", "--no-browser"]

    def _compared(self, entry: Entry | None) -> tuple[AutostartState, Text]:
        words = list(entry.command) if entry else []
        program = Path(words[0] if words else "")
        home = Path(words[words.index("--home") + 1]) if "--home" in words[:-1] else self.home.root
        state: AutostartState
        if entry is None:
            state = "off"
        elif not _is_there(program):
            state = "vanished"
        elif home.resolve() != self.home.root.resolve():
            state = "other_home"
        # One environment has several names for its interpreter, and all environments may link to one file.
        elif program.parent.resolve() != self.interpreter.parent.resolve():
            state = "other_install"
        else:
            state = "on" if entry.is_allowed else "switched_off"
        return state, _MESSAGES[state].fill(home=home, program=program)


def _is_there(program: Path) -> bool:
    try:
        return program.is_file()
    except OSError:
        return False
