"""The only writer of the settings and the secrets. Everyone else reads its snapshots."""

from collections.abc import Mapping
from functools import partial
from typing import assert_never

from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.surroundings import Surroundings
from storage.home import Home
from storage.secrets import Secret, load_secrets, save_secrets
from storage.settings import KeyPath
from storage.settings_file import change_setting
from supervision.latest import Latest
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started


@frozen
class _Change:
    path: KeyPath
    value: object
    reply: Reply[None]


@frozen
class _KeepSecret:
    name: str
    secret: Secret | None
    reply: Reply[None]


class SettingsKeeper:
    def __init__(self, around: Surroundings, home: Home) -> None:
        self.mailbox = Mailbox[_Change | _KeepSecret](8)
        self.secrets = Latest[Mapping[str, Secret]](load_secrets(home))
        self._around = around
        self._home = home

    async def change(self, path: KeyPath, value: object) -> None:
        await self.mailbox.ask(partial(_Change, path, value))

    async def switch_source(self, name: str, *, on: bool) -> None:
        if self._around.settings.value.source(name).enabled is not on:
            await self.change(("sources", name, "enabled"), on)

    async def keep_secret(self, name: str, secret: Secret | None) -> None:
        await self.mailbox.ask(partial(_KeepSecret, name, secret))

    async def run(self, started: Started) -> None:
        started()
        async for message in self.mailbox:
            match message:
                case _Change(path, value, reply):
                    await answer(reply, self._change(path, value))
                case _KeepSecret(name, secret, reply):
                    await answer(reply, self._keep_secret(name, secret))
                case _:
                    assert_never(message)

    async def _change(self, path: KeyPath, value: object) -> None:
        settings = await self._around.world.blocking(partial(change_setting, self._home, path, value))
        self._around.settings.publish(settings)

    async def _keep_secret(self, name: str, secret: Secret | None) -> None:
        secrets = {key: kept for key, kept in {**self.secrets.value, name: secret}.items() if kept}
        await self._around.world.blocking(partial(save_secrets, self._home, secrets))
        self.secrets.publish(secrets)
