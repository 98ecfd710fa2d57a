"""Anonymous requests to InnerTube, the JSON interface that YouTube's own pages use."""

from collections.abc import Mapping

from actors.contracts.source import Access, Changed, Fetched, Trouble
from actors.contracts.world import HOUR_S
from actors.sources.guarded import RiskControl
from actors.sources.json_fields import Fields, parsed
from actors.sources.platforms.youtube.tree import found, words
from actors.sources.retry_after import retry_after_s
from actors.sources.visits import failed, too_fast
from storage.wording import Text

LABEL = Text("YouTube", "YouTube")
SITE = "https://www.youtube.com"
CHARTS = "https://charts.youtube.com"
CLIENT_VERSION = "2.20260603.05.00"

# Counts and ages come as display text, which is read in English.
_LOCALE = {"hl": "en", "gl": "US"}
_CLIENTS = {
    SITE: {"clientName": "WEB", "clientVersion": CLIENT_VERSION},
    CHARTS: {"clientName": "WEB_MUSIC_ANALYTICS", "clientVersion": "2.0"},
}
# The cookie declines optional cookies, so that no consent page comes in between.
_HEADERS = {"User-Agent": "OpenBiliClaw", "Cookie": "SOCS=CAE="}
_WEB_CLIENT = {"X-YouTube-Client-Name": "1", "X-YouTube-Client-Version": CLIENT_VERSION}
_CHALLENGED = Text("YouTube 要求人机验证。", "YouTube is asking for proof that this is not a bot.")


class Rejected(Trouble):
    """An id or a page's token is not, or no longer, one that the site takes."""


class Api:
    def __init__(self, access: Access) -> None:
        self._access = access

    async def call(
        self, endpoint: str, fields: Mapping[str, str], *, site: str = SITE, slow: bool = False
    ) -> Fields:
        url = f"{self._access.base_url or site}/youtubei/v1/{endpoint}?prettyPrint=false"
        headers = {**_HEADERS, **(_WEB_CLIENT if site == SITE else {}), "Origin": site, "Referer": f"{site}/"}
        body = {"context": {"client": _CLIENTS[site] | _LOCALE}, **fields}
        fetched = await self._access.post(url, headers, body, slow=slow)
        self._check_not_blocked(fetched)
        if fetched.status in (400, 404):
            raise Rejected(failed(LABEL, f"HTTP {fetched.status}").text)
        if fetched.status != 200:
            raise failed(LABEL, f"HTTP {fetched.status}")
        answer = parsed(fetched.body)
        if not isinstance(answer, dict):
            raise Changed
        _check_playability(Fields(answer).part("playabilityStatus"))
        return Fields(answer)

    async def channel_feed(self, channel_id: str) -> bytes:
        """Nothing if it fails, as it does for days at a time even for a healthy channel."""
        url = f"{self._access.base_url or SITE}/feeds/videos.xml?channel_id={channel_id}"
        fetched = await self._access.get(url, _HEADERS)
        self._check_not_blocked(fetched)
        return fetched.body if fetched.status == 200 else b""

    def _check_not_blocked(self, fetched: Fetched) -> None:
        if fetched.status == 429:
            raise too_fast(LABEL, retry_after_s(fetched, self._access.world.now(), least_s=HOUR_S))
        if "/sorry/" in fetched.headers.get("location", ""):
            raise RiskControl(_CHALLENGED, HOUR_S)


def _check_playability(status: Fields) -> None:
    screen = status.raw("errorScreen")
    said = " ".join([status.text("reason"), *map(words, found(screen, "subreason"))]).lower()
    # A private or age-restricted video asks to sign in too, but only for itself.
    if "not a bot" in said or found(screen, "playerCaptchaViewModel"):
        raise RiskControl(_CHALLENGED, HOUR_S)
    if "try again later" in said:
        raise too_fast(LABEL, HOUR_S)
