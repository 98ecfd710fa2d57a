"""A stand-in for Bangumi's API."""

import json
import re
from urllib.parse import parse_qsl

from tests.standins.network import body_of

HOST = "api.bgm.tv"
USER = {"id": 7, "username": "sai_fan", "nickname": "测试用户"}
TOKEN = "t0ken" * 8


def subject(number, name, kind=2, **fields):
    return {
        "id": number,
        "type": kind,
        "name": name,
        "name_cn": "",
        "date": "2024-04-01",
        "nsfw": False,
        "images": {"common": f"https://lain.bgm.tv/r/400/pic/cover/l/{number}.jpg"},
    } | fields


def collected(row, state=2, score=0, private=False):
    return {"subject": row, "type": state, "rate": score, "private": private}


class StandInBangumi:
    """An ASGI app. It leaves it to the client to drop adult rows."""

    def __init__(self, subjects):
        self.subjects, self.collection = list(subjects), []
        # From a subject's old number to its new one.
        self.merged = {}
        self.token = TOKEN
        # A status and JSON by path, served instead of the stand-in's own.
        self.canned = {}
        # Each one's path, and its Authorization header.
        self.requests = []

    def expire_token(self):
        self.token = None

    async def __call__(self, scope, receive, send):
        query = dict(parse_qsl(scope["query_string"].decode())) | json.loads(await body_of(receive) or "{}")
        headers = {name.decode().lower(): value.decode() for name, value in scope["headers"]}
        status, answer = self._answer(scope["path"], query, headers)
        location = [(b"location", answer.encode())] if status == 302 else []
        await send({"type": "http.response.start", "status": status, "headers": location})
        await send({"type": "http.response.body", "body": json.dumps(answer).encode()})

    def _answer(self, path, query, headers):
        bearer = headers.get("authorization")
        self.requests.append((path, bearer))
        if not re.match(r"\w+/\w+/\d", headers.get("user-agent", "")):
            return _error(403)
        if bearer != f"Bearer {self.token}" and (bearer or path == "/v0/me"):
            return _error(401)
        if path in self.canned:
            return self.canned[path]
        match path.removeprefix("/v0").split("/")[1:]:
            case ["search", "subjects"]:
                return _page([row for row in self.subjects if query["keyword"] in row["name"]], query, 20)
            case ["subjects"]:
                return _page(self._browse(query), query, 100)
            case ["subjects", number, *rest]:
                return self._subject(int(number), rest)
            case ["calendar"]:
                return 200, [{"weekday": {"id": 1}, "items": self.subjects[:3]}]
            case ["me"] | ["users", "sai_fan"]:
                return 200, USER
            case ["users", "sai_fan", "collections"]:
                return _page([row for row in self.collection if bearer or not row["private"]], query, 100)
        return _error(404)

    def _browse(self, query):
        month = f"{query['year']}-{int(query['month']):02}" if "month" in query else ""
        rows = [row for row in self.subjects if str(row["type"]) == query["type"]]
        return [row for row in rows if (row["date"] or "").startswith(month)]

    def _subject(self, number, rest):
        if number in self.merged:
            return 302, "/".join([f"/v0/subjects/{self.merged[number]}", *rest])
        others = [row for row in self.subjects if row["id"] != number]
        for row in self.subjects:
            if row["id"] == number:
                return 200, others if rest else row
        return _error(404)


def _page(rows, query, most):
    offset, limit = int(query.get("offset", 0)), min(int(query["limit"]), most)
    if offset > len(rows):
        return _error(400)
    return 200, {"data": rows[offset : offset + limit], "total": len(rows), "limit": limit, "offset": offset}


def _error(status):
    return status, {"title": "Error", "description": str(status)}
