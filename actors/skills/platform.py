"""A skill's site as a source like any other. Its requests come back to us, and go through the source's link."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from sqlite3 import Connection

from attrs import evolve

from actors.contracts.platforms import MAX_URL_LENGTH, WEB, split_web_url
from actors.contracts.source import Access, Blocked, Fetched, Pacing, Source, Trouble
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import HOUR_S
from actors.skills.declaration import Declaration, Site
from actors.skills.items import Offered, accepted
from actors.skills.process import Request
from actors.skills.runner import Call, Runner
from actors.sources import visits
from actors.sources.fetching import origin
from actors.sources.polling.reader import USER_AGENT
from actors.sources.retry_after import cool_down_s
from storage import events
from storage.decoding import decode
from storage.forgetting.tombstones import Tombstones
from storage.records import Identity, Item, clean_text
from storage.wording import Refusal, Text

PATIENCE_S = 20.0
PACING = Pacing(gap_s=1, slow_gap_s=2, daily_requests=500, daily_slow_requests=200)

_POST_ELSEWHERE = Text("POST 只能发到来源自己的地址。", "A POST can go only to the source's own address.")
_NO_USABLE = Text(
    "{site}给出的内容都缺少网址或标题。", "Nothing that {site} offered had both a web address and a title."
)


class _Requests:
    """Those of one call. A failure is told to the skill, which may have another way."""

    def __init__(self, access: Access, site: Site, *, slow: bool) -> None:
        self._access, self._slow = access, slow
        self._label, self._address = Text.verbatim(site.label), access.base_url or site.address.rstrip("/")
        self.refusal: Refusal | None = None

    async def relay(self, request: Request) -> Mapping[str, str]:
        try:
            if isinstance(self.refusal, Blocked):
                raise self.refusal
            fetched = await self._send(request)
            self._check(fetched)
        except Refusal as refusal:
            self.refusal = refusal
            return {"refused": refusal.text.en}
        charset = fetched.headers.get("content-type", "").partition("charset=")[2].strip('"; ')
        return {
            "url": fetched.url,
            "text": await self._access.world.blocking(partial(decode, fetched.body, charset)),
        }

    async def _send(self, request: Request) -> Fetched:
        url = clean_text(request.url, MAX_URL_LENGTH)
        url = url if split_web_url(url) else f"{self._address}/{url.lstrip('/')}"
        is_own = origin(url) == origin(self._address)
        headers = {"User-Agent": USER_AGENT, **{name.title(): v for name, v in request.headers.items()}}
        # Only the first request of a search counts as one.
        slow, self._slow = self._slow, False
        if request.body is None:
            return await self._access.get(url, headers, slow=slow, redirects=True, public_only=not is_own)
        if not is_own:
            raise Trouble(_POST_ELSEWHERE)
        return await self._access.post(url, headers, json.loads(request.body), slow=slow)

    def _check(self, fetched: Fetched) -> None:
        if fetched.status == 429:
            raise visits.too_fast(self._label, cool_down_s(fetched, self._access.world.now(), usual_s=HOUR_S))
        if fetched.status in (403, 412):
            raise visits.challenged(self._label)
        if not 200 <= fetched.status < 300:
            raise visits.failed(self._label, f"HTTP {fetched.status}")


class _Client:
    around: Surroundings
    runner: Runner
    site: Site

    def __init__(self, access: Access) -> None:
        self._access = access

    async def _items(self, hook: str, *given: object) -> Sequence[Item]:
        around, requests = self.around, _Requests(self._access, self.site, slow=hook == "search")
        try:
            call = Call(hook, given, PATIENCE_S, requests.relay, tells_problems=True)
            offered = await self.runner.ask(call, list[Offered])
        except Refusal as refusal:
            # Ours is in both languages, and of the kind that the link acts on.
            raise requests.refusal or refusal from None
        if isinstance(requests.refusal, Blocked):
            raise requests.refusal
        read = (accepted(one, self.runner.name, around.platforms, around.world.now()) for one in offered)
        if not (items := list(filter(None, read))) and offered:
            raise Trouble(_NO_USABLE.fill(site=self.site.label))
        return await around.database.read(partial(_not_met_as_web_pages, items))


class _Searching(_Client):
    async def search(self, text: str, page: int) -> Sequence[Item]:
        return await self._items("search", text, page)


class _Ranking(_Client):
    async def ranking(self, _section: str) -> Sequence[Item]:
        return await self._items("popular")


class _Relating(_Client):
    async def related(self, identity: Identity) -> Sequence[Item]:
        return await self._items("related", identity.url)


class _Listing(_Client):
    async def uploads(self, author_id: str) -> Sequence[Item]:
        return await self._items("uploads", author_id)


_PARTS = {"search": _Searching, "popular": _Ranking, "related": _Relating, "uploads": _Listing}


def source_of(around: Surroundings, runner: Runner, declared: Declaration, summary: Text) -> Source | None:
    if (site := declared.site) is None:
        return None
    # A source's operations are read off its client's class.
    parts = tuple(part for hook, part in _PARTS.items() if hook in declared.hooks)
    return Source(
        runner.name,
        Text.verbatim(site.label),
        summary,
        hosts=site.own_hosts,
        client=type("SkillClient", parts, {"around": around, "runner": runner, "site": site}),
        ranking_sections=("popular",) if "popular" in declared.hooks else (),
        language=site.language,
        pacing=PACING,
    )


def _not_met_as_web_pages(items: Sequence[Item], db: Connection) -> list[Item]:
    """While the skill was off its site was part of the web, and what was seen or forgotten then is filed there."""
    pages = [evolve(item, identity=evolve(item.identity, platform=WEB)) for item in items]
    met = events.seen_among(db, [page.key for page in pages]) | Tombstones(db).barred(pages)
    return [item for item, page in zip(items, pages, strict=True) if page.key not in met]
