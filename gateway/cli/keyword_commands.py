"""`keywords dry-run` and `keywords report`."""

from collections.abc import Iterator
from itertools import groupby

from gateway.cli.columns import aligned
from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome
from gateway.operations import table
from storage.wording import Text

_NO_MODEL = Text(
    "还没有模型（灵感模式也需要模型）。按规则会搜索这些：",
    "There is no model, which inspiration mode needs too. The rules would search for these:",
)
_DROPPED = Text("  x {text}（弃用：{flaw_label}）", "  x {text} (dropped: {flaw_label})")
_FIGURES = Text("搜索|找到|留下|展示|命中|不喜欢|命中率", "Searches|Found|Kept|Shown|Hits|Disliked|Hit rate")
_LEGEND = Text(
    "最近 {days} 天。命中指点开、喜欢或收藏；展示太少时不给命中率。",
    "The last {days} days. A hit was opened, liked or saved. Too few cards get no rate.",
)


async def dry_run(session: Session, inspiration: bool) -> Outcome:
    result = await session.call_with_progress(table.DRY_RUN, inspiration=inspiration)
    lines: list[str | Text] = [_NO_MODEL] if result["mode"] == "rules" else []
    if result["probes"]:
        lines += [Text("脑暴，并试搜：", "Brainstormed, and tried:")]
        lines += (line for probe in result["probes"] for line in _probe(probe))
    for stage, drafts in groupby(result["queries"], lambda draft: draft["origin_label"]):
        lines += [Text("{stage}：", "{stage}:").fill(stage=stage), *map(_draft, drafts)]
    if not result["queries"]:
        lines += [Text("没有拟出任何搜索词。", "No search was planned.")]
    return Outcome(result, lines)


async def report(session: Session) -> Outcome:
    review, said = await session.call(table.REVIEW), session.terminal.said
    result = {key: review[key] for key in ("days", "origins", "queries")}
    if not result["origins"]:
        none = Text("最近 {days} 天没有搜索过。", "Nothing was searched for in the last {days} days.")
        return Outcome(result, [none.fill(days=result["days"])])
    origin, figures = said(Text("来历", "Origin")), said(_FIGURES).split("|")
    origins = [[origin, *figures], *([one["label"], *_figures(one)] for one in result["origins"])]
    searches = [
        [*said(Text("搜索词|来源", "Query|Source")).split("|"), origin, *figures],
        *(
            [one["tally"]["label"], one["source_label"], one["origin_label"], *_figures(one["tally"])]
            for one in result["queries"]
        ),
    ]
    legend = _LEGEND.fill(days=result["days"])
    return Outcome(result, [legend, "", *aligned(origins, 1), "", *aligned(searches, 3)])


def _probe(probe: Json) -> Iterator[str | Text]:
    yield _DROPPED.fill(**probe) if probe["flaw"] else f"  + {probe['text']}  [{probe['interest']}]"
    if not probe["flaw"] and not probe["looks"]:
        yield Text(
            "      未试搜：没有合适的地方，或次数已用完",
            "      Not tried: nowhere suits, or no searches are left",
        )
    for look in probe["looks"]:
        for found in look["titles"] or [look["problem"] or Text("没有结果", "nothing found")]:
            yield Text("      {place}：{found}", "      {place}: {found}").fill(
                place=look["place"], found=found
            )


def _draft(draft: Json) -> str | Text:
    text = f"{draft['source_label']}  {draft['text']}"
    if draft["flaw"]:
        return _DROPPED.fill(text=text, flaw_label=draft["flaw_label"])
    return f"  + {text}" + (f"  [{draft['interest']}]" if draft["interest"] else "")


def _figures(tally: Json) -> list[str]:
    counts = (str(tally[name]) for name in ("queries", "found", "admitted", "served", "hits", "misses"))
    return [*counts, "-" if tally["hit_rate"] is None else f"{tally['hit_rate']:.0%}"]
