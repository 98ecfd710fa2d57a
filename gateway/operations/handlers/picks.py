"""The day's picks, collections, and the switch of the private feed."""

import secrets
from datetime import date

from actors.pool.delivery import threads
from actors.pool.delivery.timing import are_current, is_time_for_picks
from actors.tree import Tree
from gateway.operations import delivery_shapes as shapes
from gateway.operations.handlers.cards import rec
from gateway.operations.shapes import Nothing
from storage.deliveries import Delivery
from storage.local_time import local_day
from storage.secrets import Secret
from storage.wording import Refusal, Text

FEED_PATH = "/picks.atom"
FEED_SECRET = "picks feed"
MOST_COLLECTIONS = 4


async def of_day(tree: Tree, request: shapes.PicksRequest) -> shapes.Picks:
    around = tree.around
    chosen, today = around.settings.value.delivery, local_day(now_s := around.world.now())
    made = await around.database.read(tree.courier.showcase.picks)
    latest = max((one.day for one in made if are_current(chosen, one.made_s, now_s)), default=today)
    day, by_day = _checked(request.day) if request.day else latest, {one.day: one.cards for one in made}
    return shapes.Picks(
        day,
        [rec(card, around.platforms) for card in by_day.get(day, ())],
        today,
        sorted((one for one in by_day if one <= today), reverse=True),
        chosen.picks_at,
        is_due=today not in by_day and is_time_for_picks(chosen, now_s),
    )


async def make_now(tree: Tree, _: Nothing) -> shapes.Picks:
    await tree.courier.pick_now()
    return await of_day(tree, shapes.PicksRequest())


async def new_finds(tree: Tree, _: Nothing) -> shapes.NewFinds:
    return shapes.NewFinds(await tree.courier.new_finds())


async def note_look(tree: Tree, request: Nothing) -> shapes.NewFinds:
    await tree.courier.note_look()
    return await new_finds(tree, request)


async def collections(tree: Tree, _: Nothing) -> shapes.Collections:
    shown = await tree.around.database.read(tree.courier.showcase.collections)
    return shapes.Collections([_collection(tree, one) for one in shown[:MOST_COLLECTIONS]])


async def collect_now(tree: Tree, request: Nothing) -> shapes.Collections:
    await tree.courier.collect_now()
    return await collections(tree, request)


async def feed_address(tree: Tree, _: Nothing) -> shapes.FeedAddress:
    key = tree.settings.secrets.value.get(FEED_SECRET)
    return shapes.FeedAddress(f"{FEED_PATH}?key={key.value}" if key else "")


async def switch_feed(tree: Tree, request: shapes.FeedSwitch) -> shapes.FeedAddress:
    await tree.settings.keep_secret(
        FEED_SECRET, Secret(secrets.token_urlsafe(32)) if request.enabled else None
    )
    return await feed_address(tree, Nothing())


def _collection(tree: Tree, one: Delivery) -> shapes.Collection:
    local = threads.introduction(one.cards)
    return shapes.Collection(
        one.id,
        threads.title(one.cards),
        Text(one.written.get("zh") or local.zh, one.written.get("en") or local.en),
        [rec(card, tree.around.platforms) for card in one.cards],
    )


def _checked(day: str) -> str:
    try:
        return date.fromisoformat(day).isoformat()
    except ValueError:
        raise Refusal(
            Text("day 需要是日期，如 2027-01-15。", "The day is a date, such as 2027-01-15.")
        ) from None
