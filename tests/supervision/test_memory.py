import gc
import weakref

import trio

from supervision.broadcast import Broadcast
from supervision.memory import LONGEST_UNTIDY_S, QUIET_S, tidy_after_activity


class Cycle:
    def __init__(self):
        self.itself = self


async def test_garbage_waits_for_quiet_but_not_for_ever(autojump_clock, nursery):
    async def keep_busy(seconds):
        for _ in range(round(seconds)):
            activity.publish(None)
            await trio.sleep(1)

    activity = Broadcast()
    gc.disable()
    try:
        garbage = weakref.ref(Cycle())
        nursery.start_soon(tidy_after_activity, activity, lambda: None)
        await keep_busy(3 * QUIET_S)
        assert garbage()
        await keep_busy(LONGEST_UNTIDY_S)
        assert not garbage()
    finally:
        gc.enable()
