"""Bugs that someone might really write, each with a short case that catches it. `--plant NAME` runs with one."""

import inspect
import textwrap
from contextlib import contextmanager

from attrs import frozen

from actors.discovery.producer import Producer
from actors.journal.recorder import Journal
from actors.library import admission as writing
from actors.llm.budget import Budget
from actors.pool.rulebook import Rulebook
from actors.sources.browser_queue import BrowserQueue
from storage import recommendations
from storage.forgetting import erasing
from storage.forgetting.tombstones import Tombstones
from tests.simulation import steps as do
from tests.simulation import troubles as fault
from tests.simulation.cases import Case


@frozen
class Bug:
    function: object
    right: str
    wrong: str
    caught_by: str
    case: Case

    def patch(self):
        """Edits the function's own source, so a bug that no longer fits the product fails rather than passes."""
        source = textwrap.dedent(inspect.getsource(self.function))
        assert source.count(self.right) == 1, f"{self.function.__qualname__} has changed"
        made = {}
        exec(source.replace(self.right, self.wrong), dict(self.function.__globals__), made)
        return swapping_code(self.function, made[self.function.__name__].__code__)


@contextmanager
def swapping_code(function, code):
    before, function.__code__ = function.__code__, code
    try:
        yield
    finally:
        function.__code__ = before


def _case(person, *steps, seed=1, recovers=False):
    return Case(person, seed, steps, recovers)


PLANTED = {
    "acknowledged-on-a-full-disk": Bug(
        Journal.record,
        "return await self._ask(append, urgent)",
        "with suppress(Refusal): return await self._ask(append, urgent)\n    return [Receipt(0, True)] * len(batch)",
        "nothing_acknowledged_is_lost",
        _case("hermit", fault.DiskFills(0, 20), do.Wait(1), do.Watch("篮球", "view")),
    ),
    "served-but-not-marked": Bug(
        recommendations.serve,
        "events.mark_seen(db, unseen, now_s)",
        "events.mark_seen(db, unseen if new_page else (), now_s)",
        "nothing_acknowledged_is_lost",
        _case("hermit", do.OpenToday(True)),
    ),
    "rule-stored-but-not-applied": Bug(
        Rulebook._change,
        "self.rules.publish(rules)",
        "pass",
        "nothing_barred_is_shown",
        _case("hermit", do.Block("黑洞"), do.Block("土星"), do.Block("银河"), do.Reshuffle(25)),
    ),
    "forgotten-words-offered-again": Bug(
        Tombstones.barred,
        " | self.worded(offered)",
        "",
        "nothing_forgotten_is_stored",
        _case("hermit", do.Forget("彗星"), do.NewDay(), do.Reshuffle(20), do.Wait(10)),
    ),
    "cards-outlive-their-evidence": Bug(
        erasing.steps,
        "*_in_steps(_cards, doomed.cards),",
        "",
        "every_reason_cites_an_event_that_exists",
        _case("hermit", do.Watch("天文", "like"), do.Wait(3), do.Reshuffle(10), do.Forget(source="client")),
    ),
    "old-feedback-wins": Bug(
        recommendations.react,
        "receipt.is_new and event.verdict not in",
        "event.verdict not in",
        "a_card_has_one_verdict_and_it_is_the_last_given",
        _case("hermit", do.Reshuffle(3), do.Answer(0, "like"), do.Answer(0, "dislike"), do.AnswerAgain(1)),
    ),
    "budget-counted-per-call": Bug(
        Budget.reserve,
        "if spent + wanted > allowance",
        "if wanted > allowance",
        "models_are_used_within_the_budget_and_told_nothing_private",
        _case("talker", *(do.Reshuffle(15), do.Say("tell me more"), do.Wait(60)) * 6),
    ),
    "unknown-write-sent-again": Bug(
        writing.conclude,
        "State.UNKNOWN if has_left else State.NOT_SENT",
        "State.NOT_SENT",
        "no_outside_write_is_doubled_or_falsely_confirmed",
        _case("viewer", do.Write("comment", "502")),
    ),
    "browser-tasks-pile-up": Bug(
        BrowserQueue.visit,
        "await self._change(partial(browser_tasks.remove, number=number))",
        "pass",
        "queues_are_bounded",
        _case("student", do.Reshuffle(20), do.Wait(900)),
    ),
    "no-retry-after-a-failure": Bug(
        Producer._schedule,
        "trio.move_on_after(min(max(retry_s, cooling_s), REST_S))",
        "trio.move_on_after(math.inf)",
        "the_pool_is_full",
        _case("talker", recovers=True),
    ),
}
