"""`today`."""

from gateway.cli.cards import in_lines
from gateway.cli.session import Session
from gateway.cli.terminal import Outcome
from gateway.operations import table
from storage.wording import Text

_DELIGHTS = Text("惊喜\n", "Delights\n")
_PICKS = Text("今日精选\n", "Today's picks\n")
_NOTHING_FITS = Text(
    "现在没有可以选的。先添加兴趣（init --interest）和来源（sources list），再运行 discover。",
    "There is nothing to pick from. Add an interest (init --interest) and a source (sources list), then run discover.",
)
_LATER = Text(
    "今天的精选 {picks_at} 送到。想现在就看，加上 --now。",
    "Today's picks come at {picks_at}. Add --now to have them now.",
)
_OFF = Text("每日精选已关闭。加上 --now 可以现在选一次。", "Daily picks are off. Add --now to have some now.")


async def today(session: Session, now: bool) -> Outcome:
    picks = await session.call(table.PICKS)
    if is_asked := now or picks["is_due"]:
        picks = await session.call(table.PICK_NOW)
    delights = (await session.call(table.DELIGHTS))["items"]
    collections = (await session.call(table.COLLECTIONS))["items"]
    if is_asked and not collections:
        collections = (await session.call(table.COLLECT_NOW))["items"]
    lines: list[str | Text] = [_DELIGHTS, *map(in_lines, delights)] if delights else []
    if picks["items"]:
        lines += [_PICKS, *map(in_lines, picks["items"])]
    else:
        lines.append(_NOTHING_FITS if is_asked else _LATER.fill(**picks) if picks["picks_at"] else _OFF)
    for one in collections:
        lines += [f"{one['title']}\n{one['introduction']}\n", *map(in_lines, one["items"])]
    result = {"day": picks["day"], "picks": picks["items"], "delights": delights, "collections": collections}
    return Outcome(result, lines)
