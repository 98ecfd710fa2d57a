"""The admin console: the tree and the gate as they stand, the funnel, and restarting an actor."""

import math
from collections.abc import Iterator, Sequence

from attrs import evolve

from actors.contracts.world import DAY_S
from actors.llm.calls import Job
from actors.llm.gate import Loan
from actors.skills.runner import PREFIX, Runner
from actors.tree import Tree
from gateway.operations import console_shapes as shapes
from gateway.operations.handlers import actor_words
from gateway.operations.handlers.last_errors import known_secrets, without_secrets
from gateway.operations.shapes import Done, Nothing
from storage import funnel as stored_funnel
from storage.wording import Cause, Refusal, Text
from supervision.supervisor import ActorStatistics, State

_CONDITIONS: dict[shapes.Condition, Text] = {
    "running": Text("正常", "Running"),
    "starting": Text("启动中", "Starting"),
    "backed_up": Text("积压", "Backed up"),
    "failing": Text("刚出过错", "Just crashed"),
    "parked": Text("已暂停，{minutes} 分钟后重试", "Paused, retries in {minutes} min"),
    "stopped": Text("已停止", "Stopped"),
}
_FREE = Text("空闲", "Free")
_ALL_WELL = Text("一切正常。", "Everything is running well.")
_ONE_TROUBLE = Text("“{label}”需要留意：{condition}。", "“{label}” needs a look. {condition}.")
_NO_SUCH_ACTOR = Text(
    "没有叫 {name} 的组件。用 openbiliclaw actors list 查看名称。",
    "There is no actor called {name}. `openbiliclaw actors list` gives their names.",
)


async def restart(tree: Tree, request: shapes.ActorName) -> Done:
    if runner := _runner(tree, request.name):
        await runner.revive()
    if not tree.supervisor.restart(request.name):
        raise Refusal(_NO_SUCH_ACTOR.fill(name=request.name), Cause.MISSING)
    return Done()


async def load(tree: Tree, _: Nothing) -> shapes.Load:
    """From snapshots alone, since an open console asks every few seconds."""
    actors = list(_actors(tree, tree.supervisor.statistics(), known_secrets(tree)))
    troubles, gate = _troubles(tree, actors), tree.models.gate.statistics()
    return shapes.Load(
        verdict=troubles[0] if troubles else _ALL_WELL,
        other_troubles=troubles[1:],
        is_fine=not troubles,
        actors=actors,
        has_model=any(map(tree.models.is_set_up_for, Job)),
        slots=[_slot(loan) for loan in gate.slots],
        lanes=[
            shapes.Lane(priority.value, actor_words.LANES[priority], queue.waiting, queue.is_parked)
            for priority, queue in gate.lanes.items()
        ],
    )


async def funnel(tree: Tree, request: shapes.FunnelRequest) -> shapes.Funnel:
    since_s = tree.around.world.now() - request.days * DAY_S
    counts = await tree.around.database.read(lambda db: stored_funnel.by_source(db, since_s))
    files = {supply.link.source.name for supply in tree.subscribers(files=True)}
    sources = [
        shapes.SourceSteps(
            name,
            tree.around.platforms.label(name),
            shapes.Steps(None if name in files else one.fetched, one.kept, one.shown, one.opened, one.liked),
        )
        for name, one in counts.items()
    ]
    return shapes.Funnel(request.days, _total([source.steps for source in sources]), sources)


def _total(some: Sequence[shapes.Steps]) -> shapes.Steps:
    is_unrecorded = bool(some) and all(one.fetched is None for one in some)
    # Whatever was kept from a file was at least read from it.
    fetched = sum(one.kept if one.fetched is None else one.fetched for one in some)
    return shapes.Steps(
        None if is_unrecorded else fetched,
        sum(one.kept for one in some),
        sum(one.shown for one in some),
        sum(one.opened for one in some),
        sum(one.liked for one in some),
    )


def _actors(
    tree: Tree, siblings: Sequence[ActorStatistics], secrets: Sequence[str], above: shapes.Actor | None = None
) -> Iterator[shapes.Actor]:
    for one in siblings:
        if (runner := _runner(tree, one.name)) and runner.parked_for_s:
            why = runner.parking.why.en if runner.parking.why else ""
            one = evolve(one, state=State.PARKED, starts_in_s=runner.parked_for_s, last_error=why)
        condition = _condition(one)
        actor = shapes.Actor(
            name=one.name,
            parent=above.name if above else "",
            depth=above.depth + 1 if above else 0,
            label=_label(tree, one.name),
            condition=condition,
            condition_label=_CONDITIONS[condition].fill(minutes=math.ceil(one.starts_in_s / 60)),
            is_trouble=condition in ("backed_up", "failing", "parked"),
            is_off=_is_off(tree, one.name.partition(".")[0]),
            queue_depth=one.queue_depth,
            queue_capacity=one.queue_capacity,
            restarts=one.restarts,
            requested_restarts=one.requested_restarts,
            last_error=without_secrets(one.last_error, secrets),
        )
        yield actor
        yield from _actors(tree, one.children, secrets, actor)


def _is_off(tree: Tree, name: str) -> bool:
    if name in tree.channels.apps:
        return tree.channels.apps[name].line.channel.configuration is None
    return name in tree.supplies and name not in tree.around.shares


def _runner(tree: Tree, actor: str) -> Runner | None:
    running = tree.skills.roster.running.values()
    return next((one.runner for one in running if PREFIX + one.runner.name == actor), None)


def _condition(actor: ActorStatistics) -> shapes.Condition:
    if actor.state is State.PARKED:
        return "parked"
    if actor.state is State.STOPPED:
        return "stopped"
    if actor.recent_failures:
        return "failing"
    if actor.state is not State.RUNNING:
        return "starting"
    return "backed_up" if 0 < actor.queue_capacity <= actor.queue_depth else "running"


def _label(tree: Tree, name: str) -> Text:
    if name in tree.supplies:
        return tree.around.platforms.label(name)
    if name in tree.channels.apps:
        return Text("聊天：{app}", "Chat in {app}").fill(app=tree.channels.apps[name].line.label)
    if runner := _runner(tree, name):
        return Text("技能 {name}", "The skill {name}").fill(name=runner.name)
    part = actor_words.PARTS.get(name.partition(".")[2])
    return part or actor_words.ACTORS.get(name, Text.verbatim(name))


def _troubles(tree: Tree, actors: Sequence[shapes.Actor]) -> list[Text]:
    """A source with a failing actor is told of once, by its own name."""
    failing = {actor.name.partition(".")[0]: actor.condition_label for actor in actors if actor.is_trouble}
    sources = (tree.supplies[name].problem for name in tree.around.shares if name not in failing)
    return [
        *(_ONE_TROUBLE.fill(label=_label(tree, name), condition=how) for name, how in failing.items()),
        *tree.model_faults,
        *tree.channels.problems,
        *filter(None, sources),
    ]


def _slot(loan: Loan | None) -> shapes.Slot:
    if loan is None:
        return shapes.Slot("", _FREE, 0)
    return shapes.Slot(loan.priority.value, actor_words.LANES[loan.priority], int(loan.held_for_s))
