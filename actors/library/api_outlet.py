"""A platform that is written to through its own API, with the login that we keep for it."""

from collections.abc import Mapping, Sequence

from actors.contracts.source import Blocked, LoggedOut
from actors.contracts.writing import Declined, Leaving, Writes
from actors.sources.link import Link
from storage.wording import Refusal, Text
from storage.writes import Account, Hindrance, Intent


class ApiOutlet:
    def __init__(self, link: Link) -> None:
        self._link = link
        self.name, self.label = link.source.name, link.source.label
        self.actions: Mapping[str, Text] = link.source.actions

    @property
    def account(self) -> Account | None:
        """A cookie that the platform has never put a name to is not a login."""
        standing = self._link.standing.value
        return (
            Account(standing.account_id, standing.account_name)
            if self._link.login and standing.account_id
            else None
        )

    async def send(self, account: Account, intent: Intent, leaving: Leaving) -> str:
        has_left, stop = False, None

        async def leave() -> None:
            nonlocal has_left
            await leaving()
            has_left = True

        async def work(client: Writes) -> str:
            nonlocal stop
            try:
                return await client.writer().send(account, intent, leave)
            except (Blocked, LoggedOut) as trouble:
                # The link rewords these as it cools down. Either is the platform's plain no.
                stop = Hindrance.RATE_LIMITED if isinstance(trouble, Blocked) else Hindrance.LOGIN_REQUIRED
                raise

        try:
            return await self._link.use(Writes, work, asked_by_user=True)
        except Declined:
            raise
        except Refusal as refusal:
            if hindrance := stop or (self._link.is_resting and not has_left and Hindrance.RATE_LIMITED):
                raise Declined(refusal.text, hindrance) from refusal
            raise

    async def look_for(self, account: Account, intent: Intent, since_s: float) -> Sequence[str]:
        return await self._link.use(
            Writes, lambda client: client.writer().look_for(account, intent, since_s), asked_by_user=True
        )
