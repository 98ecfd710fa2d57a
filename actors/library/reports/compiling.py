"""Draws a period's report from what is stored now, so what was later taken back or forgotten is not in it."""

from collections.abc import Iterable, Sequence
from sqlite3 import Connection

from attrs import frozen

from actors.contracts.platforms import Platforms
from actors.journal.signals import fold
from actors.library.reports.interests import interests_section
from actors.library.reports.local_paths import LocalPaths
from actors.library.reports.periods import Period
from actors.library.reports.report import Line, Report, Section
from actors.soul.trends import BASELINE_S, ENOUGH
from actors.taste.stances import stances_in
from storage import archives, claims, doings
from storage.claims import Kind
from storage.doings import Archived, Span
from storage.local_time import local_time
from storage.records import Basis, Entry, EventKind, Item, Verdict, clean_text
from storage.saved import SavedList
from storage.wording import Text

MOST_LINES = 50
LONGEST_SUMMARY = 300
MOST_ACTS = 20_000
SAMPLED_BEFORE = 600

LOOKS = (EventKind.VIEW, EventKind.CLICK)
ACTS = (*LOOKS, EventKind.LIKE, EventKind.COIN, EventKind.FAVORITE, EventKind.FEEDBACK)
EVERY_KIND = (*ACTS, EventKind.INTEREST)
# Notes on trends would only repeat the shares, and what a model guesses about a person is not for passing on.
_ABOUT_INTERESTS = (Kind.LASTING, Kind.PROBE, Kind.AVOIDANCE, Kind.EDIT)

_TITLES = {
    "daily": Text("日报：{label}", "Daily report: {label}"),
    "weekly": Text("周报：{label}", "Weekly report: {label}"),
}
_UNITS = {"daily": Text("这一天", "day"), "weekly": Text("这一周", "week")}
_COUNTS = Text(
    "看了 {looked} 条，留下 {kept} 条，喜欢 {liked} 条。",
    "You opened {looked}, kept {kept} and liked {liked}.",
)
_QUIET = Text(
    "{unit}没有看过、留下或喜欢的记录。", "Nothing is on record as opened, kept or liked for this {unit}."
)
_RUNNING = Text("{unit}还没过完，统计到 {time}。", "The {unit} is not over: this is as of {time}.")
_BROUGHT_IN = Text(
    "另有 {count} 条成批导入的记录，不知道发生在哪天，没有算在内。",
    "Records that came in bulk, with no date of their own, are not counted ({count}).",
)
_KEPT = Text("留下的", "What you kept")
_LIKED = Text("喜欢的", "What you liked")
_CHANGED = Text("画像的改动", "Changes to your profile")
_NONE = Text("没有。", "Nothing.")
_SOME = Text("共 {total} 条，这里列出 {shown} 条。", "{shown} of the {total} are listed.")
_UNTITLED = Text("（没有标题）", "(no title)")
_LISTS = {
    SavedList.FAVORITE: Text("收藏", "Favourites"),
    SavedList.WATCH_LATER: Text("稍后再看", "Watch later"),
}
_ARCHIVED = Text("存档", "Archived")
_ELSEWHERE = Text("在别处收藏", "Saved elsewhere")
_INTEREST_ADDED = Text("你添加了兴趣“{name}”", "You added the interest “{name}”")
_INTEREST_REMOVED = Text("你去掉了兴趣“{name}”", "You removed the interest “{name}”")


@frozen
class Compiler:
    platforms: Platforms
    paths: LocalPaths

    def report(self, db: Connection, period: Period, now_s: float) -> Report:
        span, unit = Span(period.since_s, period.until_s), _UNITS[period.kind]
        acts = doings.acts(db, ACTS, span, MOST_ACTS)
        answers = doings.answers_since(db, {item.key for item in _items_of(acts)}, span.since_s)
        kept = self._kept(db, span, acts, answers)
        liked = [self._line(item) for item in _still_liked(acts, answers)]
        looked = len({item.key for item in _items_of(one for one in acts if one.event.kind in LOOKS)})
        typed = doings.typed_interests(db, span)
        sections = []
        # What the profile did by itself makes no report of a day on which the user did nothing.
        if kept or liked or looked or typed:
            changed = [*map(_typed, typed), *doings.changes(db, _ABOUT_INTERESTS, span)]
            sections = [
                _listing("kept", _KEPT, kept),
                _listing("liked", _LIKED, liked),
                _interests(db, span, acts),
                *(
                    [_listing("profile", _CHANGED, [Line(self._shown(c)) for c in changed])]
                    if changed
                    else []
                ),
            ]
        said = [
            (_COUNTS if sections else _QUIET).fill(looked=looked, kept=len(kept), liked=len(liked), unit=unit)
        ]
        if brought_in := doings.count_brought_in(db, ACTS, span):
            said.append(_BROUGHT_IN.fill(count=brought_in))
        if is_running := now_s < span.until_s:
            said.append(_RUNNING.fill(unit=unit, time=f"{local_time(now_s):%Y-%m-%d %H:%M}"))
        summary = Text.joined(said, "", " ")
        title = _TITLES[period.kind].fill(label=period.label)
        return Report(period, title, summary, is_running, sections, basis_of(db, period))

    def _kept(
        self, db: Connection, span: Span, acts: Sequence[Entry], answers: Sequence[Entry]
    ) -> list[Line]:
        """One line for an item, however many places it was kept in."""
        listed = doings.listed(db, span)
        saves = [
            one
            for one in acts
            if one.event.kind is EventKind.FAVORITE and one.event.origin != archives.ORIGIN
        ]
        elsewhere = [one for one in saves if one.event.details.keys().isdisjoint(SavedList)]
        withdrawals = [one for one in answers if one.event.verdict is Verdict.RETRACTION]
        lines = {
            signal.key: self._line(signal.item, _ELSEWHERE)
            for signal in fold([*elsewhere, *withdrawals])
            if signal.item and signal.basis is Basis.SAVED
        }
        for one in sorted(saves, key=lambda one: one.position):
            if one.position in listed and (item := one.event.item):
                lines[item.key] = self._line(item, _LISTS[listed[one.position]])
        return [*(lines | {one.item_key: self._archived(one) for one in doings.archived(db, span)}).values()]

    def _line(self, item: Item, *where: Text) -> Line:
        url, platform = self.paths.link(item.identity.url), self.platforms.label(item.identity.platform)
        byline = self._byline(*where, Text.verbatim(item.author), platform)
        return Line(self._title(item.title or url), url, byline)

    def _archived(self, page: Archived) -> Line:
        url, summary = self.paths.link(page.url), clean_text(page.summary, LONGEST_SUMMARY + 1)
        summary = summary if len(summary) <= LONGEST_SUMMARY else f"{summary[: LONGEST_SUMMARY - 1]}…"
        byline = self._byline(_ARCHIVED, Text.verbatim(page.topic))
        return Line(self._title(page.title or url), url, byline, self.paths.hidden_in(summary))

    def _title(self, words: str) -> Text:
        title = self._shown(Text.verbatim(words))
        return title if title.en.strip("…") else _UNTITLED

    def _byline(self, *parts: Text) -> Text:
        shown = [self._shown(part) for part in parts if part.en]
        return Text(" · ".join(part.zh for part in shown), " · ".join(part.en for part in shown))

    def _shown(self, words: Text) -> Text:
        return Text(*(self.paths.hidden_in(clean_text(one, 300)) for one in (words.zh, words.en)))


def basis_of(db: Connection, period: Period) -> str:
    return doings.fingerprint(db, EVERY_KIND, Span(period.since_s - BASELINE_S, period.until_s))


def _items_of(entries: Iterable[Entry]) -> Iterable[Item]:
    return (one.event.item for one in entries if one.event.item)


def _still_liked(acts: Sequence[Entry], answers: Sequence[Entry]) -> list[Item]:
    likes = [
        one
        for one in acts
        if one.event.kind in (EventKind.LIKE, EventKind.COIN) or one.event.verdict is Verdict.LIKE
    ]
    # A like that was given again later belongs to that later day.
    second_thoughts = [one for one in answers if one.event.verdict is not Verdict.LIKE]
    signals = fold([*likes, *second_thoughts])
    return [signal.item for signal in signals if signal.item and signal.basis is Basis.LIKED]


def _interests(db: Connection, span: Span, acts: Sequence[Entry]) -> Section:
    weeks_before = Span(span.since_s - BASELINE_S, span.since_s)
    before = doings.acts(db, ACTS, weeks_before, SAMPLED_BEFORE) if len(acts) >= ENOUGH else []
    return interests_section(acts, before, stances_in(claims.standing(db, Kind.EDIT)))


def _typed(entry: Entry) -> Text:
    return (_INTEREST_REMOVED if entry.event.verdict else _INTEREST_ADDED).fill(name=entry.event.text)


def _listing(name: str, heading: Text, lines: Sequence[Line]) -> Section:
    remark = _SOME.fill(total=len(lines), shown=MOST_LINES) if len(lines) > MOST_LINES else Text("", "")
    return Section(name, heading, remark if lines else _NONE, len(lines), lines[-MOST_LINES:])
