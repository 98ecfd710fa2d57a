"""A service that speaks xiangxu-social-provider/1, written from the protocol's description. No real one is public."""

import base64
import hashlib
import io
import json
import wave
from dataclasses import dataclass

import trio

from tests.standins.network import body_of

PROTOCOL = "xiangxu-social-provider/1"
KEY = "sesame-5c1f09e7"
ACCOUNT = "me"
FEED = {
    "account_id": ACCOUNT,
    "probe_path": "/ready",
    "read_path": "/feed/read",
    "publish_path": "/feed/publish",
    "react_path": "/feed/react",
}
COVER = {
    "model": "rvc",
    "target_voice": "alto",
    "probe_path": "/ready",
    "submit_path": "/jobs",
    "poll_path": "/jobs/{jobId}",
    "cancel_path": "/cancel/{jobId}",
}


def tune(number, frames=50):
    """A real WAV file, different for each number."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(number.to_bytes(2, "little") * frames)
    return buffer.getvalue()


def sung(original):
    return b"OggS\0" + hashlib.sha256(original).digest()


def inline(data, mime="audio/ogg"):
    return {"mime": mime, "dataBase64": base64.b64encode(data).decode()}


@dataclass
class Heard:
    path: str
    authorization: str | None
    body: dict | None


class SocialService:
    """`heard` holds every request, and `done` the writes that were carried out. A repeat is carried out again.

    Each of `mishaps` spoils one request. A status of 400 to 499 refuses it, and "dropped" ignores it. With the rest it
    is carried out: "lost" is never answered, another status or bytes replace the answer, and a dict is laid over it.
    """

    def __init__(self):
        self.heard, self.done, self.mishaps = [], [], []
        self.result = {"posts": [{"id": "p1", "author": "阿星", "text": "今晚有流星雨"}], "nextCursor": "c2"}
        self.jobs, self.files, self.is_singing = {}, {}, True

    async def __call__(self, scope, receive, send):
        raw, key = await body_of(receive), dict(scope["headers"]).get(b"authorization")
        heard = Heard(scope["raw_path"].decode(), key and key.decode(), json.loads(raw) if raw else None)
        self.heard.append(heard)
        mishap = self.mishaps.pop(0) if self.mishaps else None
        if mishap == "dropped":
            await trio.sleep_forever()
        if scope["path"] in self.files:
            status, reply = 200, self.files[scope["path"]]
        elif heard.authorization != f"Bearer {KEY}":
            status, reply = 401, {}
        elif mishap in range(400, 500):
            status, reply = mishap, {}
        else:
            status, reply = 200, self._answer(scope["path"], heard.body)
        match mishap:
            case "lost":
                await trio.sleep_forever()
            case int():
                status = mishap
            case bytes():
                reply = mishap
            case dict():
                reply = {name: value for name, value in (reply | mishap).items() if value is not None}
        await send({"type": "http.response.start", "status": status, "headers": [(b"location", b"/ready")]})
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        await send({"type": "http.response.body", "body": content})

    def _answer(self, path, body):
        assert body is None or body["protocol"] == PROTOCOL
        assert not path.startswith("/feed") or body["accountId"] == ACCOUNT
        completed = {"status": "completed", "accountId": ACCOUNT}
        match path.split("/", 2)[1:]:
            case ["ready"]:
                return {"status": "ready", "protocol": PROTOCOL, "accountId": ACCOUNT}
            case ["feed", "read"]:
                return completed | {"result": self.result}
            case ["feed", "publish" | "react"]:
                self.done.append(body["payload"])
                return completed | {"receiptId": f"r{len(self.done)}"}
            case ["jobs"]:
                return self._take(body["input"])
            case ["jobs", job] if self.is_singing:
                return {"status": "running", "jobId": job}
            case ["jobs", job]:
                return {"status": "completed", "jobId": job, "audio": inline(sung(self.jobs[job]))}
            case ["cancel", job]:
                assert body["jobId"] == job and job in self.jobs
                self.done.append({"cancel": job})
                return {"status": "cancelled", "jobId": job, "receiptId": f"r{len(self.done)}"}
        raise AssertionError(f"no such path: {path}")

    def _take(self, given):
        data = base64.b64decode(given["dataBase64"], validate=True)
        digest = hashlib.sha256(data).hexdigest()
        assert (given["sha256"], given["assetId"]) == (digest, f"cover-{digest[:32]}")
        # It needs escaping in a path.
        job = f"job/{len(self.jobs) + 1}"
        self.jobs[job] = data
        self.done.append({"cover": given["assetId"]})
        return {"status": "submitted", "jobId": job}
