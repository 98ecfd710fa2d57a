"""The real tree on virtual time, driven through the operation table."""

from contextlib import asynccontextmanager

import trio

from actors.tree import open_tree
from gateway.chat.attaching import attach_chat
from gateway.operations import table
from gateway.operations.performing import perform
from storage.home import Home
from storage.records import Item
from tests.running import write_catalogue
from tests.standins.network import EPOCH_S, virtual_world

# For tests in which only the user takes cards from the pool.
NO_DELIVERY = 'delivery.picks_at = ""\ndelivery.delights = false\n'


class Product:
    def __init__(self, tree):
        self.tree = tree
        self._requests = 0

    async def __call__(self, operation, language="en", **request):
        return await perform(operation, self.tree, request, language)

    async def subscribe(self, videos, name="catalogue.jsonl"):
        await self(table.SUBSCRIBE_FILE, address=str(write_catalogue(self.tree.home.root / name, videos)))

    async def stock(self, videos, name="catalogue.jsonl"):
        await self.subscribe(videos, name)
        return await self(table.DISCOVER)

    async def did(self, kind, videos):
        return await self.report([event(kind, one) for one in videos])

    async def report(self, events):
        """As the extension does, once set-up has begun."""
        if not self.tree.is_set_up:
            await self.tree.set_up.begin()
        return await self(table.EVENTS, events=events)

    async def describe(self, videos):
        """Gives videos in the history the details that a source would."""
        identify = self.tree.around.platforms.identify
        described = [
            Item(
                identify(event("view", one)["url"]),
                one["title"],
                tags=(one["category"], *one.get("tags", ())),
                author=one["author"],
                from_source=True,
            )
            for one in videos
        ]
        await self.tree.journal.enrich(described)

    async def cards(self, limit=10, **request):
        return (await self(table.RESHUFFLE, limit=limit, **request))["items"]

    async def answer(self, card, verdict):
        self._requests += 1
        request_id = f"r{self._requests}"
        return await self(
            table.FEEDBACK, recommendation_id=card["id"], feedback_type=verdict, request_id=request_id
        )

    async def stay(self, seconds):
        """The user keeps doing something that changes nothing."""
        for _ in range(int(seconds // 600)):
            self.tree.around.presence.note_activity(self.tree.around.world.now())
            await trio.sleep(600)

    async def rows(self, query):
        return await self.tree.around.database.read(lambda db: db.execute(query).fetchall())


def event(kind, video, event_id=None):
    return {
        "type": kind,
        "event_id": event_id or f"{kind} {video['id']}",
        "timestamp": int(EPOCH_S * 1000),
        "url": f"https://www.bilibili.com/video/{video['id']}",
        "title": video["title"],
    }


@asynccontextmanager
async def product(folder, hosts=None, *, settings="", scheduled=False, world=None, **extras):
    """Entering again on one folder is a restart."""
    home = Home(folder)
    if settings:
        home.settings.write_text(settings, encoding="utf-8")
    opening = open_tree(home, world or virtual_world(hosts), scheduled=scheduled, **extras)
    async with opening as tree:
        if scheduled:
            attach_chat(tree)
        async with tree.supervisor.running():
            yield Product(tree)


def bilibili_hosts(site):
    return {"api.bilibili.com": site, "passport.bilibili.com": site}
