"""Requests to Bangumi's API, and what their statuses mean."""

from collections.abc import Mapping
from typing import TypeAlias
from urllib.parse import urlencode

from actors.contracts.source import Access, Fetched, Trouble
from actors.contracts.world import HOUR_S
from actors.sources.json_fields import parsed
from actors.sources.retry_after import retry_after_s
from actors.sources.visits import failed, too_fast
from storage.secrets import Secret
from storage.wording import Text

LABEL = Text("Bangumi", "Bangumi")
API = "https://api.bgm.tv"

Parameters: TypeAlias = Mapping[str, str | int]


class BadRequest(Trouble):
    """Also the answer to an offset past the end of a list."""


class BadToken(Trouble):
    """It is refused even where none is needed."""


class Missing(Trouble):
    """There is no such subject or user, or it is for adults."""


# The site asks for the developer, the application and its version, and refuses a library's own name.
_HEADERS = {"User-Agent": "openbiliclaw/OpenBiliClaw/0.1"}
_FAILURES = {400: BadRequest, 401: BadToken, 404: Missing}


class Api:
    def __init__(self, access: Access) -> None:
        self._access = access

    async def get(self, path: str, parameters: Parameters, token: Secret | None = None) -> object:
        headers = _HEADERS | ({"Authorization": f"Bearer {token.value}"} if token else {})
        # A merged subject redirects to its new number. A token is never taken anywhere else.
        return self._read(
            await self._access.get(self._url(path, parameters), headers, redirects=token is None)
        )

    async def search(self, parameters: Parameters, body: object) -> object:
        url = self._url("/v0/search/subjects", parameters)
        return self._read(await self._access.post(url, _HEADERS, body, slow=True))

    def _url(self, path: str, parameters: Parameters) -> str:
        return f"{self._access.base_url or API}{path}?{urlencode(parameters)}".removesuffix("?")

    def _read(self, fetched: Fetched) -> object:
        if fetched.status == 429:
            raise too_fast(LABEL, retry_after_s(fetched, self._access.world.now(), least_s=HOUR_S))
        if fetched.status != 200:
            raise _FAILURES.get(fetched.status, Trouble)(failed(LABEL, f"HTTP {fetched.status}").text)
        return parsed(fetched.body)
