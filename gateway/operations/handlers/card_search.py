"""Searching among the cards that were shown, and those that wait."""

import re
import unicodedata
from itertools import islice
from sqlite3 import Connection

import numpy as np

from actors.contracts.news import FeedChanged
from actors.pool.picking import Pick, Reader, pick
from actors.taste.words import CJK
from actors.tree import Tree
from gateway.operations import history_shapes as shapes
from gateway.operations.handlers.cards import rec
from storage import card_search, recommendations
from storage.records import Item, Recommendation
from storage.wording import Refusal, Text

# A search uses up what it hands out, so it takes fewer of those.
MOST_FRESH = 8
MOST_SHOWN = 24
# How many matches are looked through for those that no rule hides.
SEARCH_DEPTH = 200

_WORD = re.compile(rf"[{CJK}]+|[^\W_{CJK}]+[+#]*")
_NO_WORDS = Text("请输入要找的字或词。", "Give a word to search for.")


async def search(tree: Tree, request: shapes.SearchRequest) -> shapes.Matches:
    if not (words := _WORD.findall(unicodedata.normalize("NFKC", request.text).lower())):
        raise Refusal(_NO_WORDS)
    cards, keys = await tree.around.database.read(
        lambda db: (card_search.shown(db, words, SEARCH_DEPTH), card_search.pooled(db, words))
    )
    allowed = (card for card in cards if not tree.keeper.rulebook.hides(card.item, card.source))
    shown, waiting = list(islice(allowed, MOST_SHOWN + 1)), _best_waiting(tree, keys)
    fresh = await _hand_out(tree, waiting[:MOST_FRESH]) if waiting else []
    return shapes.Matches(
        [rec(card, tree.around.platforms) for card in fresh],
        [rec(card, tree.around.platforms) for card in shown[:MOST_SHOWN]],
        has_more=len(waiting) > MOST_FRESH or len(shown) > MOST_SHOWN,
    )


def _best_waiting(tree: Tree, keys: list[str]) -> list[Pick]:
    shelf = tree.keeper.shelf.value.from_sources(tree.around.shares)
    best = shelf.best(shelf.live & ~shelf.without(keys).live, SEARCH_DEPTH).tolist()
    hides, candidates = tree.keeper.rulebook.hides, shelf.candidates
    allowed = np.zeros_like(shelf.live)
    allowed[[row for row in best if not hides(candidates[row].item, candidates[row].source)]] = True
    return pick(shelf.only(allowed), MOST_FRESH + 1, Reader())


async def _hand_out(tree: Tree, picks: list[Pick]) -> list[Recommendation]:
    cards: list[Recommendation] = []

    def commit(db: Connection) -> list[Item]:
        cards[:] = recommendations.hand_out(db, picks, tree.around.world.now())
        return [card.item for card in cards]

    await tree.keeper.hand_out(commit)
    tree.around.news.publish(FeedChanged())
    return cards
