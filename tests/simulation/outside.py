"""Everything beyond the computer: every source's stand-in, which gains new things daily, and the model servers."""

import random
from collections import deque
from importlib import import_module

import trio

from tests.running import write_catalogue
from tests.samples import TOPICS, videos
from tests.simulation.people import IN_THE_BROWSER, OVERSEAS
from tests.standins import bangumi, discourse, hackernews, v2ex, youtube
from tests.standins.bilibili import video
from tests.standins.bilibili_writes import WritableBilibili, writable_hosts
from tests.standins.critic import job_of
from tests.standins.embeddings import StandInEmbeddings
from tests.standins.feeds import StandInSite
from tests.standins.friend import Friend, part_of

# Bilibili's oldest videos go as new ones come, so that a late day costs the stand-in no more than an early one.
VIDEOS_KEPT = 400
NEW_VIDEOS = 24
OTHERS_KEPT = 24
# Past the numbers of the first videos and the catalogue's.
FIRST_NEW = 10_000
_SPOILED = {
    "429": (429, [(b"retry-after", b"120")], b"Slow down"),
    "500": (500, [], b"Something went wrong."),
    "garbage": (200, [], b'\xff{"data": [{"ti'),
    "changed": (200, [(b"content-type", b"application/json")], b'{"data": [null, 7, {"id": []}]}'),
}
SITE_FAULTS = (*_SPOILED, "hang")


class Unreliable:
    """Any ASGI app, whose next requests can be spoiled."""

    def __init__(self, app):
        self.app, self.faults, self.asked = app, deque(), 0

    async def __call__(self, scope, receive, send):
        self.asked += 1
        if not self.faults:
            return await self.app(scope, receive, send)
        if (fault := self.faults.popleft()) == "hang":
            await trio.sleep_forever()
        status, headers, body = _SPOILED[fault]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        return await send({"type": "http.response.body", "body": body})


class WatchedModel(Friend):
    """It also counts the calls in flight that can only be background work."""

    def __init__(self, **options):
        super().__init__(**options)
        self.in_background = self.most_in_background = 0
        self.ended = []

    async def _serve(self, call, send):
        is_background = part_of(call) is None and job_of(call) != "soul"
        self.in_background += is_background
        self.most_in_background = max(self.most_in_background, self.in_background)
        try:
            await super()._serve(call, send)
        finally:
            self.in_background -= is_background
            self.ended.append(call)

    def _charge(self, call, reply):
        # Nothing here looks at cached tokens, which are slow to count.
        self._cached.clear()
        return super()._charge(call, reply)


class Outside:
    def __init__(self, folder, seed, person, now, talk):
        self._chance, self._made = random.Random(f"outside {seed}"), FIRST_NEW
        self.videos = videos(VIDEOS_KEPT // len(TOPICS))
        # Someone with no Bilibili keeps their own catalogue up instead.
        self._catalogue = folder / "catalogue.jsonl" if set(person.sources) <= {"feeds", "catalog"} else None
        self.bilibili = WritableBilibili(self.videos, now=now)
        self.bilibili.history = self.videos[-40:]
        self.blog, self.model, self.vectors = (
            StandInSite("A blog"),
            WatchedModel(talk=talk),
            StandInEmbeddings(),
        )
        self.model.delay_s = 3
        cases = {
            name: import_module(f"tests.actors.sources.cases.{name}").case(folder)
            for name in (*OVERSEAS, *IN_THE_BROWSER, "pages", "discourse")
            if name in person.sources
        }
        self.pages = {name: case.browser for name, case in cases.items() if case.browser}
        hosts = {name: case.hosts for name, case in cases.items() if case.hosts}
        hosts |= {"bilibili": writable_hosts(self.bilibili), "feeds": {"blog.example": self.blog}}
        self.sites = {name: Unreliable(next(iter(some.values()))) for name, some in hosts.items()}
        self.hosts = {host: self.sites[name] for name, some in hosts.items() for host in some}
        self.hosts |= {"model.example": self.model, "vectors.example": self.vectors}

    def behave(self):
        for site in (self.bilibili, self.blog, self.model):
            site.behave()
        for site in self.sites.values():
            site.faults.clear()
        self.vectors.recover()
        self.bilibili.mishaps.clear()
        self.model.delay_s = 3

    def go_down(self):
        for site in self.sites.values():
            site.faults += ["500"] * 100

    def publish(self):
        fresh = [video(*self._invent()) for _ in range(NEW_VIDEOS)]
        self.videos[:] = [*fresh, *self.videos][:VIDEOS_KEPT]
        self.bilibili.videos = {one["id"]: one for one in self.videos}
        self.blog.publish(self._invent()[1])
        if self._catalogue:
            write_catalogue(self._catalogue, self.videos[: 5 * NEW_VIDEOS])
        for name, site in self.sites.items():
            self._add_to(name, site.app)
        for name, site in self.pages.items():
            if name in ("douyin", "xiaohongshu", "zhihu", "weibo"):
                # Douyin's stand-in reads a post's number from its last three digits.
                site.numbers[:] = [number % 999 + 1 for number in site.numbers]

    def _add_to(self, name, site):
        makers = {
            "youtube": ("videos", 12, lambda number, title, _, author: youtube.video(number, title, author)),
            "hackernews": ("hits", 2, lambda number, title, *_: hackernews.hit(number, title)),
            "v2ex": ("topics", 2, lambda number, title, *_: v2ex.topic(number, title)),
            "discourse": ("topics", 2, lambda number, title, *_: discourse.topic(number, title)),
            "bangumi": ("subjects", 1, lambda number, title, *_: bangumi.subject(number, title)),
        }
        if name in makers:
            held, count, make = makers[name]
            rows = getattr(site, held)
            rows[:] = [*(make(*self._invent()) for _ in range(count)), *rows][: count * OTHERS_KEPT]

    def _invent(self):
        """A number, a title, a topic and an author."""
        self._made += 1
        topic = self._chance.choice(list(TOPICS))
        title = " ".join((topic, *self._chance.sample(TOPICS[topic].split(), 3), str(self._made)))
        return self._made, title, topic, f"作者{topic}{self._made % 7}"
