"""Try a model before it is saved."""

from actors.llm.calls import ModelFailure
from actors.settings.keys import instance_key
from actors.tree import Tree
from gateway.operations import config_shapes as shapes
from gateway.operations.handlers.config import changes_in
from storage.settings import InstanceSettings
from storage.wording import Cause, Refusal, Text


async def try_out(tree: Tree, request: shapes.Draft) -> shapes.Trial:
    instance, key = await _drafted(tree, request)
    began_s, error = tree.around.world.now(), None
    try:
        message = await tree.models.try_out(instance, key)
    except ModelFailure as failure:
        message = error = failure.text
    took_ms = round((tree.around.world.now() - began_s) * 1000)
    return shapes.Trial(error is None, instance.provider, instance.model, message, error, took_ms)


async def on_offer(tree: Tree, request: shapes.Draft) -> shapes.ModelsOnOffer:
    try:
        return shapes.ModelsOnOffer(True, await tree.models.list_models(*await _drafted(tree, request)), None)
    except ModelFailure as failure:
        return shapes.ModelsOnOffer(False, [], failure.text)


async def _drafted(tree: Tree, request: shapes.Draft) -> tuple[InstanceSettings, str]:
    name, settings, secrets = request.instance_id, tree.around.settings.value, tree.settings.secrets.value
    if changes := changes_in(tree, request.config):
        settings, secrets = await tree.settings.draft(changes)
    if (instance := settings.llm.instances.get(name)) is None:
        missing = Text("没有名为“{name}”的模型。", 'There is no model called "{name}".')
        raise Refusal(missing.fill(name=name), Cause.MISSING)
    return instance, instance_key(settings, secrets, name)
