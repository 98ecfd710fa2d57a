"""Requests made the way Bilibili's own pages make them: with a device cookie, and signed where needed."""

from collections.abc import Mapping

from actors.contracts.platforms import split_web_url, under, web_url
from actors.contracts.source import Access, Fetched
from actors.contracts.world import HOUR_S
from actors.contracts.writing import Leaving
from actors.sources.json_fields import Fields, parsed, required
from actors.sources.platforms.bilibili import cookies, wbi
from actors.sources.platforms.bilibili.answers import (
    Answer,
    challenge,
    check_not_blocked,
    cookies_set,
    read_answer,
)
from storage.secrets import Secret

API = "https://api.bilibili.com"
MESSAGES = "https://api.vc.bilibili.com"
PASSPORT = "https://passport.bilibili.com"
NAV = "/x/web-interface/nav"
VIEW = "/x/web-interface/wbi/view"
KEY_LIFE_S = HOUR_S

_TICKET_HOSTS = ("passport.bilibili.com", "passport.biligame.com")
_FILE_HOSTS = ("hdslb.com",)
_BROWSER = {
    "User-Agent": (
        "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 "
        "(KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
    ),
    "Referer": "https://www.bilibili.com/",
}


class Api:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._device = ""
        self._key = ""
        self._key_fetched_s = 0.0

    @property
    def login(self) -> Secret | None:
        """For what anyone may read, and the account may read more of."""
        return self._access.login and cookies.from_pasted(self._access.login)

    async def call(
        self,
        path: str,
        parameters: wbi.Parameters,
        *,
        signed: bool = False,
        slow: bool = False,
        login: Secret | None = None,
        site: str = API,
    ) -> Answer:
        """A challenge may only mean that the keys were changed, so it gets one more try with new ones."""
        for _ in range(2):
            headers = {**_BROWSER, "Cookie": await self._cookie(login)}
            if signed:
                query = wbi.sign(parameters, await self._signing_key(), self._access.world.now())
            else:
                query = wbi.encode(parameters)
            url = self._url(site, path, query)
            answer = read_answer(await self._access.get(url, headers, slow=slow), self._access.world.now())
            if not answer.challenged:
                return answer
            self.forget_key()
        raise challenge()

    async def submit(
        self, path: str, form: Mapping[str, str], login: Secret, leaving: Leaving, site: str = API
    ) -> Answer:
        """Never tried again, since no write takes an idempotency key."""
        headers = {**_BROWSER, "Cookie": await self._cookie(login)}
        return self._unchallenged(await self._access.submit(self._url(site, path), headers, form, leaving))

    def forget_key(self) -> None:
        self._key = ""

    async def call_passport(self, path: str, parameters: wbi.Parameters) -> Answer:
        return await self._call_plainly(self._url(PASSPORT, path, wbi.encode(parameters)))

    async def redeem_ticket(self, address: str) -> list[str]:
        """The cookies that a login ticket is good for. The address came in an answer, so it is checked."""
        parts = split_web_url(address)
        if parts is None or parts.scheme != "https" or parts.netloc not in _TICKET_HOSTS:
            return []
        url = self._url(f"https://{parts.netloc}", parts.path, parts.query)
        fetched = await self._access.get(url, _BROWSER)
        check_not_blocked(fetched.status, fetched, self._access.world.now())
        return cookies_set(fetched)

    async def fetch_file(self, address: str) -> Fields | None:
        """JSON with no envelope, fetched with no cookie. The address came in an answer, so it is checked."""
        parts = split_web_url(web_url(address))
        if parts is None or not under(parts.hostname, _FILE_HOSTS):
            return None
        url = self._url(f"https://{parts.hostname}", parts.path, parts.query)
        fetched = await self._access.get(url, _BROWSER, public_only=not self._access.base_url)
        check_not_blocked(fetched.status, fetched, self._access.world.now())
        return Fields(parsed(fetched.body)) if fetched.status == 200 else None

    async def _cookie(self, login: Secret | None) -> str:
        if login and "; buvid3=" in login.value:
            return login.value
        if not self._device:
            answer = await self._call_plainly(self._url(API, "/x/web-frontend/getbuvid"))
            self._device = required(cookies.encoded(answer.fields().text("buvid")))
        return f"{login.value}; buvid3={self._device}" if login else f"buvid3={self._device}"

    async def _signing_key(self) -> str:
        if not (self._key and 0 <= self._access.world.now() - self._key_fetched_s < KEY_LIFE_S):
            # The code says "not logged in", but the pictures come all the same.
            pictures = (await self.call(NAV, {})).body.part("data").part("wbi_img")
            self._key = required(wbi.mixin_key(pictures.text("img_url"), pictures.text("sub_url")))
            self._key_fetched_s = self._access.world.now()
        return self._key

    async def _call_plainly(self, url: str) -> Answer:
        return self._unchallenged(await self._access.get(url, _BROWSER))

    def _unchallenged(self, fetched: Fetched) -> Answer:
        answer = read_answer(fetched, self._access.world.now())
        if answer.challenged:
            raise challenge()
        return answer

    def _url(self, site: str, path: str, query: str = "") -> str:
        return f"{self._access.base_url or site}{path}{'?' if query else ''}{query}"
