"""The only writer of the password, the sessions and the extensions' keys. The guard reads its snapshot."""

import math
import os
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from attrs import evolve, field, frozen

from actors.access import digests
from actors.access.knocks import Knock, Knocks
from actors.access.lock_out import LockOut
from actors.contracts.answering import answer
from actors.contracts.news import AccessChanged
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import DAY_S, HOUR_S
from storage.access import LOST_PASSWORD, Credentials, Key, Session, load_credentials, save_credentials
from storage.home import Home
from storage.records import clean_text
from storage.wording import Cause, Refusal, Text
from supervision.latest import Latest
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

T = TypeVar("T")

PASSWORD_VARIABLE = "OPENBILICLAW_PASSWORD"
SHORTEST_PASSWORD = 8
MOST_SESSIONS = 50
MOST_KEYS = 20
KEY_SESSION_S = DAY_S

_TOO_SHORT = Text(
    f"密码至少要 {SHORTEST_PASSWORD} 个字符。", f"A password needs at least {SHORTEST_PASSWORD} characters."
)
_FROM_ENVIRONMENT = Text(
    f"密码来自环境变量 {PASSWORD_VARIABLE}，请在那里修改。",
    f"The password comes from {PASSWORD_VARIABLE}. Change it there.",
)
_NO_PASSWORD = Text(
    "还没有设置密码。请在运行 OpenBiliClaw 的电脑上打开“设置 → 手机”。",
    "No password is set. Open Settings → Phone on the computer that runs OpenBiliClaw.",
)
_LOST = Text(
    "保存密码的 access.json 已损坏。请在那台电脑上运行 openbiliclaw access password 重新设置。",
    "access.json, which held the password, is damaged. Run `openbiliclaw access password` on that computer.",
)
_WRONG_PASSWORD = Text("密码不对。", "That password is wrong.")
_LOCKED = Text(
    "试错次数太多，请 {minutes} 分钟后再试。", "Too many wrong tries. Try again in {minutes} minutes."
)
_WRONG_KEY = Text("这个密钥无效，或已被撤销。", "That key is wrong, or was revoked.")
_KEYS_OFF = Text(
    "设备密钥没有启用。请在那台电脑上运行 openbiliclaw access add-key。",
    "Device keys are off. Run `openbiliclaw access add-key` on that computer.",
)


@frozen
class Visitor:
    """Whoever is trying to get in."""

    address: str
    label: str
    origin: str = ""
    is_local: bool = False


@frozen
class Ticket:
    token: str = field(repr=False)
    until_s: float | None


@frozen
class Listening:
    port: int
    # One given on the command line, which leaves the setting no say.
    fixed_host: str
    problem: Text | None = None


@frozen
class _Change:
    work: Callable[[], Awaitable[Any]]
    reply: Reply[Any]


class Doorkeeper:
    """One message at a time, so that guesses sent together are still counted one by one."""

    def __init__(self, around: Surroundings, home: Home) -> None:
        self.mailbox = Mailbox[_Change](16)
        self.credentials = Latest(load_credentials(home))
        self.knocks = Knocks()
        # The daemon says where it listens. A command on its own listens nowhere.
        self.listening = Latest[Listening | None](None)
        self._around, self._home, self._now = around, home, around.world.now
        self._lock_out = LockOut()
        given = os.environ.get(PASSWORD_VARIABLE, "")
        self.password_is_fixed = bool(given)
        if given and around.scheduled and not digests.is_password(given, self.credentials.value.password):
            self.credentials.publish(_with_password(self.credentials.value, given))
            save_credentials(home, self.credentials.value)

    @property
    def has_password(self) -> bool:
        return bool(self.credentials.value.password)

    @property
    def keys(self) -> list[Key]:
        """Those that open the door now."""
        from_afar = self.has_password and self._around.settings.value.server.device_keys
        return [key for key in self.credentials.value.keys if key.is_paired or from_afar]

    @property
    def sessions(self) -> list[Session]:
        """Those that stand now."""
        holders = {key.id for key in self.keys} | ({""} if self.has_password else set())
        return [s for s in self.credentials.value.sessions if s.key_id in holders and s.stands(self._now())]

    def session_for(self, token: str) -> Session | None:
        wanted = digests.digest(token)
        return next((session for session in self.sessions if session.digest == wanted), None)

    def knock(self, key: str, visitor: Visitor) -> Knock | None:
        """An extension asks to be paired by a key of its own making. None once it is."""
        if (key_id := digests.id_of_key(key)) is None:
            raise Refusal(_WRONG_KEY, code="invalid_device_key")
        asking = Key(key_id, digests.digest(key), visitor.label, self._now(), True, visitor.origin)
        if any(known.digest == asking.digest for known in self.keys):
            return None
        if self.knocks.note(knock := Knock(asking, self._now())):
            self._around.news.publish(AccessChanged())
        return knock

    async def set_password(self, password: str | None) -> None:
        """None removes it. Either way, every session ends."""
        if self.password_is_fixed:
            raise Refusal(_FROM_ENVIRONMENT, Cause.CONFLICT, "env_managed")
        await self._change(partial(_with_password, password=password))

    async def log_in(self, password: str, visitor: Visitor) -> Ticket:
        return await self._ask(partial(self._log_in, password, visitor))

    async def exchange(self, key: str, visitor: Visitor) -> Ticket:
        return await self._ask(partial(self._exchange, key, visitor))

    async def log_out(self, session_id: str | None) -> None:
        """None ends them all."""
        await self._change(
            lambda now: evolve(now, sessions=tuple(s for s in now.sessions if session_id not in (None, s.id)))
        )

    async def pair(self, digest: str) -> None:
        if (knock := self.knocks.take(digest, self._now())) is None:
            gone = Text(
                "扩展已经不在等待了。请在扩展里再点一次“连接”。",
                "The extension stopped waiting. Press Connect in it again.",
            )
            raise Refusal(gone, Cause.MISSING)
        await self._change(partial(_with_key, key=knock.key))

    async def add_key(self, name: str) -> str:
        if not self.has_password:
            raise Refusal(_NO_PASSWORD, Cause.CONFLICT, "auth_disabled")
        made = digests.new_key()
        key = Key(
            digests.id_of_key(made) or "", digests.digest(made), clean_text(name, 60), self._now(), False
        )
        await self._change(partial(_with_key, key=key))
        return made

    async def revoke(self, key_id: str) -> None:
        await self._change(partial(_without_key, key_id=key_id))

    async def run(self, started: Started) -> None:
        started()
        async for message in self.mailbox:
            await answer(message.reply, message.work())

    async def _ask(self, work: Callable[[], Awaitable[T]]) -> T:
        result: T = await self.mailbox.ask(partial(_Change, work))
        return result

    async def _change(self, change: Callable[[Credentials], Credentials]) -> None:
        await self._ask(partial(self._commit, change))

    async def _commit(self, change: Callable[[Credentials], Credentials]) -> None:
        def save(before: Credentials) -> Credentials:
            save_credentials(self._home, after := change(before))
            return after

        self.credentials.publish(await self._around.world.blocking(partial(save, self.credentials.value)))
        self._around.news.publish(AccessChanged())

    async def _log_in(self, password: str, visitor: Visitor) -> Ticket:
        if not self.has_password:
            raise Refusal(_NO_PASSWORD, code="auth_disabled")
        if self.credentials.value.password == LOST_PASSWORD:
            raise Refusal(_LOST, Cause.FORBIDDEN, "wrong_password")
        self._refuse_if_locked(visitor)
        checking = partial(digests.is_password, password, self.credentials.value.password)
        if not await self._around.world.blocking(checking):
            self._lock_out.note_failure(visitor.address, self._now())
            raise Refusal(_WRONG_PASSWORD, Cause.FORBIDDEN, "wrong_password")
        self._lock_out.note_success(visitor.address)
        return await self._begin(visitor, self._around.settings.value.server.session_hours * HOUR_S)

    async def _exchange(self, offered: str, visitor: Visitor) -> Ticket:
        key = next((key for key in self.keys if key.digest == digests.digest(offered)), None)
        if key and key.origin in ("", visitor.origin) and (visitor.is_local or not key.is_paired):
            if visitor.origin != key.origin:
                await self._commit(partial(_with_key, key=evolve(key, origin=visitor.origin)))
            return await self._begin(visitor, KEY_SESSION_S, key.id)
        # An extension here that was unpaired is told so, and locks nobody out.
        if not visitor.is_local:
            if not self._around.settings.value.server.device_keys:
                raise Refusal(_KEYS_OFF, Cause.FORBIDDEN, "extension_access_disabled")
            self._refuse_if_locked(visitor)
            self._lock_out.note_failure(visitor.address, self._now())
        raise Refusal(_WRONG_KEY, Cause.FORBIDDEN, "invalid_device_key")

    def _refuse_if_locked(self, visitor: Visitor) -> None:
        if wait_s := self._lock_out.remaining_s(visitor.address, self._now()):
            raise Refusal(_LOCKED.fill(minutes=math.ceil(wait_s / 60)), Cause.FORBIDDEN, "locked")

    async def _begin(self, visitor: Visitor, lasts_s: float, key_id: str = "") -> Ticket:
        token, now_s = digests.new_token(), self._now()
        until_s, digest = now_s + lasts_s if lasts_s else None, digests.digest(token)
        session = Session(digest[:12], digest, f"{visitor.label} · {visitor.address}", now_s, until_s, key_id)
        # A key keeps one earlier session, which an open side panel may still be using.
        outdated = [s for s in self.sessions if key_id and s.key_id == key_id][:-1]
        kept = (*(s for s in self.sessions if s not in outdated), session)[-MOST_SESSIONS:]
        await self._commit(lambda now: evolve(now, sessions=kept))
        return Ticket(token, until_s)


def _with_password(credentials: Credentials, password: str | None) -> Credentials:
    if password is not None and len(password.strip()) < SHORTEST_PASSWORD:
        raise Refusal(_TOO_SHORT, code="password_required")
    return evolve(credentials, password=digests.password_digest(password) if password else "", sessions=())


def _with_key(credentials: Credentials, key: Key) -> Credentials:
    others = tuple(one for one in credentials.keys if one.id != key.id)
    if len(others) >= MOST_KEYS:
        full = Text(
            "最多只能连接 {most} 个扩展，请先断开一个。",
            "At most {most} extensions can connect. Disconnect one first.",
        )
        raise Refusal(full.fill(most=MOST_KEYS), Cause.CONFLICT)
    return evolve(credentials, keys=(*others, key), sessions=_not_from(credentials, key))


def _without_key(credentials: Credentials, key_id: str) -> Credentials:
    if (key := next((one for one in credentials.keys if one.id == key_id), None)) is None:
        missing = Text("没有编号为 {id} 的密钥。", "There is no key {id}.")
        raise Refusal(missing.fill(id=key_id), Cause.MISSING)
    # A device key is revoked when a device is lost, and that device may also have logged in by password.
    sessions = _not_from(credentials, key) if key.is_paired else ()
    return evolve(credentials, keys=tuple(one for one in credentials.keys if one != key), sessions=sessions)


def _not_from(credentials: Credentials, key: Key) -> tuple[Session, ...]:
    return tuple(session for session in credentials.sessions if session.key_id != key.id)
