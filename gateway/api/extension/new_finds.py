"""The number on the toolbar button: what has come since the Today page was last opened, on any device."""

from contextlib import suppress
from functools import partial
from sqlite3 import Connection

from attrs import frozen
from quart import Response, request

from actors.contracts import news
from actors.pool.delivery.showcase import awaits_answer
from actors.tree import Tree
from gateway.operations import table
from storage import notes, uploads
from storage.usage import local_day
from storage.wording import Refusal
from supervision.latest import Latest

NOTE = "new finds"
COUNT_CHANGES = (news.FeedChanged, news.DelightFound, news.DelightsChanged, news.PicksReady, news.NewUploads)


@frozen
class _Note:
    looked_s: float = 0.0


class NewFinds:
    def __init__(self, tree: Tree) -> None:
        self.looks = Latest(0)
        self._tree, self._database, self._now = tree, tree.around.database, tree.around.world.now

    async def count(self) -> int:
        with suppress(Refusal):
            return await self._database.read(self._count)
        return 0

    async def notice_look(self, response: Response) -> Response:
        """Picks that the user asked for are in the answer, so those are seen too."""
        is_look = request.path.rstrip("/") == "/today" or request.endpoint == table.PICK_NOW.name
        if is_look and response.status_code == 200:
            # A full disk must not cost the user the page.
            with suppress(Refusal):
                await self._database.write(
                    partial(notes.save, owner=NOTE, note=_Note(self._now())), urgent=True
                )
                self.looks.publish(self.looks.value + 1)
        return response

    def _count(self, db: Connection) -> int:
        showcase, hides = self._tree.courier.showcase, self._tree.rulebook.hides
        looked_s, today = notes.load(db, NOTE, _Note).looked_s, local_day(self._now())
        delights = [one for one in showcase.delights(db) if awaits_answer(one) and not one.is_sent]
        picks = [one for one in showcase.picks(db) if one.day == today]
        came_s = [card.served_s for one in (*delights, *picks) for card in one.cards if not card.verdict]
        unread = (one for one in uploads.latest(db) if not one.is_read)
        came_s += [one.found_s for one in unread if not hides(one.item, one.item.identity.platform)]
        return sum(at_s > looked_s for at_s in came_s)
