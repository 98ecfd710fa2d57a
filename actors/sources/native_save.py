"""Which items can be saved in the user's account on their own site, where they go, and on which page."""

import re
from typing import Protocol, runtime_checkable

from actors.contracts.platforms import split_web_url, under
from actors.contracts.source import Source
from actors.contracts.writing import Writes
from storage.records import Identity
from storage.saved import SavedList

# Where a site asks which list. The extension knows it by the same name.
OUR_FOLDER = "OpenBiliClaw"


@runtime_checkable
class Saves(Protocol):
    """A save needs nothing of the client."""


@runtime_checkable
class FindsSaves(Protocol):
    """For a site whose item pages show the saved state only behind a button that may itself save."""

    async def has_saved(self, content_id: str, to: SavedList) -> bool:
        """From the user's own list. No may only mean that it is further down."""


def saves_in_browser(source: Source) -> bool:
    return bool(source.saves_to) and not source.offers(Writes)


def saving_page(source: Source, content_id: str, url: str) -> str:
    """Nothing if the item's address is not on the site, as a catalogue's may not be."""
    address = source.saving_page.format(id=content_id) or url
    page = split_web_url(address)
    return address if page and under(page.hostname, source.hosts) else ""


def destination(source: Source, identity: Identity, wanted: SavedList) -> SavedList | None:
    """The site's list for it: its favourites, if it has no watch-later. None if it cannot be saved there."""
    if not (source.saves_to and re.fullmatch(source.savable_ids, identity.content_id)):
        return None
    if saves_in_browser(source) and not saving_page(source, identity.content_id, identity.url):
        return None
    return wanted if wanted in source.saves_to else SavedList.FAVORITE
