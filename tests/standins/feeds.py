"""A blog with a feed, which can be told to go wrong."""

import hashlib
from collections import deque
from email.utils import formatdate
from html import escape

import trio
from attrs import field, frozen


@frozen
class Asked:
    path: str
    query: str
    headers: dict


@frozen
class Answer:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(factory=dict)


def redirect(status, location):
    return Answer(status=status, headers={"location": location})


FAULTS = {
    "garbage": Answer(b"\x00\xff\xfe not a feed \x80"),
    "truncated": Answer('<rss version="2.0"><channel><title>Cut sh', headers={"etag": '"cut"'}),
    "page": Answer("<!doctype html><html><title>Sign in to the hotel's network</title></html>"),
    "challenge": Answer("<html><title>Just a moment...</title></html>", 403, {"cf-mitigated": "challenge"}),
}


class StandInSite:
    """An ASGI app: a page at / that links to the RSS at /feed.xml."""

    def __init__(self, title="A blog"):
        self.title = title
        self.requests = []
        # Answers by path, which go before the site's own.
        self.pages = {}
        self.feed_headers = {}
        self.sends_etag = True
        self.delay_s = 0
        self.most_at_once = 0
        self._at_once = 0
        self._posts = []
        self._faults = deque()

    def publish(self, title, text="", published_s=None):
        """Add an entry, at /posts/1, /posts/2 and so on. An undated one suits any clock."""
        self._posts.append((title, text, published_s))

    def withdraw_all(self):
        self._posts.clear()

    def misbehave(self, fault, times=1):
        """Spoil the next requests with "hang", a status such as "500", a name in FAULTS, or an Answer."""
        if isinstance(fault, str) and fault != "hang":
            fault = Answer("Something went wrong.", int(fault)) if fault.isdigit() else FAULTS[fault]
        self._faults.extend([fault] * times)

    def behave(self):
        self._faults.clear()

    async def __call__(self, scope, receive, send):
        headers = {name.decode(): value.decode() for name, value in scope["headers"]}
        asked = Asked(scope["path"], scope["query_string"].decode(), headers)
        self.requests.append(asked)
        fault = self._faults.popleft() if self._faults else None
        self._at_once += 1
        self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            if fault == "hang":
                await trio.sleep_forever()
            await trio.sleep(self.delay_s)
        finally:
            self._at_once -= 1
        answer = fault or self._answer(asked, f"{scope['scheme']}://{headers['host']}")
        sent = [(name.encode(), value.encode()) for name, value in answer.headers.items()]
        await send({"type": "http.response.start", "status": answer.status, "headers": sent})
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        await send({"type": "http.response.body", "body": body})

    def rss(self, home):
        entries = [
            f"<item><title>{escape(title)}</title><link>{home}/posts/{number}</link>"
            f"<description>{escape(escape(text))}</description>"
            + (f"<pubDate>{formatdate(at_s, usegmt=True)}</pubDate>" if at_s else "")
            + "</item>"
            for number, (title, text, at_s) in enumerate(self._posts, 1)
        ]
        return (
            f'<?xml version="1.0" encoding="utf-8"?><rss version="2.0"><channel><title>{escape(self.title)}</title>'
            f"<link>{home}/</link>{''.join(reversed(entries))}</channel></rss>"
        )

    def _answer(self, asked, home):
        if asked.path in self.pages:
            return self.pages[asked.path]
        if asked.path == "/":
            return Answer(
                f"<!doctype html><html><head><title>{escape(self.title)}</title>"
                '<link rel="alternate" type="application/rss+xml" href="/feed.xml"></head></html>',
                headers={"content-type": "text/html; charset=utf-8"},
            )
        if asked.path != "/feed.xml":
            return Answer("No such page.", 404)
        body, headers = self.rss(home), {"content-type": "application/rss+xml", **self.feed_headers}
        if self.sends_etag:
            headers["etag"] = f'W/"{hashlib.sha256(body.encode()).hexdigest()[:16]}"'
            if asked.headers.get("if-none-match") == headers["etag"]:
                return Answer(status=304, headers=headers)
        return Answer(body, headers=headers)
