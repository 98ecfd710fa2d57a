"""Listing sources, switching them, and subscribing."""

from collections.abc import Sequence
from typing import Literal

from actors.contracts.source import ScansToLogIn, Source, Subscribes
from actors.sources.account_places import Synced
from actors.sources.fetching import redacted
from actors.sources.health import LABELS, lives_in_browser, needs_address
from actors.sources.polling.failures import WrongKind
from actors.tree import Supply, Tree
from gateway.operations import source_shapes as shapes
from gateway.operations.handlers.cards import timestamp
from gateway.operations.shapes import Done, Nothing, RowId
from storage import subscriptions
from storage.records import Subscription, clean_text
from storage.wording import Cause, Refusal, Text
from supervision.mailbox import ActorGone

_NEEDS = ("nothing", "extension", "address")


async def listing(tree: Tree, _: Nothing) -> shapes.Sources:
    added = await tree.around.database.read(subscriptions.load)
    views = [
        _view(tree, supply, [s for s in added if s.source == name]) for name, supply in tree.supplies.items()
    ]
    return shapes.Sources(sorted(views, key=lambda view: (_NEEDS.index(view.needs), -view.share, view.name)))


async def switch(tree: Tree, request: shapes.SwitchRequest) -> Done:
    supply = named_supply(tree, request.name)
    await tree.settings.switch_source(supply.link.source.name, on=request.enabled)
    if request.enabled:
        supply.producer.prompt()
    else:
        await tree.maintainer.sweep()
    return Done()


async def switch_program(tree: Tree, request: shapes.SwitchRequest) -> Done:
    supply = named_supply(tree, request.name)
    source = supply.link.source
    if not source.program:
        raise Refusal(Text("{source}不使用任何程序。", "{source} uses no program.").fill(source=source.label))
    await tree.settings.change(("sources", source.name, "use_program"), request.enabled)
    supply.producer.prompt()
    return Done()


async def subscribe(tree: Tree, request: shapes.SubscribeRequest) -> shapes.Subscribed:
    return await _subscribe(tree, tree.subscribers(files=False), request)


async def subscribe_file(tree: Tree, request: shapes.SubscribeRequest) -> shapes.Subscribed:
    return await _subscribe(tree, tree.subscribers(files=True), request)


async def unsubscribe(tree: Tree, request: RowId) -> Done:
    if not await tree.around.database.write(lambda db: subscriptions.remove(db, request.id), urgent=True):
        raise Refusal(
            Text(f"没有编号为 {request.id} 的订阅。", f"There is no subscription {request.id}."),
            Cause.MISSING,
        )
    await tree.maintainer.sweep()
    return Done()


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
    raise Refusal(Text.joined(reasons, "", " "))


def account_view(supply: Supply) -> shapes.AccountView | None:
    if supply.account is None:
        return None
    link, last = supply.link, supply.account.last
    return shapes.AccountView(
        link.login is not None,
        link.standing.value.account_name,
        link.source.offers(ScansToLogIn),
        link.source.login_with,
        sync_view(last, link.world.now()) if last else None,
    )


def sync_view(synced: Synced, now_s: float) -> shapes.SyncResult:
    return shapes.SyncResult(
        synced.status,
        timestamp(synced.at_s),
        synced.imported,
        synced.lists,
        synced.unfinished,
        synced.cut_short,
        synced.problem,
        synced.sentence(now_s),
    )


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
    health = supply.health(added)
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
        shapes.HealthView(
            health.state.value,
            LABELS[health.state],
            health.sentence,
            health.is_fine,
            timestamp(health.until_s),
        ),
        _needs(source),
        source.program,
        chosen.use_program,
        subscribes_to if source.offers(Subscribes) else "",
        [shapes.SubscriptionView(s.id, s.title, redacted(s.address), s.problem) for s in added],
        account_view(supply),
    )


def _needs(source: Source) -> Literal["nothing", "extension", "address"]:
    if lives_in_browser(source):
        return "extension"
    return "address" if needs_address(source) else "nothing"
