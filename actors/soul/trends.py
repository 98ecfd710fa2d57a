"""Dated notes on what is rising and falling, from counts alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from actors.contracts.world import DAY_S
from actors.journal.signals import Signal
from actors.soul.interests import CITED
from actors.soul.profile import Profile
from actors.taste.fields import OTHER, fields
from storage.claims import Author, Claim, Kind, Revision
from storage.wording import Text

WEEK_S = 7 * DAY_S
# The last week is compared with this long before it, if each has enough in it.
BASELINE_S = 8 * WEEK_S
ENOUGH = 8
FEWEST = 3
LEAST_SHIFT = 0.15

_NOTES = {
    "rising": Text("最近一周，{field}看得多了。", "More {field} this past week."),
    "falling": Text("最近一周，{field}看得少了。", "Less {field} this past week."),
}
_COUNTS = Text(
    "这一周占 {now:.0%}，之前八周占 {before:.0%}。",
    "It was {now:.0%} of this week, and {before:.0%} of the eight before.",
)
_SETTLED = Text("{field}稳定下来了。", "{field} has settled.")
_NO_LONGER = Text("和之前几周相比，已经没有明显差别。", "It no longer stands out from the weeks before.")


def trend_revisions(profile: Profile, now_s: float) -> Iterator[Revision]:
    liked = [signal for signal in profile.signals if signal.item and signal.weight > 0]
    recent = [signal for signal in liked if now_s - signal.at_s < WEEK_S]
    earlier = [signal for signal in liked if 0 <= now_s - WEEK_S - signal.at_s < BASELINE_S]
    noted = {claim.subject: claim for claim in profile.of_kind(Kind.NOTE) if claim.author is Author.RULES}
    lately, before = _by_field(profile, recent), _by_field(profile, earlier)
    for field in (field for field in fields().values() if field.key != OTHER):
        shares = len(lately[field.key]) / max(len(recent), 1), len(before[field.key]) / max(len(earlier), 1)
        trend = _trend(*shares) if min(len(recent), len(earlier)) >= ENOUGH else None
        behind = (lately if trend == "rising" else before)[field.key]
        note = noted.get(field.key)
        if trend and len(behind) >= FEWEST and not (note and note.details["trend"] == trend):
            text = _NOTES[trend].fill(field=field.in_a_sentence)
            cited = tuple(signal.position for signal in behind[-CITED:])
            opened = Claim(Kind.NOTE, field.key, text, cited, details={"trend": trend})
            yield Revision(Author.RULES, text, _COUNTS.fill(now=shares[0], before=shares[1]), (opened,))
        elif note and not trend and now_s - note.from_s >= WEEK_S:
            yield Revision(
                Author.RULES, _SETTLED.fill(field=field.label), _NO_LONGER, closes=(note.id,), listed=False
            )


def _by_field(profile: Profile, signals: Sequence[Signal]) -> dict[str, list[Signal]]:
    by_field = defaultdict[str, list[Signal]](list)
    for signal in signals:
        by_field[profile.field_by_key[signal.key]].append(signal)
    return by_field


def _trend(now: float, before: float) -> str | None:
    if abs(now - before) < LEAST_SHIFT:
        return None
    return "rising" if now >= 2 * before else "falling" if 2 * now <= before else None
