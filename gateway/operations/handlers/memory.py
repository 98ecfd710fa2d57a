"""Searching what the user did, said and was thought to be like."""

from actors.tree import Tree
from gateway.operations import memory_shapes as shapes
from gateway.operations.handlers.cards import timestamp
from storage.wording import Refusal, Text


async def search(tree: Tree, request: shapes.SearchRequest) -> shapes.Found:
    if not request.text.strip():
        raise Refusal(Text("请输入要找的文字。", "Give some text to search for."))
    hits = await tree.recall.search(request.text, request.limit, any_word=request.any_word)
    return shapes.Found(
        [shapes.Recalled(hit.kind, hit.text, timestamp(hit.at_s), list(hit.cited), hit.url) for hit in hits],
        await tree.recall.unindexed(),
    )
