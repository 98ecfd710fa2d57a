"""Reddit: its JSON as the extension fetches it, and its public feeds."""

from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

from tests.standins.browser import saw


def post(number, **fields):
    data = {
        "name": f"t3_p{number}",
        "title": f"Espresso note {number}",
        "selftext": "",
        "author": "barista",
        "subreddit": "espresso",
        "created_utc": 1_790_000_000.0 + number,
        "score": 10,
        "num_comments": 2,
        "thumbnail": "self",
    }
    return {"kind": "t3", "data": data | fields}


def comment(number, body="Try a finer grind", **fields):
    data = {"name": f"t1_c{number}", "link_id": "t3_p1", "body": body, "author": "roaster", "replies": ""}
    return {"kind": "t1", "data": data | {"score": number} | fields}


def community(name, **fields):
    return {"kind": "t5", "data": {"name": f"t5_{len(name)}", "display_name": name, **fields}}


def listing(*children, after=None):
    return {"kind": "Listing", "data": {"after": after, "children": list(children)}}


def atom(*posts):
    footer = 'submitted by <a href="/user/barista"> /u/barista </a> <a>[link]</a> <a>[comments]</a>'
    entries = (
        f'<entry><author><name>/u/barista</name></author><category term="espresso" label="r/espresso"/>'
        f'<content type="html">{escape(footer)}</content><id>{one["data"]["name"]}</id>'
        f"<title>{one['data']['title']}</title></entry>"
        for one in posts
    )
    return f'<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom">{"".join(entries)}</feed>'


class StandInReddit:
    def __init__(self):
        self.name = "me"
        self.is_empty = False
        # A status, headers and a body that every feed answers with.
        self.feed_answer = None
        self.fetched, self.feeds_read = [], []

    def __call__(self, task):
        self.fetched += task.fetch
        return saw(task, *((f"https://www.reddit.com{path}", *self._answer(path)) for path in task.fetch))

    async def app(self, scope, receive, send):
        self.feeds_read.append(f"{scope['path']}?{scope['query_string'].decode()}")
        usual = (
            (200, {}, atom(post(1), post(2))) if scope["path"].endswith(".rss") else (403, {}, "<p>Blocked")
        )
        status, headers, body = self.feed_answer or usual
        headers = [(name.encode(), value.encode()) for name, value in headers.items()]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body.encode()})

    def _answer(self, address):
        path, query = urlsplit(address).path, dict(parse_qsl(urlsplit(address).query))
        if path == "/api/me.json":
            return ({"kind": "t2", "data": {"name": self.name}} if self.name else {},)
        if path.startswith("/comments/"):
            return ([listing(post(1)), self._listing(comment(1), comment(2))],)
        if path == "/api/info.json":
            return (listing(*(post(int(name[4:])) for name in query["id"].split(","))),)
        if path == "/subreddits/mine/subscriber.json":
            return (self._listing(community("espresso")),)
        if path.endswith(("/saved.json", "/upvoted.json")) and not path.startswith(f"/user/{self.name}/"):
            return {"error": 403}, 403
        if "/private/" in path:
            return {"reason": "private", "error": 403}, 403
        return (
            self._listing(post(3)) if "after" in query else self._listing(post(1), post(2), after="t3_p2"),
        )

    def _listing(self, *children, after=None):
        return listing() if self.is_empty else listing(*children, after=after)
