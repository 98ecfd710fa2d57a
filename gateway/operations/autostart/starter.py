"""What each system's way of starting a program at login has to offer, and what those that use files share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import trio
from attrs import frozen

from actors.contracts.world import World
from storage.home import cannot_read, cannot_write, write_private
from storage.wording import Cause, Refusal, Text

TIMEOUT_S = 15.0


@frozen
class Entry:
    # Empty if it was edited into something that we cannot read.
    command: Sequence[str]
    # False once the user has switched it off in the system's own settings.
    is_allowed: bool


class Starter(Protocol):
    """No method starts or stops anything now. Each raises `Refusal` with the cause."""

    @property
    def location(self) -> str: ...

    async def installed(self) -> Entry | None: ...

    async def install(self, command: Sequence[str]) -> None: ...

    async def remove(self) -> None: ...


@frozen
class Answer:
    status: int
    printed: str


async def ask_program(world: World, *command: str) -> Answer:
    try:
        process = await world.spawn(command, {})
    except OSError as error:
        missing = Text("无法运行 {program}：{why}。", "Cannot run {program}: {why}.")
        raise Refusal(missing.fill(program=command[0], why=error.strerror), Cause.CONFLICT) from error
    assert process.stdin and process.stdout
    try:
        with trio.fail_after(TIMEOUT_S):
            async with process.stdin, process.stdout:
                printed = b"".join([chunk async for chunk in process.stdout])
            return Answer(await process.wait(), printed.decode(errors="replace"))
    except trio.TooSlowError:
        silent = Text("{program} 迟迟没有回应。", "{program} did not answer in time.")
        raise Refusal(silent.fill(program=command[0]), Cause.CONFLICT) from None
    finally:
        process.kill()
        with trio.CancelScope(shield=True):
            await process.wait()


async def run_program(world: World, *command: str) -> None:
    if status := (await ask_program(world, *command)).status:
        failed = Text(
            "“{command}”失败了（退出码 {status}）。在终端里运行它可以看到原因。",
            "“{command}” failed with status {status}. Run it in a terminal to see why.",
        )
        raise Refusal(failed.fill(command=" ".join(command), status=status), Cause.CONFLICT)


@frozen
class EntryFile:
    world: World
    path: Path

    async def read(self) -> bytes | None:
        try:
            return await self.world.blocking(self.path.read_bytes)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise cannot_read(self.path, error) from error

    async def write_and_enable(self, text: str, *enabling: str) -> None:
        """If the system will not take the new entry, the one before it is put back."""
        before = await self.read()
        await self._write(text)
        try:
            await run_program(self.world, *enabling)
        except Refusal:
            await (self.remove() if before is None else self._write(before.decode(errors="replace")))
            raise

    async def remove(self) -> None:
        try:
            await self.world.blocking(lambda: self.path.unlink(missing_ok=True))
        except OSError as error:
            raise cannot_write(self.path, error) from error

    async def _write(self, text: str) -> None:
        try:
            await self.world.blocking(lambda: self.path.parent.mkdir(parents=True, exist_ok=True))
        except OSError as error:
            raise cannot_write(self.path.parent, error) from error
        await self.world.blocking(lambda: write_private(self.path, text))
