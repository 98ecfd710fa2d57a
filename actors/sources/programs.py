"""The user's own command-line client for a platform, tried before the source's other ways if they chose it."""

import math
import os
import re
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import trio
from attrs import frozen

from actors.contracts.source import Access, Blocked, Changed, NoBrowser, Trouble
from actors.contracts.world import DAY_S, HOUR_S
from actors.sources import processes
from actors.sources.json_fields import Fields, parsed
from storage.records import clean_text
from storage.wording import Text

T = TypeVar("T")

TIMEOUT_S = 90.0
MAX_BYTES = 8 * 2**20
COOL_DOWN_S = 900.0
# Every run costs a request, so a command that failed is left alone for this long.
SET_ASIDE_S = HOUR_S

# A pipe on Windows would otherwise get the system's code page.
_VARIABLES = {"PYTHONIOENCODING": "utf-8"}
# On Windows these programs expand variables and file patterns in their arguments themselves.
_EXPANDED = re.compile(r"[%$*?\[~]")

_MISSING = Text("没有找到 {name} 命令。", "The {name} command was not found.")
_NOT_STARTED = Text("{name} 命令无法启动。", "The {name} command could not be started.")
_LOGGED_OUT = Text("{name} 命令还没有登录。", "The {name} command is not logged in.")
_FAILED = Text("{name} 命令没有给出可用的结果。", "The {name} command gave no usable answer.")
_LIMITED = Text("{name} 命令遇到了频率限制。", "The {name} command ran into a rate limit.")
_RESTRICTED = Text(
    "{name} 命令提示账号受到限制，请自己打开网站看一下。",
    "The {name} command says that the account is restricted. Open the site yourself.",
)
_TOO_SLOW = Text(
    "{name} 命令迟迟没有结束，可能遇到了频率限制。",
    "The {name} command did not finish in time, perhaps because of a rate limit.",
)


@frozen
class Command:
    """Only `operand` may hold anything but our own words."""

    verb: str
    options: tuple[str, ...] = ()
    operand: str = ""
    slow: bool = False

    @property
    def arguments(self) -> list[str]:
        operand = ["--", clean_text(_EXPANDED.sub(" ", self.operand), 200)] if self.operand else []
        return [self.verb, "--json", *self.options, *operand]


class _Failed(Trouble):
    """The program is of no use just now, for a reason that is no limit of the platform's."""


class _NorBrowser(NoBrowser):
    """Names what was wrong with the program too, which is what its user will want to mend."""

    def __init__(self, why: Text) -> None:
        Trouble.__init__(self, Text("{why}{also}", "{why} {also}").fill(why=why, also=NoBrowser().text))


class Program:
    """One that prints `{"ok": true, "data": …}` or `{"ok": false, "error": {"code": …, "message": …}}`."""

    def __init__(self, access: Access, name: str, *, restricted: str = "") -> None:
        """`restricted` is a regular expression for the error messages that tell of risk control."""
        self._access, self._name, self._restricted = access, name, restricted
        # By verb, because one command of a program can break while the others work.
        self._failed_at_s: dict[str, float] = {}

    async def first(
        self, command: Command, read: Callable[[object], T], otherwise: Callable[[], Awaitable[T]]
    ) -> T:
        """`read` takes the program's data, and raises `Changed` to reject it. A limit ends the whole call."""
        if not self._access.may_use_program:
            return await otherwise()
        since_s = self._access.world.now() - self._failed_at_s.get(command.verb, -math.inf)
        if 0 <= since_s < SET_ASIDE_S and self._access.has_browser:
            return await otherwise()
        try:
            return read(await self._run(command))
        except (_Failed, Changed) as failure:
            why = failure.text if isinstance(failure, _Failed) else self._say(_FAILED)
        self._failed_at_s[command.verb] = self._access.world.now()
        try:
            return await otherwise()
        except NoBrowser:
            raise _NorBrowser(why) from None

    async def _run(self, command: Command) -> object:
        world = self._access.world
        if (path := await world.blocking(lambda: find_on_path(self._name))) is None:
            raise _Failed(self._say(_MISSING))
        await self._access.pace(slow=command.slow)
        variables = {**_VARIABLES, **self._access.proxy_variables}
        try:
            process = await world.spawn([str(path), *command.arguments], variables)
        except OSError:
            raise _Failed(self._say(_NOT_STARTED)) from None
        try:
            with trio.fail_after(TIMEOUT_S):
                answer = Fields(parsed(await _output_of(process)))
        except trio.TooSlowError:
            # These programs wait out a rate limit in silence, so to go another way might be to get round one.
            self._failed_at_s[command.verb] = world.now()
            raise Blocked(self._say(_TOO_SLOW), COOL_DOWN_S) from None
        finally:
            await processes.end(process)
        if answer.raw("ok") is not True:
            raise self._trouble(answer.part("error"))
        return answer.raw("data")

    def _trouble(self, error: Fields) -> Trouble:
        """Its message may quote a cookie, so it is never passed on."""
        code, message = error.text("code"), error.text("message")
        if self._restricted and re.search(self._restricted, message):
            return Blocked(self._say(_RESTRICTED), DAY_S)
        if code == "rate_limited":
            stated = re.search(r"retry after ([0-9]{1,5})s", message)
            return Blocked(self._say(_LIMITED), max(COOL_DOWN_S, int(stated[1]) if stated else 0))
        return _Failed(self._say(_LOGGED_OUT if code == "not_authenticated" else _FAILED))

    def _say(self, sentence: Text) -> Text:
        return sentence.fill(name=self._name)


def find_on_path(name: str, system: str = sys.platform) -> Path | None:
    """Unlike `shutil.which`, never in the current folder, and never a batch file, which a shell would run."""
    file_name = f"{name}.exe" if system == "win32" else name
    paths = (Path(folder.strip('"'), file_name) for folder in os.get_exec_path())
    return next(
        (one for one in paths if one.is_absolute() and os.access(one, os.X_OK) and one.is_file()), None
    )


async def _output_of(process: trio.Process) -> bytes:
    assert process.stdin and process.stdout
    # A question of the program's gets no answer, rather than a wait.
    await process.stdin.aclose()
    output = bytearray()
    async for chunk in process.stdout:
        output += chunk
        if len(output) > MAX_BYTES:
            raise Changed
    await process.wait()
    return bytes(output)
