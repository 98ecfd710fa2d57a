"""The frozen records that are stored. Text is cleaned and bounded as a record is made."""

import re
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any

from attrs import field, frozen

from storage.wording import Language, Text

# Control characters, and the halves of emoji that UTF-8 cannot encode. The second leaves those that are spaces.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufeff]")
MAX_TAGS = 25
# The largest integer that SQLite holds.
LARGEST_INTEGER = 2**63 - 1


def clean_text(text: str, limit: int) -> str:
    # Most text is clean already, and that is several times quicker to check than to do.
    if len(text) <= limit and text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(_UNPRINTABLE.sub("", text[: limit * 4]).split())[:limit]


def clean_lines(text: str) -> str:
    """For a message, whose line ends and tabs stay."""
    return _CONTROLS.sub("", text.replace("\r\n", "\n")).strip()


def _name(text: str) -> str:
    return clean_text(text, 100)


def _title(text: str) -> str:
    return clean_text(text, 300)


def _passage(text: str) -> str:
    return clean_text(text, 1000)


def _tags(tags: Iterable[str]) -> tuple[str, ...]:
    if not tags:
        return ()
    return tuple(dict.fromkeys(filter(None, [clean_text(tag, 60) for tag in tags])))[:MAX_TAGS]


@frozen
class Identity:
    """What an item is, however its address was spelled."""

    platform: str
    content_id: str
    url: str
    content_type: str = "video"

    @property
    def key(self) -> str:
        return f"{self.platform}:{self.content_id}"


@frozen
class Item:
    identity: Identity
    title: str = field(default="", converter=_title)
    text: str = field(default="", converter=_passage)
    tags: tuple[str, ...] = field(default=(), converter=_tags)
    author: str = field(default="", converter=_name)
    author_id: str = field(default="", converter=_name)
    cover_url: str = ""
    published_s: float | None = None
    duration_s: int | None = None
    # views, likes, comments, favorites, shares, danmaku, score_tenths, raters, rank: whichever the platform gave.
    counters: Mapping[str, int] = field(factory=dict)
    # True when a source gave these details. Those never give way to a page title from a history.
    from_source: bool = False

    @property
    def key(self) -> str:
        return self.identity.key

    @property
    def topic(self) -> str:
        """Sources put the platform's own category first among the tags."""
        return self.tags[0] if self.tags else ""


class EventKind(StrEnum):
    VIEW = "view"
    CLICK = "click"
    SCROLL = "scroll"
    HOVER = "hover"
    PAUSE = "pause"
    SEEK = "seek"
    SEARCH = "search"
    SNAPSHOT = "snapshot"
    LIKE = "like"
    COIN = "coin"
    FAVORITE = "favorite"
    SHARE = "share"
    FOLLOW = "follow"
    COMMENT = "comment"
    DISCUSSION_REPLY = "discussion_reply"
    PUBLISH = "publish"
    DIALOGUE = "dialogue"
    RESHUFFLE = "reshuffle"
    FEEDBACK = "feedback"
    INTEREST = "interest"
    EDIT = "edit"


class Verdict(StrEnum):
    LIKE = "like"
    DISLIKE = "dislike"
    COMMENT = "comment"
    DISMISS = "dismiss"
    RETRACTION = "retraction"


# The origins of what the user has said about themselves, as opposed to what they did.
OWN_WORD = ("typed", "probe")


@frozen
class Event:
    """One thing the user did. Recording the same `event_id` again adds nothing."""

    event_id: str
    kind: EventKind
    origin: str
    at_s: float | None
    item: Item | None = None
    # The query, typed interest, followed creator, bookmark folder or note.
    text: str = field(default="", converter=_passage)
    verdict: Verdict | None = None
    details: Mapping[str, Any] = field(factory=dict)

    @property
    def shows_item_seen(self) -> bool:
        return self.item is not None and self.kind not in (EventKind.HOVER, EventKind.SNAPSHOT)


@frozen
class Entry:
    """An event at its place in the journal."""

    position: int
    # When it happened, or when it was recorded if that is unknown.
    effective_s: float
    event: Event


class Unstored(StrEnum):
    FORGOTTEN = "forgotten"
    PAUSED = "paused"


@frozen
class Receipt:
    # 0 for an event that was turned away.
    position: int
    duplicate: bool
    unstored: Unstored | None = None

    @property
    def is_new(self) -> bool:
        return not (self.duplicate or self.unstored)


class Basis(StrEnum):
    """What a recommendation rests on."""

    LIKED = "liked"
    SAVED = "saved"
    WATCHED = "watched"
    SEARCHED = "searched"
    INTEREST = "interest"
    FOLLOWED = "followed"
    SUBSCRIBED = "subscribed"
    SAID = "said"
    EXPLORING = "exploring"


@frozen
class Evidence:
    """The facts behind a reason. They are put into words when read, in the reader's language."""

    basis: Basis
    # The past title, typed interest, query, creator or feed.
    subject: str = ""
    position: int | None = None
    # What the card has in common with the subject: at most one of these.
    shared_creator: str = ""
    shared_topic: str = ""
    shared_words: str = ""
    shared_meaning: bool = False
    # Other past items and interests that lifted it, next strongest first.
    also: "tuple[Evidence, ...]" = ()
    # The card is outside the user's usual topics on purpose, and this is only the thread that led to it.
    exploring: bool = False


class How(StrEnum):
    BROWSED = "browsed"
    SEARCHED = "searched"
    RELATED = "related"
    RANKING = "ranking"
    UPLOADS = "uploads"
    FEED = "feed"
    # Linked to in a comment.
    MENTIONED = "mentioned"
    # These two bring no items themselves, only ideas of what to ask for.
    COMMENTS = "comments"
    TRENDS = "trends"


@frozen
class Route:
    """How a source came up with an item: the query, or the title of the item that it is related to."""

    how: How = How.BROWSED
    subject: str = ""
    # Its row in the ledger of queries, and how many links of a related chain lie behind it.
    query: int | None = None
    depth: int = 0
    # What skills add to its card, by skill. It is kept here because the route goes wherever the card does.
    remarks: Mapping[str, str] = field(factory=dict, hash=False)


# A model's score, from 0 to 1, that a candidate needs.
PASS_MARK = 0.6


@frozen
class Copy:
    """A reason that a model wrote. With no text, it could not, and the local reason stands."""

    text: str
    language: Language
    tone: str
    evidence: Evidence


@frozen
class Candidate:
    """An item, and how it was found."""

    item: Item
    source: str
    # Why it was looked for, if it was: the query's cause, or the subscription.
    lead: Evidence | None = None
    subscription_id: int | None = None
    route: Route = Route()
    # What a model has made of it so far. One that is withheld cannot be shown to a model.
    score: float | None = None
    withheld: bool = False
    copy: Copy | None = None


@frozen
class Recommendation:
    id: int
    item: Item
    source: str
    evidence: Evidence
    route: Route
    served_s: float
    verdict: Verdict | None = None
    score: float | None = None
    # A model's reason, by language.
    written: Mapping[Language, str] = field(factory=dict)


@frozen
class Subscription:
    """A feed or catalogue that a source reads."""

    source: str
    address: str
    title: str = field(default="", converter=_title)
    id: int = 0
    # The source's own notes on it, such as validators and the next poll.
    state: Mapping[str, Any] = field(factory=dict)
    problem: Text | None = None


class RuleKind(StrEnum):
    WORD = "word"
    CREATOR = "creator"
    TOPIC = "topic"
    MAX_MINUTES = "max_minutes"
    MIN_MINUTES = "min_minutes"
    MAX_AGE_DAYS = "max_age_days"


@frozen
class Rule:
    kind: RuleKind
    value: str = field(converter=_name)
    # One source or platform, or nothing for all.
    scope: str = ""
    # A mute ends. A block does not.
    until_s: float | None = None
    id: int = 0

    def in_force(self, now_s: float) -> bool:
        return self.until_s is None or now_s < self.until_s


@frozen
class Hidden:
    item_key: str
    title: str
    url: str
