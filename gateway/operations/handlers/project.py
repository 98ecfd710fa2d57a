"""What clients ask about the program itself. It never updates itself, and asks nobody for these answers."""

from functools import cache
from importlib.metadata import version

from actors.tree import Tree
from gateway.operations import client_shapes as shapes
from gateway.operations.shapes import Nothing
from storage.wording import Text

_BY_HAND = Text(
    "OpenBiliClaw 不会自己更新。请用安装它的方式来更新。",
    "OpenBiliClaw does not update itself. Update it the way that you installed it.",
)


async def update_status(tree: Tree, _: Nothing) -> shapes.UpdateStatus:
    return shapes.UpdateStatus(shapes.Backend(_version()), _BY_HAND)


check_update = apply_update = update_status


async def stats(tree: Tree, _: Nothing) -> shapes.ProjectStats:
    return shapes.ProjectStats()


@cache
def _version() -> str:
    return version("openbiliclaw")
