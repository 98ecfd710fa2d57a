"""Requests and responses of recall, and of what the user asked to have remembered."""

from typing import Literal

from attrs import field, frozen
from attrs.validators import ge, le, max_len, min_len

from storage.wording import Text


@frozen
class SearchRequest:
    text: str
    limit: int = field(default=10, validator=[ge(1), le(100)])
    # Take a whole sentence, and match any telling word of it.
    any_word: bool = False
    mode: Literal["auto", "lexical", "hybrid"] = "auto"
    time: Literal["all", "current", "past", "as_of"] = "current"
    # A day, which means its end, or a moment, in ISO 8601. It implies the time `as_of`.
    as_of: str = ""
    kind: Literal["any", "event", "note", "claim", "chat", "archive", "memory"] = "any"
    diverse: bool = False


@frozen
class Recalled:
    id: str
    kind: Literal["event", "note", "claim", "chat", "archive", "memory"]
    # The abstract.
    text: Text
    said_by: list[Literal["user", "model", "rules", "page", "agent"]]
    found_by: list[Literal["words", "meaning", "link", "seed"]]
    closeness: float | None
    at: str
    # When it stopped holding, or nothing.
    until: str
    events: list[int]
    url: str


@frozen
class Found:
    items: list[Recalled]
    # The one that ran.
    mode: Literal["lexical", "hybrid"]
    # Why that was not hybrid, unless lexical was asked for.
    fallback: Literal["", "off", "not_started", "no_vectors", "unavailable", "slow", "unreadable"]
    # About how many events and archives were not searched, and how many passages were not searched by meaning.
    unindexed: int
    unembedded: int
    # The three above, in words.
    notes: list[Text]


@frozen
class OpenRequest:
    id: str
    level: Literal["overview", "full"] = "overview"
    # In characters, for a full text that is longer than one answer.
    offset: int = field(default=0, validator=ge(0))


@frozen
class Opened:
    item: Recalled
    level: Literal["overview", "full"]
    text: Text
    # Whether the full text holds more than the overview, and where its next part begins.
    has_more: bool
    next_offset: int | None


@frozen
class AssociationRequest:
    seeds: list[str] = field(validator=[min_len(1), max_len(16)])
    depth: int = field(default=1, validator=[ge(0), le(2)])
    limit: int = field(default=1000, validator=[ge(16), le(1000)])
    time: Literal["all", "current", "past", "as_of"] = "current"
    as_of: str = ""


@frozen
class Node:
    item: Recalled
    depth: int


@frozen
class Edge:
    source: str
    target: str
    relation: Literal["evidence", "recalled", "shown", "same_item", "same_creator", "version"]
    label: Text


@frozen
class Graph:
    nodes: list[Node]
    edges: list[Edge]
    # There is more within this depth than the limit allows.
    partial: bool


@frozen
class WordCoverage:
    # Different texts, by kind.
    indexed: dict[str, int]
    # About how many events, archives, claims and turns the index has yet to reach.
    waiting: int
    complete: bool


@frozen
class MeaningCoverage:
    state: Literal["off", "not_started", "stopped", "waiting", "working", "failing", "ready"]
    detail: Text
    model: str
    width: int
    # Where texts are sent, or nothing for the built-in model.
    server: str
    # Of the different passages that are indexed.
    eligible: int
    embedded: int
    # Texts so long that only their beginning is searched by meaning.
    cut: int
    complete: bool
    # What the index takes in memory now.
    loaded_bytes: int


@frozen
class Status:
    words: WordCoverage
    meaning: MeaningCoverage
    memories: int


@frozen
class PrepareRequest:
    start: bool = True
    # The consent to send texts to a server is its name, as the status gives it.
    server: str = ""


@frozen
class LogRequest:
    limit: int = field(default=20, validator=[ge(1), le(50)])


@frozen
class Logged:
    id: str
    # Empty if it has gone since.
    text: Text
    in_prompt: bool


@frozen
class Search:
    at: str
    asker: Literal["chat", "search"]
    mode: str
    fallback: str
    found: int
    in_prompt: int
    # The first 20.
    items: list[Logged]


@frozen
class Log:
    items: list[Search]


@frozen
class Memory:
    id: str
    number: int
    text: str
    said_by: Literal["user", "agent"]
    agent: str
    at: str
    useful: int


@frozen
class Memories:
    items: list[Memory]


@frozen
class RememberRequest:
    text: str
    # Who is writing it down.
    agent: str = field(default="", validator=max_len(40))
    # True only where the user typed it themselves. Anything else is kept as an agent's.
    own_words: bool = False


@frozen
class Remembered:
    item: Memory
    # False if it was known already.
    added: bool


@frozen
class ForgetRequest:
    # Such as "memory:3", or the number alone.
    id: str
