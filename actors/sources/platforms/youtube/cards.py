"""From the cards on a page to items. Any shape of card may turn up on any page."""

from functools import partial

from actors.contracts.source import Changed
from actors.sources.json_fields import Fields, read_rows, required
from actors.sources.platforms.youtube import figures
from actors.sources.platforms.youtube.identity import cover_of, from_id, is_channel_id
from actors.sources.platforms.youtube.tree import first, found, named, words
from actors.sources.posts import distinct
from storage.records import Item

_LOCKUP, _SHORT = "lockupViewModel", "shortsLockupViewModel"
_CARDS = (
    _LOCKUP,
    _SHORT,
    "videoRenderer",
    "gridVideoRenderer",
    "compactVideoRenderer",
    "playlistVideoRenderer",
)
# "No more results", "This channel has no videos", "No results found".
_NOTICES = ("messageRenderer", "backgroundPromoRenderer")
_MEMBERS_ONLY = "MEMBERS_ONLY"


def videos(listing: object, now_s: float) -> list[Item]:
    """Without Shorts, whose cards name no channel, and without what cannot be watched yet or for free."""
    cards: list[object] = [{"shape": shape, "card": card} for shape, card in named(listing, _CARDS)]
    if not cards and not found(listing, *_NOTICES):
        raise Changed
    return distinct(read_rows(cards, partial(_video, now_s)))


def _video(now_s: float, row: Fields) -> Item | None:
    card = row.part("card")
    styles = (str(style) for _, style in named(row.raw("card"), ("style", "badgeStyle")))
    if row.text("shape") == _SHORT or "upcomingEventData" in card or any(_MEMBERS_ONLY in s for s in styles):
        return None
    return _lockup(card, now_s) if row.text("shape") == _LOCKUP else _renderer(card, now_s)


def _renderer(card: Fields, now_s: float) -> Item:
    video = required(from_id(card.text("videoId")))
    byline = "ownerText" if "ownerText" in card else "shortBylineText"
    badge = first(card.raw("thumbnailOverlays"), "thumbnailOverlayTimeStatusRenderer").part("text")
    snippet = first(card.raw("detailedMetadataSnippets"), "snippetText")
    return Item(
        video,
        title=required(words(card.part("title"))),
        text=words(snippet) or words(card.part("descriptionSnippet")),
        author=words(card.part(byline)),
        author_id=_channel_id(card.raw(byline)),
        cover_url=cover_of(video),
        published_s=figures.published_s(words(card.part("publishedTimeText")), now_s),
        duration_s=figures.seconds(words(card.part("lengthText")) or words(badge)),
        counters=figures.views(words(card.part("viewCountText"))),
        from_source=True,
    )


def _lockup(card: Fields, now_s: float) -> Item | None:
    if required(card.text("contentType")) != "LOCKUP_CONTENT_TYPE_VIDEO":
        return None
    video = required(from_id(card.text("contentId")))
    about = card.part("metadata", "lockupMetadataViewModel")
    rows = about.part("metadata", "contentMetadataViewModel").parts("metadataRows")
    lines = [" ".join(words(part.part("text")) for part in row.parts("metadataParts")) for row in rows]
    # A row of badges has no text, and on a channel's own page there is no row for the channel.
    *above, last_line = list(filter(None, lines)) or [""]
    badges = (badge.text("text") for badge in found(card.raw("contentImage"), "thumbnailBadgeViewModel"))
    return Item(
        video,
        title=required(words(about.part("title"))),
        author=above[0] if above else "",
        author_id=_channel_id(about.raw("image")),
        cover_url=cover_of(video),
        published_s=figures.published_s(last_line, now_s),
        duration_s=next(filter(None, map(figures.seconds, badges)), None),
        counters=figures.views(last_line),
        from_source=True,
    )


def _channel_id(byline: object) -> str:
    """A joint upload has a dialog where the link would be. The first channel in it is the uploader."""
    return next(
        filter(is_channel_id, (link.text("browseId") for link in found(byline, "browseEndpoint"))), ""
    )
