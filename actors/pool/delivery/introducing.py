"""Has a model introduce the newest collection once, while someone is there. The local introduction stands otherwise."""

from contextlib import suppress
from functools import partial
from sqlite3 import Connection

from actors.contracts.news import CollectionsChanged
from actors.contracts.surroundings import Surroundings
from actors.llm.models import Models
from actors.llm.packs import instructions
from actors.pool.delivery.showcase import Showcase
from actors.pool.expression import Writer
from actors.pool.writing import TITLE_WIDTH, ask_for_sentences, is_sound, lead_in_words
from actors.taste.clipping import clipped
from storage import deliveries, epoch
from storage.deliveries import Delivery
from storage.records import clean_text
from storage.wording import Language, Refusal
from supervision.latest import Latest, wait_for_change, wait_until


class Introducer:
    def __init__(self, around: Surroundings, models: Models, writer: Writer, showcase: Showcase) -> None:
        self._around, self._models, self._writer, self._showcase = around, models, writer, showcase

    async def keep_up(self, collected: Latest[int]) -> None:
        on = self._writer.shift.on
        while True:
            await wait_until(lambda: on.value, on)
            looked_at = (on.value, collected.value)
            with suppress(Refusal):
                await self._introduce_newest()
            await wait_for_change(on, collected, since=looked_at)

    async def _introduce_newest(self) -> None:
        database, voice = self._around.database, self._writer.voice
        began, shown = await database.read(lambda db: (epoch.current(db), self._showcase.collections(db)))
        if not shown or voice.language in (newest := shown[0]).written:
            return
        # Noted first, so that neither a failure nor a crash is paid for twice.
        await database.write(partial(_keep, newest, {voice.language: ""}, began))
        facts = (
            "; ".join(clipped(card.item.title, TITLE_WIDTH) for card in newest.cards),
            "; ".join(dict.fromkeys(lead_in_words(card.evidence) for card in newest.cards)),
        )
        got = await ask_for_sentences(self._models, instructions(__package__, "introducing"), voice, [facts])
        text = clean_text(got.answers[0].why, 1000) if got.answers else ""
        if is_sound(text, " ".join(facts), (), voice.language):
            await database.write(partial(_keep, newest, {voice.language: text}, began))
            self._around.news.publish(CollectionsChanged())


def _keep(collection: Delivery, written: dict[Language, str], began: int, db: Connection) -> None:
    epoch.check(db, began)
    deliveries.keep_introduction(db, collection.id, {**collection.written, **written})
