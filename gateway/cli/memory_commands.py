"""The `memory` commands."""

from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome
from gateway.operations import table
from storage.wording import Text

_NOTHING = Text(
    "没有找到。可以用空格把词分开，或者加上 --any-word。",
    "Nothing was found. Try fewer words, or --any-word.",
)
_PARTIAL = Text(
    "还有大约 {count} 条较早的记录没有建好索引，稍后再搜一次会更全。",
    "About {count} older events are not indexed yet. Search again to reach more of them.",
)


async def search(session: Session, text: str, limit: int, any_word: bool) -> Outcome:
    result = await session.call_with_progress(table.RECALL, text=text, limit=limit, any_word=any_word)
    if result["unindexed"]:
        session.terminal.tell(_PARTIAL.fill(count=result["unindexed"]))
    return Outcome(result, [_line(hit) for hit in result["items"]] or [_NOTHING])


def _line(hit: Json) -> str:
    return f"{hit['at'][:10]}  {hit['text']}  {hit['url']}".rstrip()
