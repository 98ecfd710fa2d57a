"""Windows: a value under the user's own Run key."""

import os
import re
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from actors.contracts.world import World
from gateway.operations.autostart.starter import Entry
from storage.wording import Cause, Refusal, Text

T = TypeVar("T")

_NAME = "OpenBiliClaw"
_RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
# Task Manager and Settings keep their own switch here. An odd first byte is off.
_APPROVED = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"
# Windows passes over a longer command in silence.
LONGEST_COMMAND = 260

_TOO_LONG = Text(
    "启动命令有 {length} 个字符，Windows 最多接受 {most} 个。请把程序或数据文件夹移到路径更短的地方。",
    "The command has {length} characters, and Windows takes {most}. "
    "Move the program or its data folder to a shorter path.",
)
_A_VARIABLE = Text(
    "Windows 可能把路径里的 %{name}% 当成变量。请给那个文件夹改个名字。",
    "Windows may take the %{name}% in the path for a variable. Rename that folder.",
)
_DENIED = Text(
    "Windows 不允许访问启动项（{why}）。可能是安全软件拦下了，请在那里放行后再试。",
    "Windows refused access to the start-up list ({why}). If security software stopped it, allow it there.",
)


class RunKey:
    location = rf"HKEY_CURRENT_USER\{_RUN}\{_NAME}"

    def __init__(self, world: World, winreg: ModuleType) -> None:
        self._world, self._winreg = world, winreg

    async def installed(self) -> Entry | None:
        line, approval = await self._in_registry(lambda: (self._value(_RUN), self._value(_APPROVED)))
        if line is None:
            return None
        # No Windows path holds a quote, so none is escaped.
        command = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|([^ \t]+)', str(line))]
        return Entry(command, not (isinstance(approval, bytes) and approval and approval[0] % 2))

    async def install(self, command: Sequence[str]) -> None:
        program = await self._world.blocking(lambda: _windowless(Path(command[0])))
        line = subprocess.list2cmdline([program, *command[1:]])
        if len(line) > LONGEST_COMMAND:
            raise Refusal(_TOO_LONG.fill(length=len(line), most=LONGEST_COMMAND), Cause.CONFLICT)
        if name := next((name for name in line.split("%")[1:-1] if name in os.environ), None):
            raise Refusal(_A_VARIABLE.fill(name=name), Cause.CONFLICT)
        await self._in_registry(lambda: self._set(line))
        await self._in_registry(lambda: self._delete(_APPROVED))

    async def remove(self) -> None:
        await self._in_registry(lambda: self._delete(_RUN))
        await self._in_registry(lambda: self._delete(_APPROVED))

    async def _in_registry(self, work: Callable[[], T]) -> T:
        try:
            return await self._world.blocking(work)
        except OSError as error:
            raise Refusal(_DENIED.fill(why=error.strerror), Cause.CONFLICT) from error

    def _value(self, path: str) -> object:
        winreg = self._winreg
        try:
            with winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
                return winreg.QueryValueEx(key, _NAME)[0]
        except FileNotFoundError:
            return None

    def _set(self, line: str) -> None:
        winreg = self._winreg
        with winreg.CreateKeyEx(winreg.HKEY_CURRENT_USER, _RUN, 0, winreg.KEY_SET_VALUE) as key:
            winreg.SetValueEx(key, _NAME, 0, winreg.REG_SZ, line)

    def _delete(self, path: str) -> None:
        winreg = self._winreg
        with (
            suppress(FileNotFoundError),
            winreg.OpenKey(winreg.HKEY_CURRENT_USER, path, 0, winreg.KEY_SET_VALUE) as key,
        ):
            winreg.DeleteValue(key, _NAME)


def _windowless(interpreter: Path) -> Path:
    beside = interpreter.with_name("pythonw.exe")
    return beside if beside.exists() else interpreter
