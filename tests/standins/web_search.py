"""Exa, You.com and SearXNG, as their documentation describes them."""

import json
from urllib.parse import parse_qsl

from tests.standins.network import body_of

KEY = "web-key-0123456789"


class StandInWebSearch:
    """One app for all three. `replies` maps a host to the status and body that it sends instead."""

    def __init__(self):
        self.asked, self.replies = [], {}
        self.titles = ["A guide to collimation"]
        self.hosts = dict.fromkeys(("api.exa.ai", "ydc-index.io", "searx.lan"), self)

    async def __call__(self, scope, receive, send):
        headers, fields = dict(scope["headers"]), dict(parse_qsl(scope["query_string"].decode()))
        host, has_key = headers[b"host"].decode(), headers.get(b"x-api-key") == KEY.encode()
        rows = [{"url": f"https://web.example/{n}", "title": title} for n, title in enumerate(self.titles)]
        match host, scope["method"], scope["path"]:
            case "api.exa.ai", "POST", "/search":
                text, status = json.loads(await body_of(receive))["query"], 200 if has_key else 401
                body = {"results": [{"url": "https://web.example/untitled", "title": None}, *rows]}
            case "ydc-index.io", "GET", "/v1/search":
                text, status, body = fields["query"], 200 if has_key else 403, {"results": {"web": rows}}
            case "searx.lan", "GET", "/search" if fields["format"] == "json" and not has_key:
                text, status, body = fields["q"], 200, {"results": rows, "unresponsive_engines": []}
            case _:
                text, status, body = "", 404, {}
        self.asked.append((host, text))
        status, sent = self.replies.get(host, (status, json.dumps(body)))
        await send({"type": "http.response.start", "status": status, "headers": []})
        await send({"type": "http.response.body", "body": sent.encode()})
