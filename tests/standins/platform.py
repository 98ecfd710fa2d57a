"""An invented platform with every operation, and the source that a third party might write for it."""

import json
import random
from urllib.parse import parse_qs, urlencode

import trio

from actors.contracts.source import Changed, Comment, Pacing, Source, Trouble
from storage.records import Identity, Item
from storage.wording import Text
from tests.samples import TOPICS
from tests.standins.network import EPOCH_S

PAGE = 12


class StandInPlatform:
    """It makes up new items for ever. `topic_for` takes an operation and its argument, and says what they are about."""

    def __init__(self, seed=0):
        self.requests, self.uploads, self.comments, self.trends = [], {}, [], []
        self.hangs, self.changed = False, set()
        self.topic_for = lambda operation, argument: next((t for t in TOPICS if t in argument), "天文")
        self._chance, self._made = random.Random(seed), seed * 10**6

    def made(self, topic, author=None, published_s=EPOCH_S - 10**6):
        self._made += 1
        title = f"{' '.join(self._chance.sample(TOPICS[topic].split(), 3))} {self._made}"
        return {
            "id": self._made,
            "title": title,
            "topic": topic,
            "by": author or f"u{self._made}",
            "at": published_s,
        }

    def asked(self, operation):
        return [argument for name, argument in self.requests if name == operation]

    async def __call__(self, scope, receive, send):
        operation, argument = scope["path"][1:], parse_qs(scope["query_string"].decode()).get("q", [""])[0]
        self.requests.append((operation, argument))
        if self.hangs:
            await trio.sleep_forever()
        fixed = {"uploads": self.uploads.get(argument, []), "comments": self.comments, "trends": self.trends}
        if operation == "item":
            rows = [self.made("天文") | {"id": int(argument)}]
        elif (rows := fixed.get(operation)) is None:
            rows = [self.made(self.topic_for(operation, argument)) for _ in range(PAGE)]
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send(
            {
                "type": "http.response.body",
                "body": json.dumps({} if operation in self.changed else rows).encode(),
            }
        )


def source_for(name, *operations, **declared):
    """It offers the named methods of its client, and no others."""

    def from_id(number):
        return Identity(name, str(number), f"https://{name}.example/v/{number}")

    async def get(self, operation, argument=""):
        fetched = await self.access.get(
            f"https://{name}.example/{operation}?{urlencode({'q': argument})}", {}
        )
        if fetched.status != 200:
            raise Trouble(Text.verbatim("It failed."))
        if not isinstance(rows := json.loads(fetched.body), list):
            raise Changed
        return rows

    async def items(self, operation, argument=""):
        return [
            Item(
                from_id(r["id"]),
                r["title"],
                "",
                (r["topic"],),
                r["by"],
                r["by"],
                "",
                r["at"],
                from_source=True,
            )
            for r in await get(self, operation, argument)
        ]

    async def comments(self, identity):
        return [Comment(text) for text in await get(self, "comments", identity.content_id)]

    async def describe(self, identities):
        return [
            item
            for one in identities
            if one.platform == name
            for item in await items(self, "item", one.content_id)
        ]

    methods = {
        "search": lambda self, text, page: items(self, "search", text),
        "related": lambda self, identity: items(self, "related", identity.content_id),
        "ranking": lambda self, section: items(self, "ranking", section),
        "uploads": lambda self, author_id: items(self, "uploads", author_id),
        "feed": lambda self: items(self, "feed"),
        "trends": lambda self: get(self, "trends"),
        "comments": comments,
        "describe": describe,
    }
    offered = {one: methods[one] for one in operations} | {
        "__init__": lambda self, access: setattr(self, "access", access)
    }
    return Source(
        name,
        Text(name, name),
        hosts=(f"{name}.example",),
        identify=lambda url: from_id(url.path.rpartition("/")[2]),
        from_id=from_id,
        client=type("Client", (), offered),
        **{"pacing": Pacing(gap_s=1), "ranking_sections": ("all", "a", "b"), "describes_per_round": 3}
        | declared,
    )
