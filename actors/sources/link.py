"""The one way to a platform: it takes jobs in turn, paces and counts requests, and cools down."""

import logging
import math
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import trio
from attrs import evolve, frozen

from actors.contracts.answering import answer
from actors.contracts.source import Blocked, Fetched, LoggedOut, Login, Source, Trouble
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import DAY_S
from actors.settings.keeper import SettingsKeeper
from actors.sources.fetching import fetch, origin
from storage import notes
from storage.secrets import Secret
from storage.wording import Refusal, Text
from supervision.latest import Latest
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

log = logging.getLogger(__name__)

C = TypeVar("C")
T = TypeVar("T")

JOB_TIMEOUT_S = 300.0
# Each block in a row lengthens the cool-down, up to this multiple.
MOST_STRIKES = 6


@frozen
class Standing:
    """How things stand with a platform. It is stored, so a restart ends no cool-down and refills no allowance."""

    cool_until_s: float = 0.0
    strikes: int = 0
    day: int = 0
    requests: int = 0
    last_request_s: float = 0.0
    last_slow_request_s: float = 0.0
    problem: Text | None = None
    account_name: str = ""
    login_expired: bool = False

    def requests_today(self, now_s: float) -> int:
        return self.requests if self.day == now_s // DAY_S else 0


@frozen
class _Job:
    work: Callable[[Any], Awaitable[Any]]
    asked_by_user: bool
    reply: Reply[Any]


class Link:
    def __init__(self, around: Surroundings, source: Source, settings: SettingsKeeper) -> None:
        self.mailbox = Mailbox[_Job](16)
        self.standing = Latest(Standing())
        self.source = source
        self.world, self.database, self.platforms = around.world, around.database, around.platforms
        self._around = around
        self._settings = settings
        self._note = f"link:{source.name}"
        self._asked_by_user = False

    async def use(
        self, operations: type[C], work: Callable[[C], Awaitable[T]], *, asked_by_user: bool = False
    ) -> T:
        """Run work on the source's client. Only what the user asked for runs while the source is off."""
        if not self.source.offers(operations):
            raise Refusal(
                Text("{source}不支持这个操作。", "{source} cannot do that.").fill(source=self.source.label)
            )
        result: T = await self.mailbox.ask(partial(_Job, work, asked_by_user), JOB_TIMEOUT_S)
        return result

    async def set_login(self, login: Login | None) -> None:
        async def keep(_client: object) -> None:
            await self._settings.keep_secret(self.source.name, login.secret if login else None)
            await self._update(account_name=login.account_name if login else "", login_expired=False)

        await self.use(object, keep, asked_by_user=True)

    @property
    def base_url(self) -> str:
        return self._around.settings.value.source(self.source.name).base_url.rstrip("/")

    @property
    def login(self) -> Secret | None:
        if self.standing.value.login_expired:
            return None
        return self._settings.secrets.value.get(self.source.name)

    @property
    def problem(self) -> Text | None:
        standing, now_s = self.standing.value, self.world.now()
        if now_s < standing.cool_until_s:
            return cooling_down(self.source, standing, now_s)
        if standing.login_expired:
            expired = Text(
                "{source}的登录已过期，请重新登录。", "Your {source} login has expired. Log in again."
            )
            return standing.problem or expired.fill(source=self.source.label)
        return standing.problem

    async def get(
        self,
        url: str,
        headers: Mapping[str, str],
        *,
        slow: bool = False,
        redirects: bool = False,
        public_only: bool = False,
    ) -> Fetched:
        """`public_only` is for an address that came from content, and so may not be a private one."""
        pacing, standing, now_s = self.source.pacing, self.standing.value, self.world.now()
        # Never longer than the gap, in case the clock was set back.
        waits = [min(pacing.gap_s, standing.last_request_s + pacing.gap_s - now_s), 0]
        if slow:
            waits.append(min(pacing.slow_gap_s, standing.last_slow_request_s + pacing.slow_gap_s - now_s))
        await trio.sleep(max(waits))
        now_s = self.world.now()
        self._check_allowed(now_s)
        await self._update(
            day=int(now_s // DAY_S),
            requests=self.standing.value.requests_today(now_s) + 1,
            last_request_s=now_s,
            last_slow_request_s=now_s if slow else standing.last_slow_request_s,
        )
        trusted = [] if public_only else [origin(url)]
        return await fetch(self.world, url, headers, trusted=trusted.__contains__, redirects=redirects)

    async def run(self, started: Started) -> None:
        assert self.source.client is not None
        client = self.source.client(self)
        self.standing.publish(await self.database.read(lambda db: notes.load(db, self._note, Standing)))
        started()
        async for job in self.mailbox:
            self._asked_by_user = job.asked_by_user
            await answer(job.reply, self._perform(job, client))

    def _check_allowed(self, now_s: float) -> None:
        standing, label = self.standing.value, self.source.label
        if not self._asked_by_user and self.source.name not in self._around.shares:
            raise Refusal(Text("{source}已关闭。", "{source} is turned off.").fill(source=label))
        if now_s < standing.cool_until_s:
            raise Refusal(cooling_down(self.source, standing, now_s))
        if standing.requests_today(now_s) >= self.source.pacing.daily_requests:
            raise Trouble(
                Text(
                    "{source}今天的请求额度已用完，明天会继续。",
                    "{source} has used today's allowance of requests, and will carry on tomorrow.",
                ).fill(source=label)
            )

    async def _perform(self, job: _Job, client: object) -> object:
        before = self.standing.value
        try:
            result = await job.work(client)
        except Blocked as blocked:
            strikes = min(before.strikes + 1, MOST_STRIKES)
            until_s = self.world.now() + blocked.cool_down_s * strikes
            log.warning("%s is cooling down: %s", self.source.name, blocked)
            await self._update(strikes=strikes, cool_until_s=until_s, problem=blocked.text)
            raise Refusal(cooling_down(self.source, self.standing.value, self.world.now())) from blocked
        except LoggedOut:
            await self._update(login_expired=True)
            raise
        except Trouble as trouble:
            # A mistyped address or cookie is the asker's to hear, and says nothing about the source.
            if not job.asked_by_user and trouble.text != before.problem:
                log.warning("%s: %s", self.source.name, trouble)
                await self._update(problem=trouble.text)
            raise
        if before.problem and self.standing.value.last_request_s != before.last_request_s:
            log.info("%s is working again", self.source.name)
            await self._update(problem=None, strikes=0)
        return result

    async def _update(self, **changes: Any) -> None:
        self.standing.publish(evolve(self.standing.value, **changes))
        # Shielded, so that being stopped at this moment does not forget a cool-down.
        with trio.CancelScope(shield=True):
            await self.database.write(lambda db: notes.save(db, self._note, self.standing.value))


def cooling_down(source: Source, standing: Standing, now_s: float) -> Text:
    return Text(
        "{why}为保护你的账号，{source}暂停 {minutes} 分钟后自动继续。",
        "{why} To protect your account, {source} rests for {minutes} more minutes, then carries on.",
    ).fill(
        why=standing.problem or "",
        source=source.label,
        minutes=math.ceil((standing.cool_until_s - now_s) / 60),
    )
