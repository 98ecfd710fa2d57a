"""Children that are added and removed while their supervisor runs."""

import pytest
import trio

from supervision.mailbox import ActorGone, Mailbox
from supervision.supervisor import Supervisor
from tests.supervision.test_requested_restarts import NO_RESTARTS, Cast


async def test_a_child_comes_and_goes_without_disturbing_the_rest(autojump_clock):
    cast, mailbox = Cast(), Mailbox(1)
    supervisor = Supervisor("root", [cast.child("first")], ration=NO_RESTARTS)
    supervisor.add(cast.child("early"))
    async with supervisor.running():
        supervisor.add(cast.child("late", mailbox=mailbox, stops_s=5))
        await trio.sleep(1)
        assert cast.alive == {"first": 1, "early": 1, "late": 1}
        with trio.move_on_after(1):
            await supervisor.remove("late")
        assert not cast.alive["late"]
        with pytest.raises(ActorGone):
            await mailbox.ask(lambda reply: reply)
        await trio.sleep(100)
        assert cast.begun == {"first": 1, "early": 1, "late": 1}
        assert [one.name for one in supervisor.statistics()] == ["first", "early"]


async def test_removing_a_child_that_has_not_started_lets_the_start_go_on(autojump_clock):
    cast = Cast()
    supervisor = Supervisor("root", [cast.child("stuck", starts_s=10**6), cast.child("next")])
    async with trio.open_nursery() as nursery:
        nursery.start_soon(supervisor.run, (started := trio.Event()).set)
        await trio.sleep(1)
        await supervisor.remove("stuck")
        with trio.fail_after(1):
            await started.wait()
        nursery.cancel_scope.cancel()
