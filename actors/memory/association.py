"""What is linked to some memories, breadth first. Only links that are stored count: nothing is inferred."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from sqlite3 import Connection
from typing import Literal, TypeAlias

from attrs import evolve, frozen

from actors.memory import hits
from actors.memory.hits import Hit
from storage import links, turns
from storage.recall import Pointer, Scope
from supervision.right_of_way import giving_way

MOST_NODES = 1000
MOST_EDGES = 4000

# A claim rests on its evidence, a reply drew on a record or showed a card, and a claim replaced an older one.
Relation: TypeAlias = Literal["evidence", "recalled", "shown", "same_item", "same_creator", "version"]
# The id of one end, the other end, and what joins them.
_Link: TypeAlias = tuple[str, Pointer, Relation]


@frozen
class Edge:
    # The end that is nearer to the seeds, or as near.
    source: str
    target: str
    relation: Relation


@frozen
class Web:
    # Each with how many links lie between it and a seed.
    nodes: list[tuple[Hit, int]]
    edges: list[Edge]
    is_partial: bool


def associate(db: Connection, seeds: Sequence[str], depth: int, scope: Scope, limit: int = MOST_NODES) -> Web:
    nodes = {hit.id: (evolve(hit, found_by=("seed",)), 0) for hit in (hits.named(db, seed) for seed in seeds)}
    edges: dict[frozenset[str], Edge] = {}
    known: dict[object, Hit | None] = {}
    creators: set[str] = set()
    for level in range(1, depth + 1):
        frontier = [hit for hit, own in nodes.values() if own == level - 1]
        for source, pointer, relation in giving_way(_in_turn(_links(db, frontier, creators))):
            mark = pointer if pointer.archive_id else pointer.subject
            if mark not in known:
                known[mark] = hits.told(db, pointer, scope)
            if (hit := known[mark]) is None or hit.id == source:
                continue
            if (hit.id not in nodes and len(nodes) >= limit) or len(edges) >= MOST_EDGES:
                return Web([*nodes.values()], [*edges.values()], is_partial=True)
            nodes.setdefault(hit.id, (evolve(hit, found_by=("link",)), level))
            edges.setdefault(frozenset((source, hit.id)), Edge(source, hit.id, relation))
    return Web([*nodes.values()], [*edges.values()], is_partial=False)


def _in_turn(found: Iterable[_Link]) -> Iterator[_Link]:
    """One of each node's links of each kind at a time, so that a prolific creator cannot take all the room."""
    queues = defaultdict[tuple[str, Relation], list[_Link]](list)
    for link in found:
        queues[link[0], link[2]].append(link)
    return filter(None, chain.from_iterable(zip_longest(*queues.values())))


def _links(db: Connection, frontier: Sequence[Hit], creators: set[str]) -> Iterator[_Link]:
    items = {hit.id.removeprefix("item:"): hit.id for hit in frontier if hit.id.startswith("item:")}
    # The events that each node is. A claim is none: it only cites them.
    own = [(items[key], position) for key, position in links.events_of_items(db, items)]
    own += [
        (hit.id, position) for hit in frontier if hit.kind not in ("claim", "note") for position in hit.cited
    ]
    yield from _resting_on(db, own)
    cited = [
        (hit.id, position) for hit in frontier if hit.kind in ("claim", "note") for position in hit.cited
    ]
    yield from _events(db, cited, "evidence")
    yield from _events(db, [(hit.id, hit.cited[0]) for hit in frontier if hit.kind == "archive"], "same_item")
    yield from _of_turns(db, _numbered(frontier, "chat:"))
    claims = _numbered(frontier, "claim:")
    for number, other in links.other_versions(db, claims):
        yield claims[number], Pointer(claim_id=other), "version"
    yield from _by_same_creator(db, items, creators)


def _resting_on(db: Connection, own: Sequence[tuple[str, int]]) -> Iterator[_Link]:
    owners = _owners(own)
    for position, number in links.claims_citing(db, owners):
        yield from ((name, Pointer(claim_id=number), "evidence") for name in owners[position])
    for position, number in links.turns_citing(db, owners):
        yield from ((name, Pointer(turn_number=number), "recalled") for name in owners[position])
    for position, number in links.archives_at(db, owners):
        yield from ((name, Pointer(archive_id=number), "same_item") for name in owners[position])


def _events(db: Connection, cited: Sequence[tuple[str, int]], relation: Relation) -> Iterator[_Link]:
    """An event is told as its item, as the turn whose message it is, or as the memory that it made."""
    owners = _owners(cited)
    found = [(at, Pointer(at, item_key=key)) for at, key in links.items_of_events(db, owners)]
    found += [(at, Pointer(turn_number=number)) for at, number in links.turns_at(db, owners)]
    found += [(at, Pointer(claim_id=number)) for at, number in links.memories_at(db, owners)]
    for position, pointer in found:
        yield from ((name, pointer, relation) for name in owners[position])


def _of_turns(db: Connection, chats: dict[int, str]) -> Iterator[_Link]:
    spoken = turns.numbered(db, list(chats))
    yield from _events(db, [(chats[turn.number], at) for turn in spoken for at in turn.cited], "recalled")
    for number, key in links.items_picked_in(db, chats):
        if pointer := hits.pointer_to(db, f"item:{key}"):
            yield chats[number], pointer, "shown"


def _by_same_creator(db: Connection, items: dict[str, str], followed: set[str]) -> Iterator[_Link]:
    """A creator's works hang from the first of them that was reached, not each from every other."""
    first: dict[str, str] = {}
    creator_of = dict(links.creators_of(db, items))
    for key, name in items.items():
        if (creator := creator_of.get(key)) and creator not in followed:
            first.setdefault(creator, name)
    followed.update(first)
    for creator, key, position in links.works_of(db, first):
        yield first[creator], Pointer(position, item_key=key), "same_creator"


def _numbered(frontier: Sequence[Hit], prefix: str) -> dict[int, str]:
    return {int(hit.id.removeprefix(prefix)): hit.id for hit in frontier if hit.id.startswith(prefix)}


def _owners(pairs: Iterable[tuple[str, int]]) -> dict[int, list[str]]:
    owners = defaultdict[int, list[str]](list)
    for name, position in dict.fromkeys(pairs):
        owners[position].append(name)
    return owners
