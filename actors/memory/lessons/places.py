"""The address and the key of each server that holds copies. Deleting there must outlive a change of settings."""

import json
from collections.abc import Collection
from contextlib import suppress

from actors.contracts.source import Changed
from actors.memory.lessons.openviking import Address
from actors.settings.keeper import SettingsKeeper
from actors.sources.json_fields import Fields, parsed
from storage.secrets import Secret

_SECRET = "copies in openviking "


class Places:
    def __init__(self, settings: SettingsKeeper) -> None:
        self._settings = settings

    @property
    def known(self) -> dict[str, Address]:
        found = {}
        for name, secret in self._settings.secrets.value.items():
            if name.startswith(_SECRET):
                with suppress(Changed):
                    kept = Fields(parsed(secret.value))
                    found[name.removeprefix(_SECRET)] = Address(kept.text("url"), kept.text("key"))
        return found

    def at(self, address: Address | None) -> str | None:
        return next((place for place, known in self.known.items() if known == address), None)

    async def keep(self, place: str, address: Address) -> None:
        secret = Secret(json.dumps({"url": address.base_url, "key": address.api_key}))
        await self._settings.keep_secret(_SECRET + place, secret)

    async def keep_only(self, places: Collection[str | None]) -> None:
        for place in self.known.keys() - places:
            await self._settings.keep_secret(_SECRET + place, None)
