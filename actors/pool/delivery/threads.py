"""The thread of a person's history that some cards follow, in words that say only what their evidence holds."""

from collections.abc import Sequence
from enum import Enum, auto

from attrs import frozen

from actors.pool.reasons import SUBJECT_WIDTH, past_thread
from actors.taste.words import shortened
from storage.records import Basis, Evidence, Recommendation
from storage.wording import Text

TITLE_WIDTH = 36


class Tie(Enum):
    INTEREST = auto()
    SEARCH = auto()
    CREATOR = auto()
    TOPIC = auto()
    ITEM = auto()


@frozen
class Thread:
    tie: Tie
    name: str


_BY_BASIS = {Basis.INTEREST: Tie.INTEREST, Basis.SEARCHED: Tie.SEARCH, Basis.FOLLOWED: Tie.CREATOR}
_ABOUT_ITEMS = (Basis.LIKED, Basis.SAVED, Basis.WATCHED)
_TITLES = {
    Tie.INTEREST: Text("再往“{name}”里走一点", "Further into “{name}”"),
    Tie.SEARCH: Text("接着你搜过的“{name}”", "After your search for “{name}”"),
    Tie.CREATOR: Text("{name}的其他作品", "More from {name}"),
    Tie.TOPIC: Text("沿着你看的{name}", "Your trail through {name}"),
    Tie.ITEM: Text("从《{name}》出发", "Starting from “{name}”"),
}
_INTRODUCTIONS = {
    Tie.INTEREST: Text(
        "你说过对“{name}”感兴趣。我觉得这 {count} 个值得放在一起看。",
        "You said you are into “{name}”. I think these {count} are worth seeing together.",
    ),
    Tie.SEARCH: Text(
        "你搜过“{name}”，我顺着它又找到了这 {count} 个。",
        "You searched for “{name}”, and I followed that to these {count}.",
    ),
    Tie.CREATOR: Text(
        "线索是{past}。这 {count} 个都出自{name}，我想你不会愿意错过。",
        "These {count} are all by {name}, and I doubt you would want to miss them. I went by {past}.",
    ),
    Tie.TOPIC: Text(
        "线索是{past}。这 {count} 个也是{name}，我觉得正好接得上。",
        "These {count} stay with {name}, and I think they follow on well from {past}.",
    ),
    Tie.ITEM: Text(
        "这 {count} 个都是顺着{past}找到的，我觉得可以连着看。",
        "I found these {count} by way of {past}, and I think they go together.",
    ),
}
_AND = Text("{first}和{second}", "{first}, and {second}")


def thread_of(evidence: Evidence) -> Thread | None:
    """None where the link is too loose to build on."""
    if evidence.exploring or evidence.shared_words:
        return None
    if evidence.basis not in _ABOUT_ITEMS:
        return Thread(_BY_BASIS[evidence.basis], evidence.subject) if evidence.basis in _BY_BASIS else None
    if evidence.shared_creator:
        return Thread(Tie.CREATOR, evidence.shared_creator)
    if evidence.shared_topic:
        return Thread(Tie.TOPIC, evidence.shared_topic)
    return Thread(Tie.ITEM, evidence.subject)


def title(cards: Sequence[Recommendation]) -> Text:
    thread = _shared_by(cards)
    return _TITLES[thread.tie].fill(name=shortened(thread.name, TITLE_WIDTH))


def introduction(cards: Sequence[Recommendation]) -> Text:
    thread = _shared_by(cards)
    first, *others = dict.fromkeys(past_thread(card.evidence) for card in cards)
    past = _AND.fill(first=first, second=others[0]) if others else first
    name = shortened(thread.name, SUBJECT_WIDTH)
    return _INTRODUCTIONS[thread.tie].fill(name=name, count=len(cards), past=past)


def _shared_by(cards: Sequence[Recommendation]) -> Thread:
    thread = thread_of(cards[0].evidence)
    assert thread
    return thread
