"""An ASGI app made from a function of a request's path and query."""

import json
from urllib.parse import parse_qsl

from tests.standins.feeds import Answer, StandInSite


def as_json(value, status=200):
    return Answer(json.dumps(value, ensure_ascii=False), status, {"content-type": "application/json"})


class JsonSite(StandInSite):
    """It keeps its requests and can misbehave, as the blog can. A subclass gives `reply(path, query)`."""

    def _answer(self, asked, home):
        return self.pages.get(asked.path) or self.reply(asked.path, dict(parse_qsl(asked.query)))
