"""From events to signals: one signed weight for each item, interest, query or creator."""

from collections.abc import Iterable

from attrs import frozen

from actors.contracts.world import DAY_S
from actors.journal.satisfaction import Satisfaction, satisfaction
from storage import archives
from storage.records import Basis, Entry, Event, EventKind, Evidence, Item, Verdict
from supervision.right_of_way import giving_way

_ACTS = {
    EventKind.INTEREST: (Basis.INTEREST, 1.0),
    EventKind.FAVORITE: (Basis.SAVED, 1.0),
    EventKind.COIN: (Basis.LIKED, 0.95),
    EventKind.LIKE: (Basis.LIKED, 0.85),
    EventKind.SHARE: (Basis.LIKED, 0.85),
    EventKind.COMMENT: (Basis.WATCHED, 0.75),
    EventKind.FOLLOW: (Basis.FOLLOWED, 0.6),
    EventKind.SEARCH: (Basis.SEARCHED, 0.5),
    EventKind.VIEW: (Basis.WATCHED, 0.35),
    EventKind.CLICK: (Basis.WATCHED, 0.3),
}
# On some sites one request withdraws a like or a dislike, without saying which.
_VOTE = "vote"
_KEEPING = (EventKind.LIKE, EventKind.FAVORITE, EventKind.SHARE, EventKind.COIN, _VOTE)
_VERDICTS = {
    Verdict.LIKE: (Basis.LIKED, 1.0),
    Verdict.DISLIKE: (Basis.WATCHED, -1.0),
    Verdict.DISMISS: (Basis.WATCHED, -0.1),
}
REPEAT_BONUS = 0.05
# A like or save that was taken back on a platform still shows that the item caught the eye.
RETRACTED_WEIGHT = 0.2
# The extension and account sync both report an act, the second up to this much later.
SAME_ACT_WITHIN_S = 2 * DAY_S
_DWELL_WEIGHTS = {Satisfaction.SATISFIED: 0.6, Satisfaction.QUICK_EXIT: -0.1}

# How many of the latest events of each kind are learned from. It bounds memory and fitting time.
WINDOW = dict.fromkeys(_ACTS, 300) | {
    EventKind.VIEW: 1500,
    EventKind.FAVORITE: 800,
    EventKind.FEEDBACK: 800,
}
# The user's direct answers, which change the very next batch.
REACTIONS = (EventKind.FEEDBACK, EventKind.LIKE)


@frozen
class Signal:
    key: str
    basis: Basis
    # Negative for a dislike. Decay is not included.
    weight: float
    at_s: float
    position: int
    item: Item | None
    text: str
    # An interest that the user confirmed when it was put to them, and did not think of themselves.
    is_tentative: bool = False

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.basis, self.item.title if self.item else self.text, self.position)

    def weight_at(self, now_s: float) -> float:
        return self.weight * decay(now_s - self.at_s)


def decay(age_s: float) -> float:
    """A function of age alone. Most of a weight fades by a tenth a week; a quarter lingers for years."""
    weeks = max(0.0, age_s) / (7 * DAY_S)
    return float(0.75 * 0.9**weeks + 0.25 * 0.5 ** (weeks / 104))


def fold(entries: Iterable[Entry]) -> list[Signal]:
    """What stands once withdrawals and changes of mind are applied, oldest first."""
    standing: dict[str, list[Entry]] = {}
    for entry in giving_way(sorted(entries, key=lambda entry: (entry.effective_s, entry.position))):
        event = entry.event
        if not (key := subject_key(event)):
            continue
        acts = standing.setdefault(key, [])
        if event.verdict is Verdict.RETRACTION:
            kept = [act for act in acts if not _withdraws(event, act.event)]
            was_fond = any(_withdraws(event, act.event) and _worth(act.event)[1] > 0 for act in acts)
            acts[:] = [*kept, entry] if was_fond and _worth(event)[1] else kept
        elif acts and (twin := next((act for act in acts[-4:] if _is_same_act(act, entry)), None)):
            # The client saw how long it was watched.
            acts[acts.index(twin)] = entry if event.origin == "client" else twin
        elif _worth(event)[1]:
            # A card has one verdict at a time.
            if event.verdict:
                acts[:] = [act for act in acts if not act.event.verdict]
            acts.append(entry)
    signals = [_summarise(key, acts) for key, acts in giving_way(standing.items()) if acts]
    return sorted(signals, key=lambda signal: (signal.at_s, signal.position))


def subject_key(event: Event) -> str:
    if EventKind.FOLLOW in (event.kind, event.details.get("retracted_action")):
        return f"follow {event.text.casefold()}" if event.text else ""
    if event.kind in (EventKind.INTEREST, EventKind.SEARCH):
        return f"{event.kind} {event.text.casefold()}" if event.text else ""
    return event.item.key if event.item else ""


def _worth(event: Event) -> tuple[Basis, float]:
    if event.verdict in _VERDICTS:
        return _VERDICTS[event.verdict]
    if event.verdict is Verdict.RETRACTION:
        was_kept = event.item and event.details.get("retracted_action") in _KEEPING
        return Basis.WATCHED, RETRACTED_WEIGHT if was_kept else 0.0
    if _is_view(event) and event.details.get("unattended"):
        return Basis.WATCHED, 0.0
    if _is_view(event) and (felt := satisfaction(event)) in _DWELL_WEIGHTS:
        return Basis.WATCHED, _DWELL_WEIGHTS[felt]
    return _ACTS.get(event.kind, (Basis.WATCHED, 0.0))


def _is_view(event: Event) -> bool:
    return event.kind in (EventKind.VIEW, EventKind.CLICK)


def _is_same_act(earlier: Entry, later: Entry) -> bool:
    first, second = earlier.event, later.event
    is_alike = (first.kind, first.verdict) == (second.kind, second.verdict) and first.origin != second.origin
    is_passive = not {first.origin, second.origin} & {"feed", "typed", "probe", archives.ORIGIN}
    is_soon = later.effective_s - earlier.effective_s <= SAME_ACT_WITHIN_S
    return is_soon and ((is_alike and is_passive) or _is_same_visit(first, second))


def _is_same_visit(first: Event, second: Event) -> bool:
    """The extension's view says more than the click that led to it, or than its own first part."""
    if not (visit := second.details.get("visit")) or (first.origin, second.kind) != (
        "client",
        EventKind.VIEW,
    ):
        return False
    return first.kind is EventKind.CLICK or first.details.get("visit") == visit


def _withdraws(retraction: Event, act: Event) -> bool:
    # Only removing a page from the archive withdraws its archiving, and that withdraws nothing else.
    if archives.ORIGIN in (retraction.origin, act.origin):
        return retraction.origin == act.origin
    if named := retraction.details.get("retracted_action"):
        withdrawn = (EventKind.LIKE, Verdict.DISLIKE) if named == _VOTE else (named,)
        return act.kind in withdrawn or act.verdict in withdrawn
    return act.kind in (EventKind.FEEDBACK, EventKind.INTEREST)


def _summarise(key: str, acts: list[Entry]) -> Signal:
    # The last deliberate act decides the sign. Opening an item, or commenting, says nothing against a dislike.
    deliberate = [act for act in acts if not (_is_view(act.event) or act.event.kind is EventKind.COMMENT)]
    against = bool(deliberate) and _worth(deliberate[-1].event)[1] < 0
    strongest = deliberate[-1] if against else max(reversed(acts), key=lambda act: _worth(act.event)[1])
    basis, weight = _worth(strongest.event)
    if weight > 0:
        weight = min(1.0, weight + REPEAT_BONUS * (len(acts) - 1))
    about_words = basis in (Basis.INTEREST, Basis.SEARCHED, Basis.FOLLOWED)
    item = None if about_words else strongest.event.item
    at_s, event = acts[-1].effective_s, strongest.event
    return Signal(key, basis, weight, at_s, strongest.position, item, event.text, event.origin == "probe")
