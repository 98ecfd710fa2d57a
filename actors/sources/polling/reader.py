"""Fetches from the user's own addresses, with one request to a host at a time."""

from collections import defaultdict
from collections.abc import Mapping

import trio

from actors.contracts.source import Access, Fetched
from actors.sources.fetching import Unreachable, origin
from actors.sources.polling.addresses import Address
from actors.sources.polling.failures import NoAnswer, SiteFailure, check_answer
from storage.wording import Cause, Refusal

USER_AGENT = "OpenBiliClaw (personal feed reader)"
PAGE_TYPES = "text/html, */*;q=0.8"


class Reader:
    def __init__(self, access: Access, accept: str) -> None:
        self.world = access.world
        self._access = access
        self._headers = {"User-Agent": USER_AGENT, "Accept": accept}
        self._turns = defaultdict[str, trio.StrictFIFOLock](trio.StrictFIFOLock)

    async def get(self, address: Address, validators: Mapping[str, str] | None = None) -> Fetched:
        """The document, or a 304 if validators were sent. Raises SiteFailure."""
        answer = await self.ask(address, validators)
        if not (validators and answer.status == 304):
            check_answer(address.url, answer, self.world.now())
        return answer

    async def ask(
        self, address: Address, validators: Mapping[str, str] | None = None, *, slow: bool = False
    ) -> Fetched:
        """Whatever its status. Raises SiteFailure."""
        headers = {**self._headers, **(validators or {})}
        try:
            async with self._turns[origin(address.url)[0]]:
                return await self._access.get(
                    address.url, headers, slow=slow, redirects=True, public_only=address.public_only
                )
        except Unreachable as unreachable:
            raise NoAnswer(unreachable.text) from unreachable
        except Refusal as refusal:
            if refusal.cause in (Cause.FORBIDDEN, Cause.TOO_LARGE):
                raise SiteFailure(refusal.text) from refusal
            raise
