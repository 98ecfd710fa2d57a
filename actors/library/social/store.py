"""The folder of audio. A file is listed before it is written, so no crash can take the folder over its bounds."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from actors.contracts.surroundings import Surroundings
from actors.library.social import audio, records
from actors.library.social.audio import Sound
from actors.library.social.records import Asset, Records
from storage.forgetting.selection import Selection
from storage.forgetting.words import Words
from storage.home import cannot_write, write_private
from storage.records import clean_text
from storage.wording import Cause, Refusal, Text
from supervision.lane import Lane

_DAMAGED = Text(
    "{path} 丢失了，或者和它的 SHA-256 对不上。请重新添加这段音频。",
    "{path} is missing, or no longer matches its SHA-256. Add the audio again.",
)


class Store:
    def __init__(self, around: Surroundings, folder: Path) -> None:
        self._world, self._database, self._folder = around.world, around.database, folder
        # A change to the list and its effect on the folder are one turn.
        self._lane = Lane()

    def path_of(self, asset: Asset) -> Path:
        return self._folder / (asset.id + audio.SUFFIXES[asset.mime])

    async def add(self, path: Path) -> Asset:
        sound = await self._world.blocking(lambda: audio.checked(audio.read(path)))
        return await self.keep(sound, clean_text(path.name, 200))

    async def keep(self, sound: Sound, name: str, for_job: str = "") -> Asset:
        """Keeping the same audio again takes no room, and mends its file."""
        asset = Asset(
            sound.id, name, sound.mime, sound.sha256, len(sound.data), self._world.now(), bool(for_job)
        )
        async with self._lane.turn(urgent=False):
            kept = await self._list(partial(records.list_asset, asset=asset, for_job=for_job))
            await self._world.blocking(partial(self._write, asset, sound.data))
        return kept.asset(asset.id)

    async def sound(self, asset: Asset) -> Sound:
        def read() -> Sound:
            try:
                sound = audio.checked(audio.read(self.path_of(asset)), asset.mime)
            except Refusal:
                sound = None
            if sound is None or sound.sha256 != asset.sha256:
                raise Refusal(_DAMAGED.fill(path=self.path_of(asset)), Cause.CONFLICT)
            return sound

        return await self._world.blocking(read)

    async def remove(self, names: list[str]) -> None:
        async with self._lane.turn(urgent=False):
            await self._list(partial(records.remove, names=names))

    async def forget(self, selection: Selection, said: Words) -> None:
        async with self._lane.turn(urgent=True):
            await self._list(partial(records.forget, selection=selection, said=said))

    async def _list(self, change: Callable[[Connection], Records]) -> Records:
        kept = await self._database.write(change, urgent=True)
        await self._world.blocking(partial(self._sweep, kept))
        return kept

    def _sweep(self, kept: Records) -> None:
        """Also takes what a crash left: a draft, or a file that had been struck from the list."""
        listed = set(map(self.path_of, kept.assets))
        try:
            for pattern in (f"{audio.PREFIX}*", f".{audio.PREFIX}*"):
                for path in set(self._folder.glob(pattern)) - listed:
                    path.unlink(missing_ok=True)
        except OSError as error:
            raise cannot_write(self._folder, error) from error

    def _write(self, asset: Asset, data: bytes) -> None:
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise cannot_write(self._folder, error) from error
        write_private(self.path_of(asset), data)
