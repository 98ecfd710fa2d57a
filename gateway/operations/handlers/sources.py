"""Listing sources, switching them, and subscribing."""

from collections.abc import Sequence

from actors.contracts.source import Subscribes
from actors.sources.fetching import redacted
from actors.sources.polling.failures import WrongKind
from actors.tree import Supply, Tree
from gateway.operations import shapes
from storage import subscriptions
from storage.records import Subscription, clean_text
from storage.wording import Cause, Refusal, Text
from supervision.mailbox import ActorGone


async def listing(tree: Tree, _: shapes.Nothing) -> shapes.Sources:
    added = await tree.around.database.read(subscriptions.load)
    views = [
        _view(tree, supply, [s for s in added if s.source == name]) for name, supply in tree.supplies.items()
    ]
    return shapes.Sources(sorted(views, key=lambda view: (view.subscribes_to, view.name)))


async def switch(tree: Tree, request: shapes.SwitchRequest) -> shapes.Done:
    supply = named_supply(tree, request.name)
    await tree.settings.switch_source(supply.link.source.name, on=request.enabled)
    if request.enabled:
        supply.producer.prompt()
    else:
        await tree.maintainer.sweep()
    return shapes.Done()


async def subscribe(tree: Tree, request: shapes.SubscribeRequest) -> shapes.Subscribed:
    return await _subscribe(tree, tree.subscribers(files=False), request)


async def subscribe_file(tree: Tree, request: shapes.SubscribeRequest) -> shapes.Subscribed:
    return await _subscribe(tree, tree.subscribers(files=True), request)


async def unsubscribe(tree: Tree, request: shapes.RowId) -> shapes.Done:
    if not await tree.around.database.write(lambda db: subscriptions.remove(db, request.id), urgent=True):
        raise Refusal(
            Text(f"没有编号为 {request.id} 的订阅。", f"There is no subscription {request.id}."),
            Cause.MISSING,
        )
    await tree.maintainer.sweep()
    return shapes.Done()


def named_supply(tree: Tree, name: str) -> Supply:
    if supply := tree.supplies.get(tree.around.platforms.canonical_name(name) or ""):
        return supply
    unknown = Text(
        "没有叫“{name}”的来源。可用的有：{names}。",
        "There is no source called “{name}”. Choose from: {names}.",
    )
    raise Refusal(unknown.fill(name=clean_text(name, 60), names=", ".join(tree.supplies)))


def known_platform(tree: Tree, name: str) -> str:
    if known := tree.around.platforms.canonical_name(name):
        return known
    unknown = Text(
        "没有叫“{name}”的平台。可用的有：{names}。",
        "There is no platform called “{name}”. Choose from: {names}.",
    )
    raise Refusal(unknown.fill(name=clean_text(name, 60), names=", ".join(tree.around.platforms.sources)))


async def _checked(supplies: Sequence[Supply], request: shapes.SubscribeRequest) -> Subscription:
    """By the first source for which the address is of the right kind."""
    reasons = []
    for supply in supplies:
        try:
            return await supply.link.use(
                Subscribes,
                lambda client: client.subscribe(request.address.strip(), request.platform),
                asked_by_user=True,
            )
        except WrongKind as wrong:
            reasons.append(wrong.text)
        except ActorGone:
            # One that is parked must not keep the others from their addresses.
            reasons.append(supply.broken)
    raise Refusal(Text("".join(why.zh for why in reasons), " ".join(why.en for why in reasons if why.en)))


async def _subscribe(
    tree: Tree, supplies: Sequence[Supply], request: shapes.SubscribeRequest
) -> shapes.Subscribed:
    subscription = await _checked(supplies, request)
    added = await tree.around.database.write(
        lambda db: subscriptions.add_checked(db, subscription), urgent=True
    )
    await switch(tree, shapes.SwitchRequest(subscription.source, enabled=True))
    return shapes.Subscribed(subscription.source, subscription.title, redacted(subscription.address), added)


def _view(tree: Tree, supply: Supply, added: Sequence[Subscription]) -> shapes.SourceView:
    link, source, now_s = supply.link, supply.link.source, tree.around.world.now()
    chosen, standing = tree.around.settings.value.source(source.name), link.standing.value
    subscribes_to = "files" if source.subscribes_to_files else "addresses"
    return shapes.SourceView(
        source.name,
        source.label,
        source.summary,
        bool(chosen.enabled),
        chosen.share or source.share,
        tree.keeper.stock.value.by_source.get(source.name, 0),
        standing.requests_today(now_s),
        source.pacing.daily_requests,
        supply.problem if chosen.enabled else None,
        subscribes_to if source.offers(Subscribes) else "",
        [shapes.SubscriptionView(s.id, s.title, redacted(s.address), s.problem) for s in added],
        shapes.AccountView(link.login is not None, standing.account_name) if supply.account else None,
    )
