"""Starting set-up, and how far it has come."""

from actors.set_up import Status
from actors.soul.edits import start_afresh
from actors.tree import Tree
from gateway.operations import soul_shapes as shapes
from gateway.operations.handlers.sources import named_supply
from gateway.operations.shapes import Nothing
from storage.wording import Cause, Refusal, Text


async def status(tree: Tree, _: Nothing) -> shapes.InitStatus:
    stages, run = tree.set_up.stages, tree.set_up.current.value
    unfinished = [stage for stage in stages if stage.status is not Status.DONE]
    is_running = any(stage.status is Status.RUNNING for stage in stages)
    causes = (stage.detail for stage in stages if stage.status is Status.FAILED and stage.detail)
    return shapes.InitStatus(
        run_id=run.id,
        initialized=tree.is_set_up,
        running=is_running,
        completed=not unfinished,
        current_stage=unfinished[0].number if unfinished else len(stages),
        total_stages=len(stages),
        stages=[shapes.InitStage(s.number, s.label, s.status.value, s.detail, s.fraction) for s in stages],
        can_start=bool(unfinished) and not is_running,
        reason=next(causes, Text("", "")),
    )


async def start(tree: Tree, request: shapes.InitRequest) -> shapes.InitStatus:
    chosen = [named_supply(tree, name).link.source.name for name in request.sources]
    before = await status(tree, Nothing())
    if not (chosen or tree.around.shares):
        raise Refusal(
            Text("请至少选择一个来源。", "Choose at least one source."), Cause.CONFLICT, "no_sources_selected"
        )
    if before.completed and not request.force:
        done = Text(
            "已经设置过了。要重新开始，请加上 force。", "Set-up is done already. Give force to run it again."
        )
        raise Refusal(done, Cause.CONFLICT, "already_initialized")
    if before.running and not request.force and tree.around.shares.keys() >= set(chosen):
        raise Refusal(Text("设置正在进行。", "Set-up is running already."), Cause.CONFLICT, "already_running")
    for name in chosen:
        await tree.settings.switch_source(name, on=True)
    if request.reset_cognition:
        await tree.profiler.write(start_afresh)
    if request.force or request.reset_cognition:
        await tree.reflector.start_over()
    await tree.set_up.begin()
    for name in tree.around.shares:
        tree.supplies[name].producer.prompt()
    return await status(tree, Nothing())
