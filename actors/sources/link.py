"""The one way to a platform: it takes jobs in turn, paces and counts requests, and cools down."""

import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias, TypeVar

import trio
from attrs import evolve, frozen

from actors.contracts.answering import answer
from actors.contracts.browsing import BrowserTask, Ending, Visit
from actors.contracts.platforms import split_web_url, under
from actors.contracts.routes import proxy_variables
from actors.contracts.source import Blocked, Changed, Fetched, LoggedOut, Login, NoBrowser, Source, Trouble
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import DAY_S
from actors.contracts.writing import Leaving
from actors.settings.keeper import SettingsKeeper
from actors.sources.browser_queue import BrowserQueue
from actors.sources.fetching import Form, fetch, origin
from actors.sources.native_save import Saves
from actors.sources.standing import Attempt, Fault, Standing, cooling_down, login_expired, spent, turned_off
from actors.sources.visits import COOL_DOWN_S, logged_out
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
# A job may take several visits, each of which waits for its pace and then for the one tab.
BROWSER_JOB_TIMEOUT_S = 40 * 60.0
# Each block in a row lengthens the cool-down, up to this multiple.
MOST_STRIKES = 6

# A question, its rows, and whether the user is waiting.
Chooser: TypeAlias = Callable[[str, Sequence[str], bool], Awaitable[set[int] | None]]

_CHALLENGED = Text(
    "{source}要求人机验证，请自己打开网站看一下。",
    "{source} is asking for a captcha. Open the site yourself.",
)
_SENT_AWAY = Text(
    "{source}把页面转到了别的网站，可能是要登录或验证，请自己打开看一下。",
    "{source} sent the page to another site, perhaps for a login or a check. Open it yourself.",
)
_NOT_OPENED = Text("浏览器没能打开{source}的页面。", "Your browser could not open the page on {source}.")


class _Spent(Trouble):
    """Our own limit, which says nothing about the operation that met it."""


@frozen
class _Job:
    operations: type
    work: Callable[[Any], Awaitable[Any]]
    asked_by_user: bool
    reply: Reply[Any]


class Link:
    def __init__(
        self,
        around: Surroundings,
        source: Source,
        settings: SettingsKeeper,
        browser: BrowserQueue,
        choose: Chooser,
    ) -> None:
        self.mailbox = Mailbox[_Job](16)
        self.standing = Latest(Standing())
        self.source = source
        self.world, self.database, self.platforms = around.world, around.database, around.platforms
        self._around = around
        self._settings = settings
        self._note = f"link:{source.name}"
        self._asked_by_user = self._has_visited = False
        self._browser, self._choose = browser, choose
        browser.register(source.name, lambda asked_by_user: self._obstacle(asked_by_user) is None)

    async def use(
        self, operations: type[C], work: Callable[[C], Awaitable[T]], *, asked_by_user: bool = False
    ) -> T:
        """Run work on the source's client. Only what the user asked for runs while the source is off."""
        if not self.source.offers(operations):
            raise Refusal(
                Text("{source}不支持这个操作。", "{source} cannot do that.").fill(source=self.source.label)
            )
        timeout_s = BROWSER_JOB_TIMEOUT_S if self.source.uses_browser or self.has_browser else JOB_TIMEOUT_S
        result: T = await self.mailbox.ask(partial(_Job, operations, work, asked_by_user), timeout_s)
        return result

    async def set_login(self, login: Login | None) -> None:
        async def keep(_client: object) -> None:
            await self._settings.keep_secret(self.source.name, login.secret if login else None)
            await self._update(
                account_name=login.account_name if login else "",
                account_id=login.account_id if login else "",
                login_number=self.standing.value.login_number + 1,
                login_expired=False,
            )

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
    def may_use_program(self) -> bool:
        return self._around.settings.value.source(self.source.name).use_program

    @property
    def has_browser(self) -> bool:
        return self._browser.has_browser(self.source.name)

    @property
    def proxy_variables(self) -> Mapping[str, str]:
        return proxy_variables(self._around.settings.value.network)

    @property
    def has_searches_left(self) -> bool:
        return (
            self.standing.value.slow_requests_today(self.world.now()) < self.source.pacing.daily_slow_requests
        )

    def can(self, operations: type) -> bool:
        """Whether it offers these, and has the login that they need."""
        return self.source.offers(operations) and (
            self.login is not None or operations not in self.source.needs_login
        )

    @property
    def why_idle(self) -> Text | None:
        """Why no request can be made now: it is off, cooling down or has spent its allowance."""
        refusal = self._obstacle(asked_by_user=False) or self._spent(self.world.now(), slow=False)
        return refusal.text if refusal else None

    @property
    def is_resting(self) -> bool:
        """It is cooling down or has spent its allowance, so even the user has to wait."""
        return bool(self._obstacle(asked_by_user=True) or self._spent(self.world.now(), slow=False))

    @property
    def problem(self) -> Text | None:
        standing, now_s = self.standing.value, self.world.now()
        if standing.cooling_s(now_s):
            return cooling_down(self.source, standing, now_s)
        if standing.login_expired:
            return standing.problem or login_expired(self.source)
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
        await self.pace(slow=slow)
        trusted = [] if public_only else [origin(url)]
        return await fetch(self.world, url, headers, trusted=trusted.__contains__, redirects=redirects)

    async def post(
        self, url: str, headers: Mapping[str, str], body: object, *, slow: bool = False
    ) -> Fetched:
        await self.pace(slow=slow)
        return await fetch(
            self.world, url, headers, trusted=[origin(url)].__contains__, redirects=False, body=body
        )

    async def submit(
        self, url: str, headers: Mapping[str, str], form: Mapping[str, str], leaving: Leaving
    ) -> Fetched:
        await self.pace()
        await leaving()
        return await fetch(
            self.world, url, headers, trusted=[origin(url)].__contains__, redirects=False, body=Form(form)
        )

    async def visit(self, task: BrowserTask, *, slow: bool = False) -> Visit:
        await self._prepare_visit(task, slow=slow)
        visit = await self._browser.visit(self.source.name, task, asked_by_user=self._asked_by_user)
        self.check_ending(visit)
        return visit

    async def visit_to_save(self, task: BrowserTask, leaving: Leaving) -> Visit | None:
        """Only the ledger has a `leaving` to give. None if no browser took it; the ending is not checked."""
        await self._prepare_visit(task, slow=False)
        return await self._browser.save(self.source.name, task, leaving)

    async def _prepare_visit(self, task: BrowserTask, *, slow: bool) -> None:
        page = split_web_url(task.url)
        assert page and under(page.hostname, self.source.hosts), "a source visits only its own sites"
        if not self.has_browser:
            raise NoBrowser
        await self.pace(slow=slow)
        self._has_visited = True

    def check_ending(self, visit: Visit) -> None:
        label = self.source.label
        if visit.ending is Ending.CHALLENGE:
            raise Blocked(_CHALLENGED.fill(source=label), self.source.pacing.challenge_cool_down_s)
        if visit.ending is Ending.LEFT_SITE:
            raise Blocked(_SENT_AWAY.fill(source=label), COOL_DOWN_S)
        if visit.ending is Ending.LOGGED_OUT:
            # The browser's session says nothing about a login that we keep ourselves.
            raise Trouble(logged_out(label).text) if self.source.login_with else logged_out(label)
        if visit.ending is Ending.FAILED:
            raise self._obstacle(self._asked_by_user) or Trouble(_NOT_OPENED.fill(source=label))

    async def choose(self, question: str, rows: Sequence[str]) -> set[int] | None:
        return await self._choose(question, rows, self._asked_by_user)

    async def pace(self, *, slow: bool = False) -> None:
        pacing, standing, now_s = self.source.pacing, self.standing.value, self.world.now()
        # Never longer than the gap, in case the clock was set back.
        waits = [min(pacing.gap_s, standing.last_request_s + pacing.gap_s - now_s), 0]
        if slow:
            waits.append(min(pacing.slow_gap_s, standing.last_slow_request_s + pacing.slow_gap_s - now_s))
        # Waiting for a request that will be refused would only keep a round's finds from the pool.
        await trio.sleep(0 if self._spent(now_s, slow=slow) else max(waits))
        now_s = self.world.now()
        if refusal := self._obstacle(self._asked_by_user) or self._spent(now_s, slow=slow):
            raise refusal
        await self._update(
            day=int(now_s // DAY_S),
            requests=self.standing.value.requests_today(now_s) + 1,
            slow_requests=self.standing.value.slow_requests_today(now_s) + slow,
            last_request_s=now_s,
            cool_until_s=min(self.standing.value.cool_until_s, now_s),
            last_slow_request_s=now_s if slow else standing.last_slow_request_s,
        )

    async def run(self, started: Started) -> None:
        assert self.source.client is not None
        client = self.source.client(self)
        self.standing.publish(await self.database.read(lambda db: notes.load(db, self._note, Standing)))
        started()
        async for job in self.mailbox:
            self._asked_by_user, self._has_visited = job.asked_by_user, False
            await answer(job.reply, self._perform(job, client))

    def _obstacle(self, asked_by_user: bool) -> Refusal | None:
        standing, now_s = self.standing.value, self.world.now()
        if not asked_by_user and self.source.name not in self._around.shares:
            return Refusal(turned_off(self.source))
        return Refusal(cooling_down(self.source, standing, now_s)) if standing.cooling_s(now_s) else None

    def _spent(self, now_s: float, *, slow: bool) -> Refusal | None:
        if self.standing.value.requests_today(now_s) >= self.source.pacing.daily_requests:
            return _Spent(spent(self.source, now_s))
        if slow and not self.has_searches_left:
            return _Spent(spent(self.source, now_s, only_searches=True))
        return None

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
        except LoggedOut as trouble:
            # The browser's own session is no login of ours, and comes back by itself.
            if self.source.login_with is None:
                await self._note_trouble(job, trouble)
            else:
                await self._update(login_expired=True)
            raise
        except Changed:
            changed = Changed(self.source.label)
            await self._note_trouble(job, changed)
            raise changed from None
        except _Spent:
            raise
        except Trouble as trouble:
            await self._note_trouble(job, trouble)
            raise
        # A job that asked the site nothing shows nothing, and a save shows nothing about reading it.
        has_asked = (self.standing.value.day, self.standing.value.requests) != (before.day, before.requests)
        if has_asked and job.operations is not Saves:
            if before.problem:
                log.info("%s is working again", self.source.name)
            await self._note_attempt(job, Attempt(self.world.now(), self._has_visited), strikes=0)
        return result

    async def _note_trouble(self, job: _Job, trouble: Trouble) -> None:
        # A mistyped address or cookie is the asker's to hear, and says nothing about the source.
        if job.asked_by_user:
            return
        if trouble.text != self.standing.value.problem:
            log.warning("%s: %s", self.source.name, trouble)
        attempt = Attempt(self.world.now(), self._has_visited, Fault.of(trouble), trouble.text)
        await self._note_attempt(job, attempt)

    async def _note_attempt(self, job: _Job, attempt: Attempt, **changes: Any) -> None:
        attempts = self.standing.value.attempts_after(job.operations.__name__, attempt)
        await self._update(attempts=attempts, problem=attempt.why, **changes)

    async def _update(self, **changes: Any) -> None:
        self.standing.publish(evolve(self.standing.value, **changes))
        # Shielded, so that being stopped at this moment does not forget a cool-down.
        with trio.CancelScope(shield=True):
            await self.database.write(lambda db: notes.save(db, self._note, self.standing.value))
