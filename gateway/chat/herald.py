"""Posts the day's picks, delights and reports, for an owner who has asked for them. Each is posted once."""

from contextlib import suppress
from functools import partial
from typing import Any

import trio

from actors.channels.letters import post
from actors.channels.line import Line
from actors.contracts.news import DelightFound, LibraryChanged, News, PicksReady
from actors.contracts.world import DAY_S
from actors.library.reports.periods import Period
from actors.library.reports.schedule import due_day
from actors.pool.delivery.showcase import awaits_answer
from actors.pool.delivery.timing import is_quiet
from actors.tree import Tree
from gateway.chat import replies
from gateway.chat.replies import Answer
from gateway.operations import table
from gateway.operations.operation import Operation
from gateway.operations.performing import perform
from storage import outbox
from storage.local_time import local_day
from storage.outbox import Letter, Purpose
from storage.turns import NO_WORDS
from storage.wording import Refusal, Text
from supervision.latest import wait_until
from supervision.supervisor import Started

# News may be missed, and the end of quiet hours makes none.
LOOK_EVERY_S = 300.0


class Herald:
    def __init__(self, tree: Tree, line: Line) -> None:
        self._tree, self._line, self._around = tree, line, tree.around

    async def run(self, started: Started) -> None:
        started()
        line = self._line
        while True:
            await wait_until(
                lambda: line.account and line.channel.configuration is not None, line.standing, line.reach
            )
            with self._around.news.listen() as news:
                with suppress(Refusal):
                    await self._post_what_is_due()
                with trio.move_on_after(LOOK_EVERY_S):
                    while not _may_matter(await news.receive()):
                        pass

    async def _post_what_is_due(self) -> None:
        around, now_s = self._around, self._around.world.now()
        settings = around.settings.value
        if is_quiet(settings.delivery, now_s):
            return
        wanted = await self._tree.library.ledger.allowed(self._line.name)
        if Purpose.REPORTS in wanted and settings.library.reports_at:
            due = due_day(settings.library.reports_at, now_s)
            for period in (Period(due).moved(-1), Period.week_of(due).moved(-1)):
                if not await self._has_posted(period.kind, period.key):
                    await self._post(Purpose.REPORTS, period.kind, period.key, await self._report(period))
        if Purpose.DELIGHTS in wanted:
            await self._post_delight(now_s)
        if Purpose.PICKS in wanted and not await self._has_posted("picks", local_day(now_s)):
            await self._post_picks()

    async def _post_picks(self) -> None:
        picks = await self._ask(table.PICKS)
        if picks["items"]:
            await self._post(
                Purpose.PICKS, "picks", picks["day"], replies.cards(replies.TODAY, picks["items"])
            )

    async def _post_delight(self, now_s: float) -> None:
        found = await self._around.database.read(self._tree.courier.showcase.delights)
        fresh = {one.cards[0].id for one in found if awaits_answer(one) and abs(now_s - one.made_s) < DAY_S}
        views = (await self._ask(table.DELIGHTS))["items"] if fresh else []
        for view in (view for view in views if view["id"] == max(fresh)):
            answer = replies.cards(Text.verbatim(view["delight_hook"]), [view])
            await self._post(Purpose.DELIGHTS, "delight", str(view["id"]), answer)

    async def _report(self, period: Period) -> Answer:
        report = await self._ask(table.REPORT, period=period.key)
        return Answer(NO_WORDS if report["is_quiet"] else Text.verbatim(report["text"]))

    async def _has_posted(self, series: str, name: str) -> bool:
        return await self._around.database.read(
            lambda db: outbox.has(db, self._line.name, f"{series}:{name}")
        )

    async def _post(self, purpose: Purpose, series: str, name: str, answer: Answer) -> None:
        if not await self._has_posted(series, name):
            text, now_s = answer.text.say(self._line.language), self._around.world.now()
            letter = Letter(f"{series}:{name}", purpose, text, now_s, answer.shown, series)
            await self._line.file(partial(post, channel=self._line.name, letter=letter))

    async def _ask(self, operation: Operation, **request: object) -> dict[str, Any]:
        return await perform(operation, self._tree, request, self._line.language, is_users=False)


def _may_matter(news: News) -> bool:
    """A change of permissions is a change of the writes."""
    return isinstance(news, PicksReady | DelightFound) or news == LibraryChanged("writes")
