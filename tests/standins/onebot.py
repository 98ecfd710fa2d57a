"""A OneBot 11 bridge that behaves like NapCat. Its methods may be called from any thread.

On virtual time, put it in the world's hosts under the host of `base_url`, in either mode. On real sockets, use
`serving()` for forward mode and `dialling(url)` for reverse.
"""

import base64
import json
import math
import threading
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from urllib.parse import urlsplit

import trio
import trio_websocket as ws
from attrs import frozen

from tests.standins.network import EPOCH_S

BOT, OWNER, STRANGER = 10001, 20002, 30003
TOKEN = "bridge-token-7f3a"
SIGNED_URL = "https://multimedia.example/download?rkey=signed-secret"
LOCAL_PATH = "/bridge/private/cache"
_HANG_UP, _FALL_SILENT = object(), object()


def segment(kind, **data):
    return {"type": kind, "data": data}


def _segments(message):
    return [segment("text", text=message)] if isinstance(message, str) else message


@frozen
class Sent:
    to: int
    text: str
    is_to_group: bool = False


class StandInOneBot:
    def __init__(self, token=TOKEN, *, role="Universal", redial_s=3):
        self.token, self.role, self.redial_s = token, role, redial_s
        self.sent, self.calls = [], []
        # By id: (author, message), a list of those, and bytes. A message is text or a list of segments.
        self.quotes, self.bundles, self.images, self.records = {}, {}, {}, {}
        self.connections = 0
        # While true every send fails. A string is the failure's message.
        self.refuses = False
        self.is_online = True
        # NapCat's enableLocalFile2Url.
        self.gives_bytes = True
        # False for the standard's ways: 403 for a wrong token, and bundles of nodes.
        self.is_napcat = True
        # By action: fields to answer with instead, or None for no answer.
        self.answers = {}
        self._lock = threading.RLock()
        self._post = None
        self._held, self._said = [], {}
        self._ids, self._ticks = count(1000), count(int(EPOCH_S))
        self._answers_to_lose = 0

    @property
    def is_connected(self):
        return self._post is not None

    def say(self, message, sender=OWNER, group=None, message_id=None):
        """Unlike a real bridge, it keeps what is said while nobody is connected. The message can be quoted."""
        with self._lock:
            message_id = next(self._ids) if message_id is None else message_id
            self.quotes[message_id] = (f"user{sender}", message)
            self._said[message_id] = {
                "post_type": "message",
                "message_type": "group" if group else "private",
                "sub_type": "normal" if group else "friend",
                "time": next(self._ticks),
                "self_id": BOT,
                "message_id": message_id,
                "user_id": sender,
                "sender": {"user_id": sender, "nickname": f"user{sender}", "card": ""},
                "message": _segments(message),
                **({"group_id": group} if group else {}),
            }
            self.redeliver(message_id)
        return message_id

    def redeliver(self, message_id):
        self.push(self._said[message_id])

    def push(self, frame):
        """Any frame at all: a dict goes as JSON, and text or bytes as they are."""
        with self._lock:
            (self._post or self._held.append)(frame)

    def quote(self, message, author="Ann"):
        """This and the next three store something, and return the segment that refers to it."""
        return segment("reply", id=self._keep(self.quotes, (author, message)))

    def bundle(self, *entries):
        return segment("forward", id=self._keep(self.bundles, entries))

    def image(self, content):
        return segment("image", file=self._keep(self.images, content, ".png"), url=SIGNED_URL, sub_type=0)

    def record(self, content):
        return segment("record", file=self._keep(self.records, content, ".amr"), path=LOCAL_PATH)

    def drop(self, *, silently=False):
        """Silently is a pulled cable: the other end is not told."""
        with self._lock:
            if self._post:
                self._post(_FALL_SILENT if silently else _HANG_UP)
            self._post = None

    def lose_next_answer(self):
        """The next send is carried out, and never answered."""
        with self._lock:
            self._answers_to_lose += 1

    @contextmanager
    def serving(self, certificates=None):
        """Yields its address. With an SSL context, that is a wss one."""

        async def serve(task_status):
            listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
            port = listeners[0].socket.getsockname()[1]
            if certificates:
                listeners = [trio.SSLListener(listeners[0], certificates, https_compatible=True)]
            task_status.started(f"{'wss' if certificates else 'ws'}://127.0.0.1:{port}")
            await trio.serve_listeners(self.serve, listeners)

        with _in_thread(serve) as url:
            yield url

    @contextmanager
    def dialling(self, url):
        async def dial(task_status):
            task_status.started()
            await self.keep_dialling(partial(trio.open_tcp_stream, "127.0.0.1", urlsplit(url).port), 0.1)

        with _in_thread(dial):
            yield

    async def serve(self, stream):
        async with stream, trio.open_nursery() as nursery:
            nursery.cancel_scope.relative_deadline = 10
            request = await ws.wrap_server_stream(nursery, stream)
            nursery.cancel_scope.deadline = math.inf
            given = dict(request.headers).get(b"authorization", b"").decode()
            with suppress(ws.ConnectionClosed):
                if not self.token or given == f"Bearer {self.token}":
                    await self._talk(await request.accept(), nursery)
                elif self.is_napcat:
                    socket = await request.accept()
                    await socket.send_message(json.dumps({**_failed("token验证失败", 1403), "echo": None}))
                    await socket.aclose()
                else:
                    await request.reject(403)
            nursery.cancel_scope.cancel()

    async def keep_dialling(self, dial, redial_s=None):
        while True:
            headers = {"Authorization": f"Bearer {self.token}", "X-Self-ID": BOT, "X-Client-Role": self.role}
            encoded = [(name.encode(), str(value).encode()) for name, value in headers.items()]
            try:
                async with await dial() as stream, trio.open_nursery() as nursery:
                    nursery.cancel_scope.relative_deadline = 2
                    socket = await ws.wrap_client_stream(nursery, stream, "us", "/", extra_headers=encoded)
                    nursery.cancel_scope.deadline = math.inf
                    await self._talk(socket, nursery)
                    nursery.cancel_scope.cancel()
            except* (OSError, ws.HandshakeError, ws.ConnectionClosed):
                pass
            await trio.sleep(redial_s or self.redial_s)

    async def _talk(self, socket, nursery):
        outbox, frames = trio.open_memory_channel(math.inf)
        token, thread = trio.lowlevel.current_trio_token(), threading.current_thread()

        def post(frame):
            if threading.current_thread() is thread:
                outbox.send_nowait(frame)
            else:
                token.run_sync_soon(outbox.send_nowait, frame)

        async def answer_calls():
            with suppress(ws.ConnectionClosed):
                while True:
                    call = json.loads(await socket.get_message())
                    with self._lock:
                        self.calls.append(call)
                        answer = self._answer(call["action"], call["params"])
                        if answer is not None:
                            post({**answer, "echo": call["echo"]})
            post(_HANG_UP)

        with self._lock:
            self._post = post
            self.connections += 1
            post({"post_type": "meta_event", "meta_event_type": "lifecycle", "sub_type": "connect"})
            while self._held:
                post(self._held.pop(0))
        nursery.start_soon(answer_calls)
        try:
            async for frame in frames:
                if frame is _HANG_UP:
                    return
                if frame is _FALL_SILENT:
                    # The socket's reader is what answers pings.
                    nursery.cancel_scope.cancel()
                    with trio.CancelScope(shield=True, relative_deadline=200):
                        await trio.sleep_forever()
                    return
                await socket.send_message(frame if isinstance(frame, str | bytes) else json.dumps(frame))
        finally:
            with self._lock:
                self._post = None if self._post is post else self._post

    def _keep(self, store, thing, suffix=""):
        with self._lock:
            key = f"{next(self._ids)}{suffix}"
            store[key] = thing
        return key

    def _answer(self, action, params):
        if action in self.answers:
            return self.answers[action]
        if action.startswith("send_"):
            return self._send(params)
        try:
            match action:
                case "get_login_info":
                    return _ok(user_id=BOT, nickname="Claw")
                case "get_status":
                    return _ok(online=self.is_online, good=True)
                case "get_msg":
                    return _ok(**_whole(*_find(self.quotes, params["message_id"])))
                case "get_forward_msg" if self.is_napcat:
                    return _ok(messages=[_whole(*entry) for entry in _find(self.bundles, params["id"])])
                case "get_forward_msg":
                    entries = _find(self.bundles, params["id"])
                    return _ok(
                        message=[segment("node", nickname=a, content=_segments(m)) for a, m in entries]
                    )
                case "get_image" | "get_record":
                    content = _find(self.images if action == "get_image" else self.records, params["file"])
                    given = {"base64": base64.b64encode(content).decode()} if self.gives_bytes else {}
                    return _ok(file=LOCAL_PATH, url=SIGNED_URL, **given)
        except KeyError:
            return _failed(f"not found in {LOCAL_PATH}")
        return _failed("unknown action", 1404)

    def _send(self, params):
        if self.refuses:
            return _failed(self.refuses if isinstance(self.refuses, str) else "发送失败")
        text = "".join(part["data"]["text"] for part in params["message"])
        self.sent.append(Sent(int(params.get("group_id") or params["user_id"]), text, "group_id" in params))
        if self._answers_to_lose:
            self._answers_to_lose -= 1
            return None
        return _ok(message_id=int(self._keep(self.quotes, ("Claw", text))))


def _find(store, key):
    return {str(name): thing for name, thing in list(store.items())}[str(key)]


def _whole(author, message):
    return {"sender": {"user_id": STRANGER, "nickname": author}, "message": _segments(message)}


def _ok(**data):
    return {"status": "ok", "retcode": 0, "data": data}


def _failed(message, retcode=1200):
    return {"status": "failed", "retcode": retcode, "data": None, "message": message, "wording": message}


@contextmanager
def _in_thread(job):
    ready, running = threading.Event(), {}

    async def main():
        async with trio.open_nursery() as nursery:
            running.update(token=trio.lowlevel.current_trio_token(), scope=nursery.cancel_scope)
            running["value"] = await nursery.start(job)
            ready.set()

    thread = threading.Thread(target=trio.run, args=(main,), daemon=True)
    thread.start()
    assert ready.wait(20), "the stand-in did not start"
    try:
        yield running["value"]
    finally:
        running["token"].run_sync_soon(running["scope"].cancel)
        thread.join(10)
