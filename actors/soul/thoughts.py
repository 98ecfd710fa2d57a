"""From what a model thought to changes in the profile. It is believed only as far as the events that it cites."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from attrs import evolve, field, frozen

from actors.contracts.world import DAY_S
from actors.journal.signals import Signal
from actors.soul.consolidation import filing
from actors.soul.edits import LONGEST_ITEM, is_mbti
from actors.soul.preferences import home_of, subject_of
from actors.soul.probes import Guess, Mode
from actors.soul.profile import Profile
from actors.soul.sensitive import presumes
from actors.soul.statements import LABELS, LISTS, MBTI, PORTRAIT, TEXTS
from actors.taste.fields import OTHER, Subject, cued, field_named
from actors.taste.words import folded, keywords
from storage.claims import Author, Claim, Kind, Revision, State
from storage.records import Basis, clean_text
from storage.wording import Text

# How many of each stand at once. The oldest that the user has not judged makes room.
MOST_IN_A_LIST = 5
MOST_INSIGHTS = 6
MOST_NOTES = 4
MOST_PROPOSED = 6
# Out of ten. Only a guess that is put to the user as one may be less sure.
LEAST_SURE = 3
SAME_WORDS = 0.6
# Evidence is sustained if it comes from this many days, over at least this long.
SUSTAINED_DAYS = 3
SUSTAINED_FOR_S = 7 * DAY_S
# An MBTI type read from a viewing history is never more than this sure.
MBTI_AT_MOST = 0.4

_TARGETS = {
    "portrait": PORTRAIT,
    "stage": "role.life_stage",
    "phase": "role.current_phase",
    "mbti": MBTI,
    "trait": "core.core_traits",
    "need": "core.deep_needs",
    "value": "values_layer.values",
    "driver": "values_layer.motivational_drivers",
    "thinking": "surface.cognitive_style",
}
# These are expected to move, so the gate lets them through.
_SHALLOW = (PORTRAIT, "role.current_phase")
_MODES = {"near": Mode.NEAR, "far": Mode.CHALLENGE, "avoid": Mode.AVOID}
_FROM_EVENTS = Text("模型根据 {count} 条记录得出。", "Your model drew this from {count} of your events.")
_HELD = Text(
    "证据还不够持久，等你确认。", "The evidence is not sustained yet, so it waits for you to confirm."
)
_WOULD_HOLD = Text(
    "{why}证据还不够持久；如果严格把关，它会等你确认。",
    "{why} It is not sustained; an enforcing gate would have held it.",
)
_REWRITTEN = Text("改写了画像", "The portrait was rewritten")
_LABELLED = Text("{label}：{text}", "{label}: {text}")
_FILED = Text("重新归类了“{name}”", "Filed “{name}” under its field")


@frozen
class Thought:
    kind: Literal[
        "portrait", "note", "insight", "stage", "phase", "trait", "value", "need", "driver", "thinking", "mbti",
        "near", "far", "avoid", "same", "file",
    ]  # fmt: skip
    text: str = field(metadata={"maxLength": TEXTS[PORTRAIT]})
    cites: list[int] = field(metadata={"maxItems": 12})
    name: str = field(default="", metadata={"maxLength": LONGEST_ITEM})
    sure: int = field(default=5, metadata={"minimum": 0, "maximum": 10})


@frozen
class _Supported:
    kind: str
    name: str
    text: str
    behind: tuple[Signal, ...]
    confidence: float

    @property
    def cited(self) -> tuple[int, ...]:
        return tuple(signal.position for signal in self.behind)

    @property
    def is_sustained(self) -> bool:
        times = [signal.at_s for signal in self.behind]
        return (
            len({at_s // DAY_S for at_s in times}) >= SUSTAINED_DAYS
            and max(times) - min(times) >= SUSTAINED_FOR_S
        )

    def claim(self, kind: Kind, subject: str, **details: str) -> Claim:
        return Claim(
            kind,
            subject,
            Text.verbatim(self.text),
            self.cited,
            Author.MODEL,
            self.confidence,
            details=details,
        )


class Weighing:
    """One reply, against the profile that it was asked about."""

    def __init__(
        self, profile: Profile, shown: Sequence[Signal], thoughts: Iterable[Thought], gate: str
    ) -> None:
        self._profile, self._shown, self._gate = profile, shown, gate
        typed = (
            signal.text
            for signal in (*profile.signals, *shown)
            if signal.basis in (Basis.INTEREST, Basis.SAID)
        )
        added = (claim.text.en for claim in profile.of_kind(Kind.EDIT) if claim.details["op"] != "remove")
        own_words = "\n".join((*typed, *added))
        supported = filter(None, map(self._supported, thoughts))
        self.thoughts = [one for one in supported if not presumes(f"{one.name} {one.text}", own_words)]
        self._standing = list(profile.claims)
        self._is_first = not profile.of_kind(Kind.FACET)

    def revisions(self) -> Iterator[Revision]:
        for thought in self.thoughts:
            if revision := self._revision(thought):
                slots = {claim.slot for claim in revision.opens}
                self._standing = [
                    c for c in self._standing if c.id not in revision.closes and c.slot not in slots
                ]
                self._standing += revision.opens
                yield revision

    def guesses(self) -> Iterator[Guess]:
        for one in (one for one in self.thoughts if one.kind in _MODES and one.name):
            field = cued(one.name)
            if field == OTHER and one.kind != "far":
                cited_fields = (self._profile.field_by_key.get(signal.key, OTHER) for signal in one.behind)
                [(field, _)] = Counter(cited_fields).most_common(1)
            name, reason = Text.verbatim(one.name), Text.verbatim(one.text)
            yield Guess(_MODES[one.kind], field, name, reason, one.cited, one.confidence, Author.MODEL)

    def _supported(self, thought: Thought) -> _Supported | None:
        numbers = list(dict.fromkeys(number for number in thought.cites if 1 <= number <= len(self._shown)))
        text = clean_text(thought.text, TEXTS[PORTRAIT])
        if not (numbers and text) or (thought.sure < LEAST_SURE and thought.kind not in _MODES):
            return None
        # Prose may draw on anything that was shown, so it must go if any of that is forgotten.
        others = range(1, len(self._shown) + 1) if thought.kind == "portrait" else ()
        behind = tuple(self._shown[number - 1] for number in dict.fromkeys((*numbers, *others)))
        confidence = min(thought.sure / 10, len(numbers) / (len(numbers) + 2))
        return _Supported(
            thought.kind, clean_text(thought.name, LONGEST_ITEM), text, behind, round(confidence, 2)
        )

    def _revision(self, thought: _Supported) -> Revision | None:
        match thought.kind:
            case "note":
                note = thought.claim(Kind.NOTE, folded(thought.text), trend="", mood=thought.name)
                return self._among(note, self._of(Kind.NOTE, Author.MODEL), MOST_NOTES, note.text)
            case "insight":
                insight = thought.claim(Kind.INSIGHT, folded(thought.text))
                summary = Text("新的猜想：{text}", "A new hypothesis: {text}").fill(text=insight.text)
                return self._among(insight, self._of(Kind.INSIGHT), MOST_INSIGHTS, summary)
            case "same" | "file":
                return self._filing(thought)
            case kind if kind in _TARGETS:
                return self._facet(thought, _TARGETS[kind])
        return None

    def _of(self, kind: Kind, author: Author | None = None) -> list[Claim]:
        return [claim for claim in self._standing if claim.kind is kind and author in (None, claim.author)]

    def _among(self, claim: Claim, peers: Sequence[Claim], most: int, summary: Text) -> Revision | None:
        """Saying a thing again adds no copy, and no confidence unless new events are cited for it."""
        why = _FROM_EVENTS.fill(count=len(claim.cited))
        if twin := next((peer for peer in peers if _says_the_same(peer, claim)), None):
            if twin.state is not State.ACTIVE or not twin.id or set(claim.cited) <= set(twin.cited):
                return None
            cited = tuple(dict.fromkeys((*claim.cited, *twin.cited)))[:12]
            renewed = evolve(twin, cited=cited, confidence=max(twin.confidence, claim.confidence))
            return Revision(Author.MODEL, summary, why, (renewed,), listed=False)
        unjudged = [peer for peer in peers if peer.state is State.ACTIVE]
        oldest = unjudged[: max(0, len(unjudged) + 1 - most)]
        if not all(peer.id for peer in oldest):
            return None
        return Revision(Author.MODEL, summary, why, (claim,), tuple(peer.id for peer in oldest))

    def _facet(self, thought: _Supported, target: str) -> Revision | None:
        if (facet := _as_facet(thought, target)) is None:
            return None
        same_target = [claim for claim in self._of(Kind.FACET) if claim.details["target"] == target]
        peers = [peer for peer in same_target if peer.state is not State.PROPOSED]
        held = [peer for peer in same_target if peer not in peers and _says_the_same(peer, facet)]
        summary = (_REWRITTEN if target == PORTRAIT else _LABELLED).fill(
            label=LABELS[target], text=facet.text
        )
        if target in LISTS:
            revision = self._among(facet, peers, MOST_IN_A_LIST, summary)
        else:
            revision = _replacing(facet, peers, summary)
        if revision is None:
            return None
        is_deep = revision.listed and target not in _SHALLOW and not self._is_first
        if not is_deep or thought.is_sustained or self._gate == "off":
            return evolve(revision, closes=(*revision.closes, *(peer.id for peer in held if peer.id)))
        if self._gate == "shadow":
            return evolve(revision, why=_WOULD_HOLD.fill(why=revision.why))
        return None if held else self._proposal(facet, summary)

    def _proposal(self, facet: Claim, summary: Text) -> Revision:
        details = {**facet.details, "replaces": facet.subject}
        proposed = evolve(facet, subject=f"proposed {facet.subject}", state=State.PROPOSED, details=details)
        waiting = [claim.id for claim in self._of(Kind.FACET) if claim.state is State.PROPOSED and claim.id]
        oldest = tuple(waiting[: max(0, len(waiting) + 1 - MOST_PROPOSED)])
        return Revision(
            Author.MODEL,
            Text("也许：{what}", "Perhaps: {what}").fill(what=summary),
            _HELD,
            (proposed,),
            oldest,
        )

    def _filing(self, thought: _Supported) -> Revision | None:
        named = {one.name.casefold(): one for one in self._profile.interests if one.behind and not one.typed}
        if (interest := named.get(thought.name.casefold())) is None:
            return None
        homes = {home_of(claim) for claim in self._of(Kind.FILING)}
        filed = {subject_of(claim) for claim in self._of(Kind.FILING)}
        into, field = named.get(thought.text.casefold()), field_named(thought.text)
        if interest.subject in homes:
            return None
        if thought.kind == "file" and interest.field == OTHER and field not in (None, OTHER):
            claim = filing(interest, Subject(field or OTHER, interest.name), Author.MODEL, _FILED)
        elif (
            thought.kind == "same"
            and into
            and into is not interest
            and into.field == interest.field
            and into.subject not in filed
        ):
            claim = filing(interest, into.subject, Author.MODEL)
        else:
            return None
        return Revision(Author.MODEL, claim.text, _FROM_EVENTS.fill(count=len(claim.cited)), (claim,))


def _as_facet(thought: _Supported, target: str) -> Claim | None:
    if target == MBTI:
        thought = evolve(
            thought, text=thought.text.upper()[:4], confidence=min(thought.confidence, MBTI_AT_MOST)
        )
    fits = is_mbti(thought.text) if target == MBTI else len(thought.text) <= TEXTS.get(target, LONGEST_ITEM)
    subject = f"{target}:{folded(thought.text)}" if target in LISTS else target
    return thought.claim(Kind.FACET, subject, target=target) if fits else None


def _replacing(facet: Claim, peers: Sequence[Claim], summary: Text) -> Revision | None:
    """For a target with one value. Rewording changes nothing, if it was rejected or rests on the same events."""
    for peer in peers:
        is_settled = peer.state is State.REJECTED or set(facet.cited) == set(peer.cited)
        if peer.text == facet.text or (is_settled and _says_the_same(peer, facet)):
            return None
    return Revision(Author.MODEL, summary, _FROM_EVENTS.fill(count=len(facet.cited)), (facet,))


def _says_the_same(one: Claim, other: Claim) -> bool:
    first, second = (_pairs(claim.text.en) for claim in (one, other))
    return folded(one.text.en) == folded(other.text.en) or len(first & second) > SAME_WORDS * max(
        len(first), len(second)
    )


def _pairs(text: str) -> set[str]:
    """Words, and pairs of Chinese characters."""
    return {word for word in keywords(text) if word.isascii() or len(word) == 2}
