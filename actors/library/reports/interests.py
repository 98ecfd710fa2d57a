"""How a period's attention was spread over the fields, against the eight weeks before it."""

from collections import Counter
from collections.abc import Sequence

from actors.journal.signals import fold
from actors.library.reports.report import Movement, Section
from actors.soul.trends import ENOUGH, Share
from actors.taste.fields import OTHER, field_of_signal, fields
from actors.taste.stances import Stance, reweighted
from storage.records import Entry
from storage.wording import Text

LARGEST_SHOWN = 5

_HEADING = Text("兴趣的变化", "How your interests moved")
_TOO_FEW = Text("记录太少，看不出变化。", "There is too little here to tell.")
_NO_BASELINE = Text(
    "之前八周的记录太少，还没法比较。", "The eight weeks before hold too little to compare with."
)
_UNFILED = Text("这些内容看不出属于哪个领域。", "These things could not be sorted into fields.")
_STEADY = Text("和之前八周相比，没有明显变化。", "Nothing stands out from the eight weeks before.")
_MOVED = Text("和之前八周相比：", "Compared with the eight weeks before:")
_ALONE = Text("{field}：占 {now:.0%}", "{field}: {now:.0%}")
_SENTENCES = {
    "": Text("{field}：占 {now:.0%}，之前 {before:.0%}", "{field}: {now:.0%}, and {before:.0%} before"),
    "rising": Text("{field}：从 {before:.0%} 升到 {now:.0%}", "{field}: up from {before:.0%} to {now:.0%}"),
    "falling": Text(
        "{field}：从 {before:.0%} 降到 {now:.0%}", "{field}: down from {before:.0%} to {now:.0%}"
    ),
}


def interests_section(during: Sequence[Entry], before: Sequence[Entry], stances: Sequence[Stance]) -> Section:
    now = _by_field(during, stances)
    if now.total() < ENOUGH:
        return Section("interests", _HEADING, _TOO_FEW)
    earlier = _by_field(before, stances)
    shares = {
        field: Share(now[field], now.total(), earlier[field], earlier.total())
        for field in sorted(fields().keys() - {OTHER}, key=lambda field: (-now[field], field))
    }
    largest = [field for field in shares if now[field]][:LARGEST_SHOWN]
    movements = [_movement(field, one) for field, one in shares.items() if field in largest or one.is_telling]
    # With nothing filed, every field would seem to have fallen.
    if not largest:
        return Section("interests", _HEADING, _UNFILED)
    has_moved = any(one.trend for one in movements)
    remark = _NO_BASELINE if earlier.total() < ENOUGH else _MOVED if has_moved else _STEADY
    return Section("interests", _HEADING, remark, len(movements), movements=movements)


def _by_field(entries: Sequence[Entry], stances: Sequence[Stance]) -> Counter[str]:
    signals = reweighted(fold(entries), stances)
    return Counter(field_of_signal(signal) for signal in signals if signal.item and signal.weight > 0)


def _movement(field: str, share: Share) -> Movement:
    label, trend = fields()[field].label, (share.is_telling and share.trend) or ""
    before = round(share.before, 3) if share.total_before >= ENOUGH else None
    wording = _ALONE if before is None else _SENTENCES[trend]
    sentence = wording.fill(field=label, now=share.now, before=share.before)
    return Movement(label, round(share.now, 3), before, trend, sentence)
