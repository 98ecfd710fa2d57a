"""OpenViking 0.5.2 with keys, as far as we use it. The same contract is run against the real server."""

import json
import re
from urllib.parse import parse_qsl

import trio

from tests.standins.network import body_of

KEYS = ("key-of-user-one-0123", "key-of-user-two-4567")
ROOT_KEY = "root-key-for-this-test-only"
_FIELDS = {
    "/api/v1/content/write": {"uri", "content", "mode", "wait"},
    "/api/v1/search/find": {"query", "target_uri", "limit", "score_threshold", "level", "read_content"},
    "/api/v1/skills": {"data", "target_uri", "wait"},
}


class Refused(Exception):
    pass


def _words(text):
    return set(re.findall(r"\w+", text.casefold()))


class StandInOpenViking:
    """`fault` is "down", "hang", "html", a status, or "late": a write is then stored a minute after it was made."""

    def __init__(self):
        self.files, self.requests, self.fault = {}, [], None
        self.users = dict(zip(KEYS, ("one", "two"), strict=True))
        self._late = []

    def holding(self, words):
        self._catch_up()
        return [uri for uri, content in self.files.items() if words in content]

    async def __call__(self, scope, receive, send):
        body, path = await body_of(receive), scope["path"]
        self.requests.append((scope["method"], path, scope["query_string"].decode() + body.decode()))
        self._catch_up()
        if self.fault == "hang":
            await trio.sleep_forever()
        if self.fault == "down":
            raise ConnectionRefusedError
        try:
            key = dict(scope["headers"]).get(b"x-api-key", b"").decode()
            asked = json.loads(body) if body else dict(parse_qsl(scope["query_string"].decode()))
            status, reply = 200, {"status": "ok", **self._answer(scope["method"], path, key, asked)}
        except Refused as refused:
            status, reply = refused.args[0], {"status": "error", "error": {"message": "No."}}
        sent = b"<html>Welcome</html>" if self.fault == "html" else json.dumps(reply).encode()
        await send({"type": "http.response.start", "status": status, "headers": []})
        await send({"type": "http.response.body", "body": sent})

    def _catch_up(self):
        while self._late and self._late[0][0] <= trio.current_time():
            _, uri, self.files[uri] = self._late.pop(0)

    def _answer(self, method, path, key, asked):
        user = self.users.get(key)
        if isinstance(self.fault, int):
            raise Refused(self.fault)
        if path == "/health" and (user or key in ("", ROOT_KEY)):
            who = {"account_id": "team", "user_id": user, "role": "user"} if user else {}
            return {"auth_mode": "api_key", **who, **({"role": "root"} if key == ROOT_KEY else {})}
        if not user:
            raise Refused(403 if key == ROOT_KEY else 401)
        if asked.keys() - _FIELDS.get(path, asked.keys()):
            raise Refused(400)
        return {"result": self._result(f"{method} {path.removeprefix('/api/v1')}", user, asked)}

    def _result(self, route, user, asked):
        match route:
            case "POST /content/write":
                return self._write(_resolved(asked["uri"], user), asked["content"])
            case "POST /skills":
                skill = asked["data"]
                document = f"---\nname: {skill['name']}\ndescription: {skill['description']}\n---\n\n{skill['content']}"
                return self._write(f"viking://user/{user}/skills/{skill['name']}/SKILL.md", document)
            case "DELETE /fs":
                gone = _resolved(asked["uri"], user)
                self.files = {
                    uri: text for uri, text in self.files.items() if not f"{uri}/".startswith(f"{gone}/")
                }
                return {"uri": gone}
            case "POST /search/find" if asked["query"]:
                return self._find(asked, tuple(f"{_resolved(one, user)}/" for one in asked["target_uri"]))
            case "POST /system/wait":
                return {}
        raise Refused(404)

    def _write(self, uri, content):
        if self.fault == "late":
            self._late.append((trio.current_time() + 60, uri, content))
        else:
            self.files[uri] = content
        return {"uri": uri}

    def _find(self, asked, folders):
        """As on the real server, text that has nothing in common scores a half."""
        query, found = _words(asked["query"]), {"memories": [], "resources": [], "skills": []}

        def score(text):
            return 0.5 + len(query & _words(text)) / (len(query) * len(_words(text)) or 1) ** 0.5 / 2

        within = [(score(text), uri, text) for uri, text in self.files.items() if uri.startswith(folders)]
        for value, uri, text in sorted(within, reverse=True)[: asked.get("limit", 10)]:
            kind = "resources" if "://resources/" in uri else "skills" if "/skills/" in uri else "memories"
            found[kind].append({"uri": uri, "level": 2, "score": value, "abstract": "…", "content": text})
        return found


def _resolved(uri, user):
    uri = uri.replace("viking://~", f"viking://user/{user}")
    if not uri.startswith((f"viking://user/{user}/", "viking://resources/")):
        raise Refused(403 if uri.startswith("viking://user/") else 400)
    return uri
