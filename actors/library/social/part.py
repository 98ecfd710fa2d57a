"""What the feed and the cover songs share as outlets of the ledger."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Generic, TypeVar

from actors.contracts.skill import SOCIAL
from actors.contracts.surroundings import Surroundings
from actors.contracts.writing import Declined
from actors.library.social.provider import PROTOCOL, Provider, expect
from actors.sources.json_fields import Fields
from storage import writes
from storage.settings import ServiceSettings
from storage.wording import Cause, Refusal, Text
from storage.writes import Account, Hindrance, Intent

S = TypeVar("S", bound=ServiceSettings)

_UNAVAILABLE = Text(
    "{label}不可用：它需要一个你自己提供的服务。用 openbiliclaw social setup-{part} 来设置。",
    "{label} is unavailable: it needs a service that you supply. Set it up with: openbiliclaw social setup-{part}",
)
_MOVED = Text("社交服务的设置已经变了。", "The social service's settings have changed since.")
_NO_PROBE = Text("没有设置 probe_path，所以无法测试。", "It has no probe_path, so it cannot be tested.")


class Part(ABC, Generic[S]):
    # Its section under [social].
    section: str
    name: str
    label: Text
    actions: Mapping[str, Text]

    def __init__(self, around: Surroundings) -> None:
        self._around = around

    @property
    @abstractmethod
    def settings(self) -> S: ...

    @property
    def account(self) -> Account | None:
        """The address is part of it, so that no permission passes to another service."""
        return self._account(self.settings) if self.settings.enabled else None

    def lacks(self) -> Text | None:
        return None if self.settings.enabled else _UNAVAILABLE.fill(label=self.label, part=self.section)

    def require(self) -> S:
        if lack := self.lacks():
            raise Declined(lack, Hindrance.UNSUPPORTED)
        self._around.skills.value.require(SOCIAL)
        return self.settings

    async def probe(self) -> Fields:
        settings, provider = await self._reach()
        if not settings.probe_path:
            raise Refusal(_NO_PROBE, Cause.CONFLICT)
        reply = await provider.ask(settings.probe_path)
        expect(reply, "status", "ready")
        expect(reply, "protocol", PROTOCOL)
        return reply

    @abstractmethod
    def _account(self, settings: S) -> Account: ...

    async def _reach(self, account_id: str = "") -> tuple[S, Provider]:
        """One exchange keeps to these settings, whatever is saved meanwhile."""
        settings = self.require()
        if account_id and account_id != self._account(settings).id:
            raise Declined(_MOVED)
        provider = Provider(self._around.world, settings)
        await provider.check_reach()
        return settings, provider

    async def _write_id(self, account: Account, intent: Intent) -> str:
        """Of the write in hand. The ledger lets no two alike be open at once."""
        write = await self._around.database.read(lambda db: writes.open_twin(db, self.name, account, intent))
        assert write, "only the ledger calls an outlet"
        return write.id


def request_id(write_id: str) -> str:
    """As whoever asked gave it, without the ledger's word for where it came from."""
    return write_id.split(":", 1)[-1]
