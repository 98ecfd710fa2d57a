"""WeChat's iLink servers and the owner's phone. Any thread may drive it."""

import json
import threading
from base64 import b64decode
from collections import deque
from urllib.parse import parse_qsl

import trio
from attrs import frozen

from tests.standins.feeds import Answer
from tests.standins.network import body_of

HOST = "ilinkai.weixin.qq.com"
OWNER = "owner@im.wechat"
BOT = "friend@im.bot"
# Near the top of uint64, where a float would round neighbours together.
FIRST_ID = 2**64 - 10**6
BROKEN = Answer("Something went wrong.", 500)
STALE = {"errcode": -14, "errmsg": "session timeout"}


@frozen
class Sent:
    to: str
    text: str
    client_id: str
    message_id: str


@frozen
class Call:
    host: str
    name: str
    query: dict
    body: dict


def text_item(text, **more):
    return {"type": 1, "text_item": {"text": text}, **more}


class StandInWeChat:
    """An ASGI app. In-process, serve it as `HOST`; on a socket, put its address in `channels.wechat.base_url`."""

    def __init__(self):
        self.sent = []
        self.calls = []
        # Sends are answered with -2, until someone next writes.
        self.refuses = False
        self.gives_receipts = True
        # How long a poll with no news is held.
        self.hold_s = 35
        self.token = None
        self._lock = threading.RLock()
        self._waiters = set()
        self._next_id = FIRST_ID
        self._codes = self._logins = 0
        self._status = {"status": "wait"}
        self._verify_code = None
        self._messages = []
        # Where a client with no cursor begins: after what has been acknowledged.
        self._acknowledged = 0
        self._contexts = {}
        self._faults = {}
        self._loses_answer = False
        self._newest = {}

    # The phone, acting on the newest QR code.

    def scan(self):
        self.show("scaned")

    def redirect(self, host):
        self.show("scaned_but_redirect", redirect_host=host)

    def ask_for_code(self, code):
        """The right code leads to `scaned`, and `confirm` comes after that."""
        self._verify_code = code
        self.show("need_verifycode")

    def block_code(self):
        self.show("verify_code_blocked")

    def expire_code(self):
        self.show("expired")

    def already_bound(self):
        self.show("binded_redirect")

    def confirm(self, **fields):
        """Issues a new token, which ends the old one. `baseurl` is the address that was asked, unless given."""
        with self._lock:
            self._logins += 1
            self.token = f"bot-token-{self._logins}-5ec2e7"
            login = {"bot_token": self.token, "ilink_bot_id": BOT, "ilink_user_id": OWNER}
            self.show("confirmed", **{**login, **fields})

    def show(self, status, **fields):
        self._status = {"status": status, **fields}
        self._wake()

    # The chat.

    def say(self, text, sender=OWNER, message_id=None, items=None):
        """Returns the message's id as text. `items` come after the text, which may be empty."""
        with self._lock:
            number = self._new_id() if message_id is None else int(message_id)
            context = f"context-{len(self._messages)}"
            self._contexts[context], self.refuses = sender, False
            self.deliver(
                {
                    "message_id": number,
                    "seq": len(self._messages) + 1,
                    "from_user_id": sender,
                    "to_user_id": BOT,
                    "message_type": 1,
                    "message_state": 2,
                    "context_token": context,
                    "item_list": [*([text_item(text)] if text else []), *(items or [])],
                }
            )
        return str(number)

    def redeliver(self, message_id):
        with self._lock:
            said = (one for one in self._messages if isinstance(one, dict))
            self.deliver(next(one for one in said if one.get("message_id") == int(message_id)))

    def deliver(self, message):
        """Any JSON at all, as the next entry of `msgs`."""
        with self._lock:
            self._messages.append(message)
        self._wake()

    # Going wrong.

    def expire_login(self):
        self.token = None
        self._wake()

    def fail_polls(self, times):
        """A poll that is being held counts as the first."""
        self.misbehave("getupdates", BROKEN, times)

    def lose_next_answer(self):
        self._loses_answer = True

    def misbehave(self, name, fault, times=1):
        """Answer the next calls of this name with an `Answer` or some JSON, or "hang". They have no effect."""
        with self._lock:
            self._faults.setdefault(name, deque()).extend([fault] * times)
        self._wake()

    def calls_to(self, name):
        return [call for call in self.calls if call.name == name]

    async def __call__(self, scope, receive, send):
        headers = {name.decode().lower(): value.decode() for name, value in scope["headers"]}
        name, query = scope["path"].removeprefix("/ilink/bot/"), parse_qsl(scope["query_string"].decode())
        call = Call(headers["host"], name, dict(query), json.loads(await body_of(receive) or "{}"))
        with self._lock:
            self.calls.append(call)
            self._newest[name] = call
        if _is_well_formed(call, scope["method"], headers):
            answer = await self._held(call, headers.get("authorization"), f"{scope['scheme']}://{call.host}")
        else:
            answer = Answer("Not a call of iLink's.", 400)
        if answer == "hang":
            await trio.sleep_forever()
        answer = answer if isinstance(answer, Answer) else Answer(json.dumps(answer))
        await send({"type": "http.response.start", "status": answer.status, "headers": []})
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        await send({"type": "http.response.body", "body": body})

    async def _held(self, call, authorization, address):
        """It sleeps until woken, so that idle hours of virtual time cost little."""
        deadline = trio.current_time() + self.hold_s
        while True:
            woken = trio.Event()
            waiter = (trio.lowlevel.current_trio_token(), woken)
            with self._lock:
                answer, is_news = self._answer(call, authorization, address)
                if is_news or trio.current_time() >= deadline:
                    return answer
                self._waiters.add(waiter)
            try:
                with trio.move_on_at(deadline):
                    await woken.wait()
            finally:
                with self._lock:
                    self._waiters.remove(waiter)
            # On a socket, a poll outlives the client that gave up on it, and must not use up a fault.
            if self._newest[call.name] is not call:
                return answer

    def _wake(self):
        with self._lock:
            for token, woken in self._waiters:
                token.run_sync_soon(woken.set)

    def _answer(self, call, authorization, address):
        """What to answer, and whether to do so at once."""
        if faults := self._faults.get(call.name):
            return faults.popleft(), True
        if call.name == "get_bot_qrcode":
            return self._new_code(), True
        if call.name == "get_qrcode_status":
            return self._code_status(call.query, address)
        if not self.token or authorization != f"Bearer {self.token}":
            return STALE, True
        if call.name == "getupdates":
            return self._updates(call.body["get_updates_buf"])
        return self._take(call.body["msg"]), True

    def _new_code(self):
        self._codes += 1
        self._status = {"status": "wait"}
        code = f"qr-{self._codes}"
        return {"ret": 0, "qrcode": code, "qrcode_img_content": f"https://liteapp.weixin.qq.com/q/{code}"}

    def _code_status(self, query, address):
        if query["qrcode"] != f"qr-{self._codes}":
            return {"status": "expired"}, True
        if self._status["status"] == "need_verifycode" and query.get("verify_code") == self._verify_code:
            self._status = {"status": "scaned"}
        status = self._status
        more = {"baseurl": address} if status["status"] == "confirmed" else {}
        return {"ret": 0, **more, **status}, status["status"] != "wait"

    def _updates(self, cursor):
        start = int(cursor.removeprefix("after-")) if cursor else self._acknowledged
        self._acknowledged = max(self._acknowledged, start)
        news = self._messages[start:]
        answer = {"msgs": news, "longpolling_timeout_ms": int(self.hold_s * 1000)}
        return {**answer, "get_updates_buf": f"after-{len(self._messages)}" if news else ""}, bool(news)

    def _take(self, message):
        is_finished_reply = (message.get("message_type"), message.get("message_state")) == (2, 2)
        if not (is_finished_reply and message.get("client_id") and message.get("from_user_id") == ""):
            return {"ret": -1, "errmsg": "invalid message"}
        if self.refuses or self._contexts.get(message.get("context_token")) != message["to_user_id"]:
            return {"ret": -2, "errmsg": ""}
        number, text = self._new_id(), "".join(item["text_item"]["text"] for item in message["item_list"])
        self.sent.append(Sent(message["to_user_id"], text, message["client_id"], str(number)))
        if self._loses_answer:
            self._loses_answer = False
            return BROKEN
        return {"message_id": number} if self.gives_receipts else {}

    def _new_id(self):
        self._next_id += 1
        return self._next_id


def _is_well_formed(call, method, headers):
    if headers.get("ilink-app-id") != "bot" or not headers.get("ilink-app-clientversion", "").isdigit():
        return False
    if call.name == "get_qrcode_status":
        return method == "GET" and "qrcode" in call.query
    uin = b64decode(headers.get("x-wechat-uin", ""))
    kinds = (method, headers.get("content-type"), headers.get("authorizationtype"))
    if kinds != ("POST", "application/json", "ilink_bot_token") or not (uin.isdigit() and int(uin) < 2**32):
        return False
    if call.name == "get_bot_qrcode":
        return call.query == {"bot_type": "3"} and "local_token_list" in call.body
    return call.name in ("getupdates", "sendmessage") and "channel_version" in call.body.get("base_info", {})
