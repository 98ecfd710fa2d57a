"""The two settings that pages change on the spot: the language, and how much to explore."""

from actors.tree import Tree
from gateway.operations import shapes


async def set_language(tree: Tree, request: shapes.Language) -> shapes.Done:
    await tree.settings.change(("language",), request.language)
    return shapes.Done()


async def adventure(tree: Tree, _: shapes.Nothing) -> shapes.Adventure:
    return shapes.Adventure(tree.around.settings.value.pool.adventure)


async def set_adventure(tree: Tree, request: shapes.Adventure) -> shapes.Adventure:
    await tree.settings.change(("pool", "adventure"), request.level)
    await tree.keeper.restock()
    return request
