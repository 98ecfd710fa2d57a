"""More like the page that the user is on: it counts as a card's Like does, and the feed turns to its kin."""

from functools import partial
from sqlite3 import Connection

from actors.contracts.news import FeedChanged
from actors.dialogue.finder import Finder
from actors.journal.signals import fold
from actors.pool.alike import alike
from actors.pool.picking import Pick
from actors.tree import Tree
from storage import epoch, items, pool, recommendations
from storage.records import LARGEST_INTEGER, Entry, Event, EventKind, Item, Verdict
from storage.wording import Cause, Refusal, Text

MOST_CARDS = 10

_NO_SUBJECT = Text("看不出这个页面讲的是什么。", "There is no telling what this page is about.")
_FORGOTTEN = Text("你让我忘掉过这个，所以没有记下。", "You had me forget this, so it was not noted.")
_SHOWN = Text("记下了。下面是和它相近的。", "Noted. Here is what comes close.")
_LATER = Text(
    "记下了。现在还没有相近的，之后会多找这类。",
    "Noted. Nothing is close yet, but I will look for more like it.",
)


async def more_like(tree: Tree, url: str, title: str, request_id: str) -> tuple[int, Text]:
    """How many cards now make up the feed's page, and what to tell the user."""
    await tree.hold.released()
    around, item = tree.around, await _item(tree, url, title)
    now_s, forgotten = around.world.now(), await around.database.read(epoch.current)
    around.presence.note_activity(now_s)
    event = Event(f"request:{request_id}", EventKind.FEEDBACK, "feed", now_s, item, verdict=Verdict.LIKE)
    if (receipt := await tree.journal.record_request(event)).unstored:
        raise Refusal(_FORGOTTEN, Cause.CONFLICT)
    tree.learner.hurry()
    links = {name: supply.link for name, supply in tree.supplies.items()}
    related = await Finder(around, tree.keeper, links).related(item, receipt.position)
    [liked] = fold([Entry(receipt.position, now_s, event)])
    shelf = tree.keeper.shelf.value.from_sources(around.shares)
    pooled = await around.world.blocking(partial(alike, shelf, liked), abandon_on_cancel=True)
    allowed = (pick for pick in pooled if not tree.rulebook.hides(pick[0].item, pick[0].source))
    picks = list({pick[0].item.key: pick for pick in (*related.picks, *allowed)}.values())[:MOST_CARDS]
    count = await _turn_page(tree, picks, forgotten) if picks else 0
    return count, Text.lines([_SHOWN if count else _LATER, *related.problems])


async def _item(tree: Tree, url: str, title: str) -> Item:
    platforms = tree.around.platforms
    if (identity := platforms.identify(url)) is None:
        raise Refusal(_NO_SUBJECT)
    stored = await tree.around.database.read(lambda db: items.get(db, identity.key))
    item = stored if stored and stored.from_source else Item(identity, platforms.bare_title(identity, title))
    if not item.title:
        raise Refusal(_NO_SUBJECT)
    return item


async def _turn_page(tree: Tree, picks: list[Pick], forgotten: int) -> int:
    served: list[Item] = []

    def commit(db: Connection) -> list[Item]:
        epoch.check(db, forgotten)
        now_s = tree.around.world.now()
        pool.admit(db, [candidate for candidate, _ in picks], LARGEST_INTEGER, now_s)
        served[:] = [card.item for card in recommendations.serve(db, picks, now_s, new_page=True)]
        return served

    await tree.keeper.hand_out(commit)
    tree.around.news.publish(FeedChanged())
    return len(served)
