"""Forgetting, its preview, and the pause in learning."""

from datetime import date, datetime, time, timedelta

from actors.forgetting.forgetter import Preview
from actors.tree import Tree
from gateway.operations import soul_shapes as shapes
from gateway.operations.handlers.happenings import happening
from gateway.operations.shapes import Nothing
from storage.forgetting.selection import Selection
from storage.records import LARGEST_INTEGER
from storage.wording import Refusal, Text


async def preview(tree: Tree, request: shapes.ForgetRequest) -> shapes.Forgotten:
    return _view(await tree.forgetter.preview(_selection(request)))


async def forget(tree: Tree, request: shapes.ForgetRequest) -> shapes.Forgotten:
    return _view(await tree.forgetter.forget(_selection(request)))


async def origins(tree: Tree, _: Nothing) -> shapes.Origins:
    return shapes.Origins(await tree.forgetter.sources())


async def set_learning(tree: Tree, request: shapes.Learning) -> shapes.Learning:
    await tree.settings.change(("learning",), request.on)
    await tree.journal.follow_switch()
    return request


def _selection(request: shapes.ForgetRequest) -> Selection:
    if not all(type(number) is int and 0 < number <= LARGEST_INTEGER for number in request.events):
        raise Refusal(Text("events 需要是记录的编号。", "The events must be given by their numbers."))
    since_s, until_s = _moment(request.since, days_on=0), _moment(request.until, days_on=1)
    return Selection(tuple(request.events), since_s, until_s, request.source, request.matching)


def _moment(written: str, days_on: int) -> float | None:
    try:
        if len(written) == len("2026-01-31"):
            return datetime.combine(date.fromisoformat(written) + timedelta(days_on), time()).timestamp()
        return datetime.fromisoformat(written).timestamp() if written else None
    except (ValueError, OverflowError, OSError):
        unread = Text(
            "看不懂日期“{written}”，请写成 2026-01-31。", "“{written}” is not a date. Write it as 2026-01-31."
        )
        raise Refusal(unread.fill(written=written)) from None


def _view(found: Preview) -> shapes.Forgotten:
    examples = [happening(entry) for entry in found.examples]
    counts = (found.events, found.items, found.claims, found.cards, found.saved, found.archives)
    return shapes.Forgotten(*counts, found.backups, examples, list(found.kept))
