"""A person with a history and a stocked pool, in conversation."""

from contextlib import asynccontextmanager

import trio

from gateway.operations import table
from storage import claims
from storage.claims import Author, Claim, Kind, Revision
from storage.wording import Text
from tests.actors.soul.people import Person, running
from tests.samples import videos
from tests.standins.network import virtual_world

SETTLED_S = 3


class Talker(Person):
    async def say(self, message, language="en", **request):
        """The turn, once it has been answered and learned from."""
        turn = await self.app(table.SEND_TURN, language, message=message, **request)
        await self.answered(turn)
        await trio.sleep(SETTLED_S)
        return await self.turn(turn, language)

    async def answered(self, turn):
        while turn["status"] == "pending":
            turn = await self.app(table.FOLLOW_TURN, turn_id=turn["turn_id"], version=turn["version"])
        return turn

    async def turn(self, turn, language="en"):
        return await self.app(table.TURN, language, turn_id=turn["turn_id"])

    async def history(self):
        return (await self.app(table.TURNS, limit=200))["items"]

    async def topics(self, limit=20):
        return {card["topic_label"] for card in await self.app.cards(limit)}

    async def pending(self):
        return (await self.app(table.TO_TALK_ABOUT))["items"]

    async def suppose(self, *texts):
        """Hypotheses, as reflection leaves them."""

        def write(pen):
            for text in texts:
                guess = Claim(Kind.INSIGHT, text, Text.verbatim(text), (1,), Author.MODEL, 0.5)
                claims.revise(pen.db, Revision(Author.MODEL, guess.text, guess.text, (guess,)), pen.now_s)

        await self.app.tree.profiler.write(write)

    async def open(self, words):
        ref = next(one["ref"] for one in await self.pending() if words in one["title"])
        return await self.app(table.OPEN_TOPIC, ref=ref)

    async def act(self, card, action):
        return await self.app(table.CARD_ACTION, turn_id=card["turn_id"], action=action)

    async def state(self, card):
        return (await self.turn(card))["payload"]["state"]

    async def logged(self, words):
        rows = await self.app.rows("SELECT summary FROM changes WHERE NOT undone")
        return sum(words in summary for (summary,) in rows)

    @property
    def avoided(self):
        return {subject.name or subject.field for subject in self.app.tree.profiler.profile.value.avoided}


@asynccontextmanager
async def talker(folder, model=None, *, history=True, **options):
    is_new = not (folder / "config.toml").exists()
    if model:
        # Reflection is the business of other tests.
        model.think = lambda events: [
            {"kind": "portrait", "name": "", "text": "Curious.", "cites": [1], "sure": 9}
        ]
    # Another seed for each start, or it would make up the same ids again.
    world = virtual_world({"model.example": model}, seed=int(trio.current_time() * 1000) + (not is_new))
    async with running(folder, model, world=world, **options) as app:
        person = Talker(app, seed=5)
        if is_new and history:
            await person.watch(美食=8, 天文=8)
            await app.stock(videos(40))
            await trio.sleep(60)
        yield person


def deeds(turn):
    return [(deed["summary"], deed["outcome"]) for deed in turn["payload"]["deeds"]]
