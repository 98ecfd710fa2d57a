"""The user's own playlists, as their pages in the browser show them."""

from urllib.parse import urlencode

from actors.contracts.browsing import BrowserTask
from actors.contracts.source import Access
from actors.sources.json_fields import parsed, required
from actors.sources.native_save import OUR_FOLDER
from actors.sources.platforms.youtube.api import SITE
from actors.sources.platforms.youtube.tree import found
from storage.saved import SavedList


async def has_saved(access: Access, video_id: str, to: SavedList) -> bool:
    """Among the first hundred."""
    playlist = "WL" if to is SavedList.WATCH_LATER else await _our_playlist(access)
    if not playlist:
        return False
    page = await _data(access, f"/playlist?{urlencode({'list': playlist})}")
    cards = found(page, "playlistVideoRenderer", "lockupViewModel")
    return any(video_id in (card.text("videoId"), card.text("contentId")) for card in cards)


async def _our_playlist(access: Access) -> str:
    for card in found(await _data(access, "/feed/playlists"), "lockupViewModel"):
        if card.part("metadata", "lockupMetadataViewModel", "title").text("content") == OUR_FOLDER:
            return card.text("contentId")
    return ""


async def _data(access: Access, path: str) -> object:
    visit = await access.visit(BrowserTask("look", SITE + path, state="ytInitialData"))
    return parsed(required(visit.state))
