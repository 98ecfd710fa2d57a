"""Guesses that need no model: corners of the vocabulary that the user's history does not reach."""

import random
from collections.abc import Iterator

from actors.soul.probes import Guess, Mode
from actors.soul.profile import Profile
from actors.taste.fields import OTHER, Field, Subject, fields
from storage.wording import Text

# A dislike this strong, which takes more than one, is worth asking about.
WORTH_ASKING = 0.4

_WITHIN = Text(
    "你喜欢{liked}，记录里还没见过这一类。", "You like {liked}, and I have not seen you try this side of it."
)
_BESIDE = Text("你喜欢{liked}，这个离它不远。", "You like {liked}, and this is not far from it.")
_FAR = Text(
    "你多看{liked}，这个完全是另一回事。", "You mostly go for {liked}. This is something else entirely."
)
_TURNED_DOWN = Text(
    "你不止一次否掉或很快关掉这类内容。", "More than once you turned this down or soon left it."
)


def guesses(profile: Profile, chance: random.Random) -> Iterator[Guess]:
    """The likeliest first."""
    liked = [branch for branch in profile.likes if branch.field != OTHER]
    taken = {branch.field for branch in (*liked, *profile.dislikes)} | {OTHER}

    def corners(field: Field, mode: Mode, wording: Text, confidence: float, source: int) -> Iterator[Guess]:
        reason = wording.fill(liked=fields()[liked[source].field].in_a_sentence)
        for corner in chance.sample(field.corners, len(field.corners)):
            if (key := (field.key, corner.en)) not in profile.tried:
                profile.tried[key] = _was_tried(profile, field, corner)
            if not profile.tried[key]:
                yield Guess(mode, field.key, corner, reason, liked[source].cited, confidence)

    for source, branch in enumerate(liked[:3]):
        yield from corners(fields()[branch.field], Mode.NEAR, _WITHIN, 0.5, source)
    for source, branch in enumerate(liked[:3]):
        for key in (key for key in fields()[branch.field].beside if key not in taken):
            taken.add(key)
            yield from corners(fields()[key], Mode.NEAR, _BESIDE, 0.35, source)
    far = [field for field in fields().values() if liked and field.key not in taken]
    for field in chance.sample(far, len(far)):
        yield from corners(field, Mode.CHALLENGE, _FAR, 0.2, 0)
    for branch in profile.dislikes:
        for leaf in (leaf for leaf in branch.specifics if not leaf.by_user and leaf.weight >= WORTH_ASKING):
            yield Guess(
                Mode.AVOID, branch.field, Text.verbatim(leaf.name), _TURNED_DOWN, leaf.cited, leaf.weight
            )


def _was_tried(profile: Profile, field: Field, corner: Text) -> bool:
    nearby = (signal for signal in profile.signals if profile.field_by_key[signal.key] in (field.key, OTHER))
    subjects = Subject("", corner.zh), Subject("", corner.en)
    return any(subject.covers_signal(signal) for signal in nearby for subject in subjects)
