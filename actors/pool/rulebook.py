"""The keeper of the hard rules. The sieve, the keeper and the maintainer read its snapshot."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from sqlite3 import Connection

from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.news import FeedChanged
from actors.contracts.surroundings import Surroundings
from actors.pool.rules import first_to_hide
from actors.soul.profile import Profile
from actors.taste.fields import Subject
from storage import rules as stored
from storage.records import Candidate, Hidden, Item, Rule
from supervision.latest import Latest
from supervision.mailbox import Mailbox, Reply
from supervision.right_of_way import giving_way
from supervision.supervisor import Started

# With as many deleted to make room, one transaction stays within maintenance's limit of changes.
NOTED_AT_ONCE = 25


@frozen
class _Change:
    # None only reads the rules again, which a full disk still allows.
    change: Callable[[Connection], int] | None
    reply: Reply[int]


class Rulebook:
    def __init__(self, around: Surroundings, profile: Latest[Profile]) -> None:
        self.mailbox = Mailbox[_Change](8)
        self.rules = Latest[tuple[Rule, ...]](())
        self._around, self._profile = around, profile

    async def add(self, rule: Rule) -> int:
        return await self.mailbox.ask(partial(_Change, lambda db: stored.add(db, rule)))

    async def remove(self, number: int) -> bool:
        return bool(await self.mailbox.ask(partial(_Change, lambda db: stored.remove(db, number))))

    async def reread(self) -> None:
        """After the settlement worker has changed a rule, in the transaction of the turn that asked for it."""
        await self.mailbox.ask(partial(_Change, None))

    def hides(self, item: Item, source: str) -> bool:
        """The dislikes that the user has stated are as hard as rules."""
        by_rule = first_to_hide(self.rules.value, item, source, self._around.world.now()) is not None
        return by_rule or any(subject.covers(item) for subject in self._profile.value.avoided)

    async def catch(self, candidates: Sequence[Candidate]) -> set[str]:
        """The keys of those that a rule hides. Some are noted under their rule, for the user to look over."""
        world = self._around.world
        catching = partial(_caught, self.rules.value, candidates, world.now())
        caught = await world.blocking(catching, abandon_on_cancel=True) if self.rules.value else {}
        for number, hidden in caught.items():
            await self._around.database.write(
                partial(stored.note_hidden, number=number, hidden=hidden[:NOTED_AT_ONCE])
            )
        keys = {one.item_key for hidden in caught.values() for one in hidden}
        if avoided := self._profile.value.avoided:
            keys |= await world.blocking(partial(_covered, avoided, candidates), abandon_on_cancel=True)
        return keys

    async def run(self, started: Started) -> None:
        self.rules.publish(await self._around.database.read(stored.load))
        started()
        async for message in self.mailbox:
            await answer(message.reply, self._change(message.change))

    async def _change(self, change: Callable[[Connection], int] | None) -> int:
        database = self._around.database
        if change:
            result, rules = await database.write(lambda db: (change(db), stored.load(db)), urgent=True)
        else:
            result, rules = 0, await database.read(stored.load)
        self.rules.publish(rules)
        self._around.news.publish(FeedChanged(by_rule=True))
        return result


def _covered(subjects: Sequence[Subject], candidates: Sequence[Candidate]) -> set[str]:
    return {one.item.key for one in candidates if any(subject.covers(one.item) for subject in subjects)}


def _caught(rules: Sequence[Rule], candidates: Sequence[Candidate], now_s: float) -> dict[int, list[Hidden]]:
    caught = defaultdict[int, list[Hidden]](list)
    for candidate in giving_way(candidates):
        item = candidate.item
        if rule := first_to_hide(rules, item, candidate.source, now_s):
            caught[rule.id].append(Hidden(item.key, item.title, item.identity.url))
    return caught
