"""Dated notes on what is rising and falling, from counts alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from attrs import frozen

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


@frozen
class Share:
    """One field's part of what held the user's attention: lately, and in the weeks before."""

    count: int
    total: int
    count_before: int
    total_before: int

    @property
    def now(self) -> float:
        return self.count / max(self.total, 1)

    @property
    def before(self) -> float:
        return self.count_before / max(self.total_before, 1)

    @property
    def trend(self) -> str | None:
        if min(self.total, self.total_before) < ENOUGH or abs(self.now - self.before) < LEAST_SHIFT:
            return None
        return "rising" if self.now >= 2 * self.before else "falling" if 2 * self.now <= self.before else None

    @property
    def is_telling(self) -> bool:
        """Whether there is a trend, with more than a stray item or two behind it."""
        return bool(self.trend) and (self.count if self.trend == "rising" else self.count_before) >= FEWEST


def trend_revisions(profile: Profile, now_s: float) -> Iterator[Revision]:
    liked = [signal for signal in profile.signals if signal.item and signal.weight > 0]
    recent = [signal for signal in liked if now_s - signal.at_s < WEEK_S]
    earlier = [signal for signal in liked if 0 <= now_s - WEEK_S - signal.at_s < BASELINE_S]
    noted = {claim.subject: claim for claim in profile.of_kind(Kind.NOTE) if claim.author is Author.RULES}
    lately, before = _by_field(profile, recent), _by_field(profile, earlier)
    for field in (field for field in fields().values() if field.key != OTHER):
        share = Share(len(lately[field.key]), len(recent), len(before[field.key]), len(earlier))
        trend = share.trend
        behind = (lately if trend == "rising" else before)[field.key]
        note = noted.get(field.key)
        if share.is_telling and trend and not (note and note.details["trend"] == trend):
            text = _NOTES[trend].fill(field=field.in_a_sentence)
            cited = tuple(signal.position for signal in behind[-CITED:])
            opened = Claim(Kind.NOTE, field.key, text, cited, details={"trend": trend})
            yield Revision(Author.RULES, text, _COUNTS.fill(now=share.now, before=share.before), (opened,))
        elif note and not trend and now_s - note.from_s >= WEEK_S:
            yield Revision(
                Author.RULES, _SETTLED.fill(field=field.label), _NO_LONGER, closes=(note.id,), listed=False
            )


def _by_field(profile: Profile, signals: Sequence[Signal]) -> dict[str, list[Signal]]:
    by_field = defaultdict[str, list[Signal]](list)
    for signal in signals:
        by_field[profile.field_by_key[signal.key]].append(signal)
    return by_field
