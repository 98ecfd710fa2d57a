"""`evaluate`."""

from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome
from gateway.operations import table
from storage.wording import Text

_ROW = Text(
    "  {label:\u3000<4}胜过 {auc} 的其他内容，{hits} 进入前 {top}",
    "  {label:<8} above {auc} of the others, in the top {top} for {hits}",
)
_INTERVALS = Text("括号内是 95% 区间。", "95% intervals are in brackets.")


async def evaluate(session: Session) -> Outcome:
    result = await session.call_with_progress(table.EVALUATE)
    if not result["enough_data"]:
        return Outcome(result, [result["summary"]])
    rows = [
        _ROW.fill(label=row["label"], auc=_share(row["auc"]), hits=_share(row["hit_rate"]), top=result["top"])
        for row in result["methods"]
    ]
    return Outcome(result, [result["summary"], "", *rows, "", _INTERVALS, *result["notes"]])


def _share(estimate: Json) -> str:
    return "{mean:.0%} ({low:.0%} - {high:.0%})".format(**estimate)
