"""The hot lists that remain since the Trending page was retired. None covers the whole site."""

from attrs import evolve

from actors.contracts.source import Changed
from actors.sources.json_fields import Fields, as_rows, read_rows, required
from actors.sources.platforms.youtube import cards
from actors.sources.platforms.youtube.api import CHARTS, Api
from actors.sources.platforms.youtube.identity import cover_of, from_id
from actors.sources.platforms.youtube.tree import named
from storage.records import Item

_MUSIC = "Music"
_CHART = {
    "browseId": "FEmusic_analytics_charts_home",
    "query": "perspective=CHART_DETAILS&chart_params_country_code=US&chart_params_chart_type=TRENDING_VIDEOS",
}
# The list of live streams is left out: they would be over before their cards were shown.
_PAGES = {
    "Gaming": {"browseId": "UCOpNcN46UbXVtpKMrmU4Abg", "params": "Egh0cmVuZGluZw%3D%3D"},
    "Podcasts": {"browseId": "FEpodcasts_destination", "params": "qgcCCAM%3D"},
}
SECTIONS = (*_PAGES, _MUSIC)


async def read(api: Api, section: str, now_s: float) -> list[Item]:
    if section == _MUSIC:
        charts = named((await api.call("browse", _CHART, site=CHARTS)).raw("contents"), ["videoViews"])
        if not charts:
            raise Changed
        items = read_rows(as_rows(charts[0][1]), _charted)
    else:
        items = cards.videos((await api.call("browse", _PAGES[section])).raw("contents"), now_s)
    return [evolve(item, tags=(section,)) for item in items]


def _charted(row: Fields) -> Item | None:
    if row.raw("isAvailable") is False:
        return None
    video = required(from_id(row.text("id")))
    return Item(
        video,
        title=required(row.text("title")),
        text=", ".join(artist.text("name") for artist in row.parts("artists")),
        author=row.text("channelName"),
        author_id=row.text("externalChannelId"),
        cover_url=cover_of(video),
        duration_s=row.count("videoDuration") or None,
        from_source=True,
    )
