import trio

from storage.records import Event, EventKind
from storage.wording import Refusal
from tests.in_process import product
from tests.samples import item


def view(event_id, number):
    return Event(event_id, EventKind.VIEW, "test", 1.0, item(number))


async def test_writes_that_share_a_commit_get_their_own_receipts_and_refusals(tmp_path, autojump_clock):
    receipts, refused = {}, []

    async def record(name):
        receipts[name] = await journal.record([view(name, 1), view("everyone's", 2), view(name, 1)])

    async def reuse_an_id():
        try:
            await journal.record_request(view("taken", 4))
        except Refusal:
            refused.append(True)

    async with product(tmp_path) as app:
        journal = app.tree.journal
        await journal.record_request(view("taken", 3))
        async with trio.open_nursery() as nursery:
            for number in range(20):
                nursery.start_soon(record, f"e{number}")
                if number % 7 == 3:
                    nursery.start_soon(reuse_an_id)
        stored = dict(await app.rows("SELECT event_id, position FROM events"))
    assert (len(refused), len(stored)) == (3, 22)
    for name, (own, common, again) in receipts.items():
        assert (own.position, own.duplicate, again.duplicate) == (stored[name], False, True)
        assert (again.position, common.position) == (stored[name], stored["everyone's"])
    assert sum(not common.duplicate for _, common, _ in receipts.values()) == 1
