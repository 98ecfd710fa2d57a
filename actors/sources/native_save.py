"""Which items the extension can save in the user's account on their own site, and on which page."""

import re

from attrs import frozen

from actors.contracts.browsing import BrowserTask, Save, SaveOutcome
from storage.records import Identity
from storage.saved import SavedList
from storage.wording import Text

# The ids of the kinds of item that have a control which the extension knows.
_SAVABLE = {
    "xiaohongshu": r"[0-9a-f]{24}",
    "douyin": r"[0-9]+",
    "youtube": r"[\w-]{11}",
    "twitter": r"[0-9]+",
    "zhihu": r"(answer|article):[0-9]+",
    "reddit": r"t3_\w+",
}


@frozen
class SaveResult:
    outcome: SaveOutcome
    # What stopped it, where that is known.
    why: Text | None = None


def saving_task(identity: Identity, to: SavedList) -> BrowserTask | None:
    savable, content_id = _SAVABLE.get(identity.platform), identity.content_id
    if not savable or not re.fullmatch(savable, content_id):
        return None
    # Only this page of Douyin's marks which video a control belongs to.
    is_douyin = identity.platform == "douyin"
    url = f"https://www.douyin.com/jingxuan?modal_id={content_id}" if is_douyin else identity.url
    return BrowserTask("save", url, save=Save(content_id, to))
