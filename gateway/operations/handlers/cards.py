"""Records as clients know them. The field names of older clients live here and in `shapes`."""

from datetime import UTC, datetime, timedelta

from actors.contracts.platforms import Platforms
from actors.contracts.videos import ReadsVideos
from actors.pool.reasons import in_full, reason
from actors.taste.words import shortened
from gateway.operations.shapes import Cited, Rec
from storage.records import Evidence, Identity, Recommendation

# Older clients know this platform's items by a bare id, and assume it when they name none.
LEGACY_PLATFORM = "bilibili"
# A short post fits whole. Full descriptions would outweigh the page that shows two lines of them.
EXCERPT_WIDTH = 400


def rec(card: Recommendation, platforms: Platforms) -> Rec:
    item, identity = card.item, card.item.identity
    published_at, source = timestamp(item.published_s), platforms.sources.get(identity.platform)
    return Rec(
        id=card.id,
        bvid=legacy_handle(identity),
        item_key=identity.key,
        content_id=identity.content_id,
        source_platform=identity.platform,
        platform_label=platforms.label(identity.platform),
        content_url=identity.url,
        content_type=identity.content_type,
        title=item.title,
        cover_url=item.cover_url,
        body_text=shortened(item.text, EXCERPT_WIDTH),
        published_at=published_at,
        published_label=published_at[:10],
        up_name=item.author,
        up_mid=int(item.author_id) if item.author_id.isdecimal() else 0,
        duration=item.duration_s or 0,
        view_count=item.counters.get("views", 0),
        like_count=item.counters.get("likes", 0),
        comment_count=item.counters.get("comments", 0),
        share_count=item.counters.get("shares", 0),
        danmaku_count=item.counters.get("danmaku", 0),
        favorite_count=item.counters.get("favorites", 0),
        rating_score=item.counters.get("score_tenths", 0) / 10,
        rating_count=item.counters.get("raters", 0),
        source_rank=item.counters.get("rank", 0),
        confidence=round(card.score or 0.0, 2),
        remarks=list(card.route.remarks.values()),
        expression=reason(card),
        evidence=cited(card.evidence),
        why=in_full(card, platforms.label(card.source)),
        exploring=card.evidence.exploring,
        topic_label=item.topic,
        feedback_type=card.verdict.value if card.verdict else "",
        in_depth=bool(source and identity.content_type == "video" and source.offers(ReadsVideos)),
    )


def cited(evidence: Evidence) -> Cited:
    return Cited(evidence.basis.value, evidence.subject, evidence.position)


def legacy_handle(identity: Identity) -> str:
    return identity.content_id if identity.platform == LEGACY_PLATFORM else identity.key


def named_identity(platforms: Platforms, url: str, handle: str, platform: str) -> Identity | None:
    """The item that a client means. A link that names one wins, then an id, then any other link."""
    linked = platforms.identify(url)
    if (linked and not linked.content_id.startswith("url:")) or not handle:
        return linked
    platform = platform or (linked.platform if linked else "")
    named = platforms.from_id(handle, platform) or platforms.from_id(handle, LEGACY_PLATFORM)
    # Where the platform is unknown to us, the link is the identity that other routes would arrive at too.
    return linked if linked and not (named and named.url) else named


def timestamp(at_s: float | None) -> str:
    if at_s is None:
        return ""
    try:
        return (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=int(at_s))).isoformat()
    except OverflowError:
        return ""
