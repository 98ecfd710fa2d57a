"""The core of the profile as a file that a person or another program can read. It is never read back."""

import json

from actors.soul.preferences import Branch
from actors.soul.profile import Profile
from actors.soul.statements import LISTS, TEXTS, stated
from actors.taste.fields import fields
from storage.wording import Language


def mirror_of(profile: Profile, language: Language) -> str:
    def branch(one: Branch) -> dict[str, object]:
        specifics = {leaf.name: round(leaf.weight, 2) for leaf in one.specifics}
        label = fields()[one.field].label.say(language)
        return {"field": label, "weight": round(one.weight, 2), "specifics": specifics, "events": one.cited}

    said = {
        target: [{"text": one.text.say(language), "events": one.cited} for one in statements]
        for target in (*TEXTS, *LISTS)
        if (statements := stated(profile, target))
    }
    trees = {"likes": [*map(branch, profile.likes)], "dislikes": [*map(branch, profile.dislikes)]}
    return json.dumps(said | trees, ensure_ascii=False, indent=2) + "\n"
