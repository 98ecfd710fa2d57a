"""How things stand. Everything here is read from snapshots, so it costs the same at any size."""

from collections.abc import Iterator, Sequence

from actors.llm.calls import Priority
from actors.tree import Tree
from gateway.operations import shapes
from gateway.operations.client_shapes import Background
from gateway.operations.handlers.access import lan_address
from gateway.operations.handlers.cards import timestamp
from gateway.operations.handlers.config import issues
from gateway.operations.handlers.last_errors import known_secrets, without_secrets
from storage.wording import Text
from supervision.supervisor import ActorStatistics


async def ping(tree: Tree, _: shapes.Nothing) -> shapes.Pong:
    return shapes.Pong(tree.settings.is_degraded, issues(tree))


async def health(tree: Tree, _: shapes.Nothing) -> shapes.Health:
    mistakes, faults = issues(tree), tree.model_faults
    return shapes.Health(
        status="degraded" if tree.settings.is_degraded else "warning" if mistakes or faults else "ok",
        profile_ready=bool(tree.profiler.profile.value.signals),
        embedding_ready=tree.embedder.state.value.ready,
        issues=mistakes,
        model_problems=faults,
        lan_ip=(await lan_address(tree, shapes.Nothing())).lan_ip,
    )


async def runtime_status(tree: Tree, _: shapes.Nothing) -> shapes.RuntimeStatus:
    stock, profile, work = tree.keeper.stock.value, tree.profiler.profile.value, tree.around.work.current
    on = [] if tree.settings.is_degraded else [tree.supplies[name] for name in tree.around.shares]
    last = max((supply.producer for supply in on), key=lambda p: p.rounds.last_finished_s or 0, default=None)
    return shapes.RuntimeStatus(
        initialized=tree.is_set_up,
        recommendation_count=stock.served,
        unread_count=stock.unanswered,
        pool_available_count=stock.available,
        pool_target_count=tree.around.settings.value.pool.target,
        pool_pending_count=stock.pending,
        last_replenished_count=last.last_harvest.admitted if last else 0,
        last_discovered_count=last.last_harvest.found if last else 0,
        recent_pool_topics=[interest.name for interest in profile.interests[:5]],
        last_refresh_at=timestamp(last.rounds.last_finished_s if last else None),
        manual_refresh_state="running" if any(line.kind == "discovery" for line in work) else "idle",
        sources_on=list(tree.around.shares),
        embedding=tree.embedder.state.value.detail,
        work=[shapes.Work(line.kind, line.message, line.fraction) for line in work],
        problems=[*filter(None, (supply.problem for supply in on)), *tree.channels.problems],
        model_problems=tree.model_problems,
        issues=issues(tree),
    )


async def background(tree: Tree, _: shapes.Nothing) -> Background:
    gate = tree.models.gate.statistics()
    active, upkeep = [loan.priority for loan in gate.slots if loan], gate.lanes[Priority.MAINTENANCE]
    refills = sum(priority.is_refill for priority in active)
    waiting = sum(gate.lanes[priority].waiting for priority in Priority if priority.is_refill)
    reads = [
        supply.account.last for supply in tree.supplies.values() if supply.account and supply.account.last
    ]
    return Background(
        pending_signal_events=max(0, tree.journal.position.value - tree.profiler.profile.value.position),
        llm_refill_active=refills,
        llm_refill_waiting=waiting,
        llm_maintenance_active=active.count(Priority.MAINTENANCE),
        llm_maintenance_waiting=upkeep.waiting,
        llm_refill_priority_active=upkeep.waiting > 0 and (upkeep.is_parked or waiting > 0),
        inventory_priority_state="empty"
        if upkeep.is_parked
        else "refill"
        if refills or waiting
        else "healthy",
        last_account_sync_at=timestamp(max((read.at_s for read in reads), default=None)),
        last_account_sync_error=Text.lines(
            [read.problem for read in reads if read.problem and read.has_failed]
        ),
    )


async def stop(tree: Tree, _: shapes.Nothing) -> shapes.Done:
    tree.asked_to_stop.set()
    return shapes.Done()


async def actors(tree: Tree, _: shapes.Nothing) -> shapes.Actors:
    return shapes.Actors(list(_flattened(tree.supervisor.statistics(), known_secrets(tree))))


def _flattened(
    statistics: Sequence[ActorStatistics], secrets: Sequence[str], depth: int = 0
) -> Iterator[shapes.Actor]:
    for one in statistics:
        error = without_secrets(one.last_error, secrets)
        yield shapes.Actor(one.name, depth, one.state.value, one.queue_depth, one.restarts, error)
        yield from _flattened(one.children, secrets, depth + 1)
