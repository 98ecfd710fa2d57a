"""The profile in sentences, target by target, with the user's edits laid over what was inferred."""

from collections.abc import Iterable

from attrs import frozen

from actors.soul.profile import CREATORS, Profile
from actors.taste.fields import OTHER, fields
from storage.claims import Author, Claim, Kind, State
from storage.wording import Text

PORTRAIT = "personality_portrait"
MBTI = "mbti"
# With the most characters that each takes.
TEXTS = {PORTRAIT: 1200, "role.life_stage": 200, "role.current_phase": 200, MBTI: 4}
SCALARS = (
    "surface.exploration_openness",
    "surface.style.quality_sensitivity",
    "surface.style.humor_preference",
    "surface.style.depth_preference",
)
LISTS = (
    "core.core_traits",
    "core.deep_needs",
    "values_layer.values",
    "values_layer.motivational_drivers",
    "surface.cognitive_style",
    CREATORS,
)
LABELS = {
    PORTRAIT: Text("画像", "Portrait"),
    "role.life_stage": Text("人生阶段", "Stage of life"),
    "role.current_phase": Text("最近的状态", "Lately"),
    MBTI: Text("MBTI（只是猜测）", "MBTI (only a guess)"),
    "surface.exploration_openness": Text("开放度", "Openness"),
    "surface.style.quality_sensitivity": Text("挑剔程度", "Choosiness"),
    "surface.style.humor_preference": Text("爱笑", "Humour"),
    "surface.style.depth_preference": Text("爱深究", "Depth"),
    "core.core_traits": Text("特质", "Traits"),
    "core.deep_needs": Text("需要", "Needs"),
    "values_layer.values": Text("看重", "Values"),
    "values_layer.motivational_drivers": Text("动力", "What drives you"),
    "surface.cognitive_style": Text("思考方式", "How you think"),
    CREATORS: Text("常看的作者", "Favourite creators"),
    "style.preferred_duration": Text("长短", "Length"),
    "context.time_of_day_patterns": Text("时段", "Time of day"),
    "context.weekday_patterns": Text("工作日", "Weekdays"),
    "context.weekend_patterns": Text("周末", "Weekends"),
    "context.session_type": Text("节奏", "Sittings"),
    "likes": Text("喜欢", "Likes"),
    "dislikes": Text("不喜欢", "Dislikes"),
}
CREATORS_NAMED = 10


@frozen
class Statement:
    text: Text
    cited: tuple[int, ...]
    author: Author = Author.RULES
    confidence: float = 1.0
    degree: float = 0.0
    # The stored claim, if it is one.
    claim: int | None = None

    @classmethod
    def of(cls, claim: Claim) -> "Statement":
        degree = claim.details.get("degree", 0.0)
        return cls(claim.text, claim.cited, claim.author, claim.confidence, degree, claim.id)


def edits_of(profile: Profile, target: str, op: str) -> list[Claim]:
    return [c for c in profile.of_kind(Kind.EDIT) if (c.details["target"], c.details["op"]) == (target, op)]


def inferred(profile: Profile, target: str) -> list[Statement]:
    """What would be said if the user had edited nothing."""
    if habit := profile.habits.get(target):
        return [Statement(habit.text, habit.cited, degree=habit.degree)]
    if target == CREATORS:
        named = (one for one in profile.creators if one.support > 1 or not one.behind[0].item)
        return [Statement(Text.verbatim(one.name), one.cited) for one in named][:CREATORS_NAMED]
    facets = [
        Statement.of(claim)
        for claim in profile.of_kind(Kind.FACET)
        if claim.details["target"] == target and claim.state in (State.ACTIVE, State.CONFIRMED)
    ]
    return facets or (_factual_portrait(profile) if target == PORTRAIT else [])


def stated(profile: Profile, target: str) -> list[Statement]:
    if pinned := edits_of(profile, target, "set"):
        return [Statement.of(pinned[0])]
    added = edits_of(profile, target, "add")
    edited = {claim.text.en.casefold() for claim in (*added, *edits_of(profile, target, "remove"))}
    kept = (one for one in inferred(profile, target) if one.text.en.casefold() not in edited)
    return [*map(Statement.of, added), *kept]


def _listed(names: Iterable[Text]) -> Text:
    *others, last = names
    if not others:
        return last
    comma = "," if any(" and " in one.en for one in (*others, last)) else ""
    return Text(
        "、".join(one.zh for one in (*others, last)),
        f"{', '.join(one.en for one in others)}{comma} and {last.en}",
    )


def _factual_portrait(profile: Profile) -> list[Statement]:
    """Only what can be counted."""
    sentences: list[tuple[Text, Iterable[int]]] = []
    if main := [branch for branch in profile.likes if branch.field != OTHER][:3]:
        names = _listed(fields()[one.field].in_a_sentence for one in main)
        sentences.append(
            (
                Text("你最感兴趣的是{names}。", "You are most drawn to {names}.").fill(names=names),
                [p for b in main for p in b.cited[:2]],
            )
        )
    leaves = sorted(
        (leaf for branch in profile.likes for leaf in branch.specifics[:2]), key=lambda leaf: -leaf.weight
    )[:4]
    if leaves:
        names = _listed(Text.verbatim(f"“{leaf.name}”") for leaf in leaves)
        sentences.append(
            (
                Text("其中{names}比较突出。", "What stands out: {names}.").fill(names=names),
                [leaf.cited[0] for leaf in leaves],
            )
        )
    if creators := stated(profile, CREATORS)[:3]:
        names = _listed(one.text for one in creators)
        sentences.append(
            (
                Text("你常看{names}。", "You come back to {names}.").fill(names=names),
                [one.cited[0] for one in creators],
            )
        )
    for target in ("style.preferred_duration", "context.time_of_day_patterns"):
        if habit := profile.habits.get(target):
            sentences.append((Text("{what}。", "{what}.").fill(what=habit.text), habit.cited[:1]))
    if not sentences:
        return []
    prose = Text("".join(text.zh for text, _ in sentences), " ".join(text.en for text, _ in sentences))
    return [Statement(prose, tuple(dict.fromkeys(position for _, cited in sentences for position in cited)))]
