"""What the user asks to have forgotten."""

import json
import math
from sqlite3 import Connection

from attrs import frozen

from storage.bulk import AMONG
from storage.records import OWN_WORD, clean_text
from storage.wording import Refusal, Text

LONGEST_PHRASE = 300

_JOINED = "FROM events LEFT JOIN items ON key = item_key"


@frozen
class Selection:
    """Every part that is given must hold."""

    # Journal positions.
    events: tuple[int, ...] = ()
    # From this moment, and before that one.
    since_s: float | None = None
    until_s: float | None = None
    # An event's origin, or its item's platform.
    source: str = ""
    matching: str = ""

    @property
    def phrase(self) -> str:
        """Cleaned as stored text is."""
        return clean_text(self.matching, LONGEST_PHRASE + 1)

    @property
    def is_phrase_alone(self) -> bool:
        return self == Selection(matching=self.matching)


def check(db: Connection, selection: Selection) -> None:
    if selection == Selection():
        raise Refusal(
            Text(
                "请说明要忘掉什么：某条记录、一段时间、一个来源或一段文字。",
                "Say what to forget: an event, a period, a source or some text.",
            )
        )
    if selection.matching and not 0 < len(selection.phrase) <= LONGEST_PHRASE:
        raise Refusal(
            Text(
                f"要匹配的文字需要是 1 到 {LONGEST_PHRASE} 个字。",
                f"The text to match must have 1 to {LONGEST_PHRASE} characters.",
            )
        )
    since_s = -math.inf if selection.since_s is None else selection.since_s
    if not since_s < (math.inf if selection.until_s is None else selection.until_s):
        raise Refusal(Text("时间段的开始必须早于结束。", "The period must begin before it ends."))
    if selection.source and selection.source not in (known := sources(db)):
        unknown = Text(
            "没有来自“{name}”的记录。现有的来源：{known}。",
            "Nothing here came from “{name}”. The sources are: {known}.",
        )
        listed = Text("、".join(known) or "无", ", ".join(known) or "none")
        raise Refusal(unknown.fill(name=clean_text(selection.source, 60), known=listed))


def sources(db: Connection) -> dict[str, int]:
    """How many events each origin and platform has, most first."""
    rows = db.execute(
        "SELECT name, count(*) AS events FROM (SELECT origin AS name FROM events "
        f"UNION ALL SELECT platform {_JOINED} WHERE platform != origin) GROUP BY name ORDER BY events DESC, name"
    )
    return dict(rows.fetchall())


def condition(selection: Selection) -> tuple[str, list[object]]:
    """All but the text, as SQL over events joined to their items."""
    parts: list[tuple[str, object]] = []
    if selection.events:
        parts.append((f"position {AMONG}", json.dumps(selection.events)))
    if selection.since_s is not None:
        parts.append(("effective_s >= ?", selection.since_s))
    if selection.until_s is not None:
        parts.append(("effective_s < ?", selection.until_s))
    if selection.source:
        parts.append(("? IN (origin, platform)", selection.source))
    if not (selection.events or selection.matching or selection.source in OWN_WORD):
        parts.append((f"origin NOT {AMONG}", json.dumps(OWN_WORD)))
    return " AND ".join(sql for sql, _ in parts) or "TRUE", [value for _, value in parts]
