"""Which items the extension can save in the user's account on their own site, and on which page."""

import re

from attrs import frozen

from actors.contracts.browsing import BrowserTask, Save, SaveOutcome
from actors.contracts.source import Source
from storage.records import Identity
from storage.saved import SavedList
from storage.wording import Text


@frozen
class SaveResult:
    outcome: SaveOutcome
    # What stopped it, where that is known.
    why: Text | None = None


def saving_task(source: Source, identity: Identity, to: SavedList) -> BrowserTask | None:
    content_id = identity.content_id
    if identity.platform != source.name or not (
        source.savable_ids and re.fullmatch(source.savable_ids, content_id)
    ):
        return None
    url = source.saving_page.format(id=content_id) or identity.url
    return BrowserTask("save", url, save=Save(content_id, to))
