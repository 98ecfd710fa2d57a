"""The runtime stream. Clients fetch again on every frame, so news is merged and never sent in a flood."""

from typing import Any, assert_never

import trio
from quart import Quart, websocket

from actors.contracts import news
from actors.tree import Tree
from gateway.api.guard import until_closing
from gateway.api.replies import language_of
from gateway.operations import table, wire
from gateway.operations.handlers.cards import legacy_handle, timestamp
from gateway.operations.handlers.config import revision
from gateway.operations.handlers.delights import delight_view
from gateway.operations.handlers.probes import question_view
from gateway.operations.performing import perform
from storage.claims import Claim, Kind
from storage.wording import Language
from supervision.latest import Latest, values_of, wait_for_change

HEARTBEAT_S = 20.0
MERGE_FOR_S = 0.25
_PROBE_FAMILIES = {Kind.PROBE: "interest", Kind.AVOIDANCE: "avoidance"}


def add_stream(app: Quart, tree: Tree, stopping: trio.Event) -> None:
    @app.websocket("/api/runtime-stream")
    async def stream() -> None:
        with tree.around.news.listen(256) as heard, tree.around.presence.attending():
            await websocket.accept()
            tree.around.presence.note_activity(tree.around.world.now())
            # Only a browser says which language its user reads.
            if "Accept-Language" in websocket.headers:
                tree.around.presence.note_language(language_of(tree, websocket))
            if tree.settings.is_degraded:
                pong = await perform(table.PING, tree, {}, language_of(tree, websocket))
                await _send({"type": "degraded", "reason": pong["degraded_reason"], "issues": pong["issues"]})
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_relay, tree, heard, language_of(tree, websocket))
                nursery.start_soon(_relay_standing, tree)
                nursery.start_soon(_discard_incoming)
                code = await until_closing(tree, stopping)
                nursery.cancel_scope.cancel()
        await websocket.close(code)


async def _discard_incoming() -> None:
    while True:
        await websocket.receive()


async def _relay(tree: Tree, heard: trio.MemoryReceiveChannel[news.News], language: Language) -> None:
    while True:
        batch: list[news.News] = []
        with trio.move_on_after(HEARTBEAT_S) as gathering:
            async for item in heard:
                batch.append(item)
                gathering.deadline = min(gathering.deadline, trio.current_time() + MERGE_FOR_S)
        status = await perform(table.STATUS, tree, {}, language)
        if news.SetUpMoved() in batch:
            status["init"] = await perform(table.INIT_STATUS, tree, {}, language)
        told = (_frame(tree, item, batch, status, language) for item in batch)
        frames = {frame["type"]: frame for frame in told}
        heartbeat = {"type": "runtime.heartbeat", "sent_at": timestamp(tree.around.world.now())}
        for frame in frames.values() or [heartbeat]:
            await _send(frame)


async def _relay_standing(tree: Tree) -> None:
    """The settings and the models publish snapshots, not news."""
    keeper = tree.settings
    settings: tuple[Latest[Any], ...] = (tree.around.settings, keeper.secrets, keeper.flaws)
    models = (tree.models.standing, tree.evaluator.shift.on, tree.writer.shift.on, tree.embedder.state)
    watched = (*settings, *models)
    seen = values_of(*watched)
    while True:
        await wait_for_change(*watched, since=seen)
        await trio.sleep(MERGE_FOR_S)
        before, seen = seen, values_of(*watched)
        if before[: len(settings)] == seen[: len(settings)]:
            await _send({"type": "model_status"})
        else:
            outcome = "config_reload_failed" if keeper.flaws.value else "config_reloaded"
            await _send({"type": outcome, "revision": revision(tree)})


async def _send(frame: dict[str, Any]) -> None:
    # Some clients read the flat fields, and some only what is under "data".
    await websocket.send(wire.encode({**frame, "data": frame}).decode())


def _frame(
    tree: Tree, item: news.News, batch: list[news.News], status: dict[str, Any], language: Language
) -> dict[str, Any]:
    available, pending = status["pool_available_count"], status["pool_pending_count"]
    counts = {
        "pool_available_count": available,
        "pool_raw_count": available + pending,
        "pool_pending_count": pending,
    }
    match item:
        case news.RoundStarted(source):
            return {"type": "refresh.started", "source": source, **counts}
        case news.StrategyBegan(source, strategy):
            return {"type": "refresh.strategy", "source": source, "strategy": strategy, **counts}
        case news.RoundFailed(source, problem):
            return {"type": "refresh.failed", "source": source, "message": problem.say(language), **counts}
        case news.PoolRestocked(found, admitted):
            harvest = {"last_discovered_count": found, "last_replenished_count": admitted}
            topics = status["recent_pool_topics"]
            return {"type": "refresh.pool_updated", **counts, **harvest, "recent_pool_topics": topics}
        case news.EventsAdded():
            return {
                "type": "activity.added",
                "count": sum(n.count for n in batch if isinstance(n, news.EventsAdded)),
            }
        case news.ProfileUpdated():
            return {"type": "profile_updated"}
        case news.WorkChanged():
            return {"type": "pool_status", "work": status["work"], **counts}
        case news.BrowserTaskWaiting(source):
            return {"type": f"{source}_task_available"}
        case news.NewUploads(creator, count):
            return {"type": "creator.uploaded", "creator": creator, "count": count}
        case news.ProbeRaised(probe):
            return _probe_frame(probe, language)
        case news.ProbeAnswered(kind, action, name):
            return {
                "type": f"{_PROBE_FAMILIES[kind]}.{action.replace('defer_exhausted', 'deferred')}",
                "domain": name,
            }
        case news.AccessChanged():
            return {"type": "access.changed"}
        case news.Forgot():
            return {"type": "forgotten"}
        case news.FindsSeen():
            return {"type": "finds.seen"}
        case news.SavedChanged():
            return {"type": "saved.changed"}
        case news.FeedChanged():
            return {"type": "feed.changed", "by_rule": news.FeedChanged(by_rule=True) in batch, **counts}
        case news.DelightFound(delight):
            view = wire.write(delight_view(delight, tree.around.platforms), language)
            return {"type": "delight.candidate", **{name: view[name] for name in view if name != "state"}}
        case news.DelightAnswered(identity, action):
            return {"type": f"delight.{action}", "domain": legacy_handle(identity)}
        case news.DelightsChanged(added, waiting):
            return {"type": "delight.refreshed", "count": added, "total_pending": waiting}
        case news.PicksReady(day, count):
            return {"type": "picks.ready", "day": day, "count": count}
        case news.CollectionsChanged():
            return {"type": "collections.changed"}
        case news.ReportReady(period):
            return {"type": "report.ready", "period": period}
        case news.LibraryChanged(part):
            return {"type": f"{part}.changed"}
        case news.DialogueMoved():
            return {"type": "chat.updated"}
        case news.SetUpMoved():
            return _set_up_frame(status["init"])
        case _:
            assert_never(item)


def _probe_frame(probe: Claim, language: Language) -> dict[str, Any]:
    return {"type": f"{_PROBE_FAMILIES[probe.kind]}.probe", **wire.write(question_view(probe), language)}


def _set_up_frame(init: dict[str, Any]) -> dict[str, Any]:
    state = "completed" if init["completed"] else "failed" if init["reason"] else "progress"
    done = sum(stage["status"] == "done" for stage in init["stages"])
    reached = {"sequence": done, "stage": init["current_stage"], "total": init["total_stages"]}
    return {"type": f"init_{state}", "run_id": init["run_id"], **reached, "reason": init["reason"]}
