"""Serving cards, and hearing what the user made of them."""

from attrs import evolve

from actors.pool.keeper import Order
from actors.pool.moment import Moment
from actors.pool.rhythm import habits_behind
from actors.tree import Tree
from gateway.operations import shapes
from gateway.operations.handlers.cards import legacy_handle, named_identity, rec
from gateway.operations.handlers.events import watch_details
from gateway.operations.handlers.sources import known_platform
from storage import recommendations
from storage.records import Basis, Event, EventKind, Item, Recommendation, Verdict
from storage.wording import Refusal, Text

UNANSWERED_LIMIT = 20


async def current_page(tree: Tree, request: shapes.PageRequest) -> shapes.Recs:
    page = await tree.keeper.current_page(request.limit)
    if not request.include_answered:
        page = [card for card in page if card.verdict is None][-UNANSWERED_LIMIT:]
    return shapes.Recs([rec(card, tree.around.platforms) for card in page])


async def reshuffle(tree: Tree, request: shapes.BatchRequest) -> shapes.Recs:
    return await _serve(tree, evolve(_order(tree, request), new_page=True, reshuffle=True))


async def append(tree: Tree, request: shapes.BatchRequest) -> shapes.Recs:
    return await _serve(tree, _order(tree, request))


async def availability(tree: Tree, _: shapes.Nothing) -> shapes.Availability:
    stock = tree.keeper.stock.value
    return shapes.Availability(stock.available, dict(stock.by_platform))


async def feedback(tree: Tree, request: shapes.FeedbackRequest) -> shapes.FeedbackReceipt:
    verdict = Verdict(request.feedback_type)
    if verdict is Verdict.COMMENT and not request.note.strip():
        raise Refusal(Text("评论需要填写 note。", "A comment needs a note."))
    now_s = tree.around.world.now()
    event = Event(
        f"request:{request.request_id}", EventKind.FEEDBACK, "feed", now_s, None, request.note, verdict
    )
    receipt = await tree.keeper.react(request.recommendation_id, event)
    tree.learner.hurry()
    return shapes.FeedbackReceipt(
        request.recommendation_id, verdict.value, receipt.position, receipt.duplicate
    )


async def click(tree: Tree, request: shapes.ClickRequest) -> shapes.ClickReceipt:
    around = tree.around
    card = await around.database.read(lambda db: recommendations.get(db, request.recommendation_id))
    handle = request.content_id or request.bvid
    identity = named_identity(around.platforms, request.content_url, handle, request.source_platform)
    if card:
        item = card.item
    elif identity:
        item = Item(identity, request.title, author=request.up_name)
    else:
        raise Refusal(Text("无法确定点击的是哪条内容。", "The click names no item that can be identified."))
    event_id, details = f"request:{request.request_id}", watch_details(request)
    event = Event(event_id, EventKind.CLICK, "feed", around.world.now(), item, details=details)
    receipt = await tree.journal.record_request(event)
    return shapes.ClickReceipt(legacy_handle(item.identity), receipt.position, receipt.duplicate)


def _order(tree: Tree, request: shapes.BatchRequest) -> Order:
    # A handle is an item key, or a bare id on any platform.
    platforms = tree.keeper.stock.value.by_platform
    handles = request.excluded_bvids
    excluded = {*handles, *(f"{platform}:{handle}" for handle in handles for platform in platforms)}
    named = request.source_platform
    platform = named if not named or named in platforms else known_platform(tree, named)
    return Order(request.limit, platform, excluded, Moment(request.minutes, request.light))


async def _serve(tree: Tree, order: Order) -> shapes.Recs:
    return shapes.Recs([_in_context(tree, card, order.moment) for card in await tree.keeper.serve(order)])


def _in_context(tree: Tree, card: Recommendation, moment: Moment) -> shapes.Rec:
    """What the moment added to a card's reasons is said as it is served, and is not kept."""
    view, lines = rec(card, tree.around.platforms), moment.why(card.item)
    if not (card.evidence.exploring or card.evidence.basis is Basis.EXPLORING):
        lines += habits_behind(list(tree.keeper.shelf.value.rhythm), card.item, card.served_s)
    return evolve(view, why=[*view.why, *lines]) if lines else view
