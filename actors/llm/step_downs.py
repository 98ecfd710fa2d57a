"""The request options that each server has refused, kept across restarts."""

import hashlib
import logging

from attrs import Factory, frozen

from storage import notes
from storage.database import Database
from storage.settings import InstanceSettings
from storage.wording import Refusal

log = logging.getLogger(__name__)

KEPT = 32
_NOTE = "llm:step_downs"


@frozen
class _Note:
    avoided: dict[str, list[str]] = Factory(dict)


class StepDowns:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._note = _Note()

    async def load(self) -> None:
        self._note = await self._database.read(lambda db: notes.load(db, _NOTE, _Note))

    def avoided(self, settings: InstanceSettings) -> frozenset[str]:
        return frozenset(self._note.avoided.get(_server(settings), ()))

    async def remember(self, settings: InstanceSettings, avoided: frozenset[str]) -> None:
        if avoided <= self.avoided(settings):
            return
        known = self._note.avoided | {_server(settings): sorted(avoided | self.avoided(settings))}
        self._note = _Note(dict(list(known.items())[-KEPT:]))
        try:
            await self._database.write(lambda db: notes.save(db, _NOTE, self._note))
        except Refusal as refusal:
            log.warning("A model's refused options will be forgotten at the next start: %s", refusal)


def _server(settings: InstanceSettings) -> str:
    """A digest, since an address may hold a password."""
    named = f"{settings.provider} {settings.base_url.rstrip('/')} {settings.model}"
    return hashlib.sha256(named.encode()).hexdigest()[:16]
