"""What an item visibly has in common with something the user did. A reason claims no more than this."""

from attrs import evolve

from actors.journal.signals import Signal
from actors.taste.words import keywords, mentions
from storage.records import Basis, Evidence, Item


def overlap(item: Item, signal: Signal) -> Evidence | None:
    evidence = signal.evidence
    if signal.item:
        return _with_item(item, signal.item, evidence) if signal.item.title else None
    if signal.basis is Basis.FOLLOWED:
        return evidence if item.author.casefold() == signal.text.casefold() else None
    heading = " ".join((item.title, item.author, *item.tags))
    if mentions(f"{heading} {item.text}", signal.text):
        return evidence
    shared = keywords(signal.text) & keywords(heading)
    return evolve(evidence, shared_words=_best_word(shared, signal.text)) if shared else None


def _best_word(shared: set[str], phrase: str) -> str:
    """Chinese has no spaces. A stretch that leaves one character over, as 文摄影 does of 天文摄影, is seldom a word."""

    def cuts_cleanly(word: str) -> bool:
        before, _, after = phrase.partition(word)
        return 1 not in (len(before), len(after))

    return max(sorted(shared), key=lambda word: (cuts_cleanly(word), len(word)))


def _with_item(item: Item, past: Item, evidence: Evidence) -> Evidence | None:
    if item.author and item.author == past.author:
        return evolve(evidence, shared_creator=item.author)
    past_tags = {tag.casefold() for tag in past.tags}
    if topic := next((tag for tag in item.tags if tag.casefold() in past_tags), None):
        return evolve(evidence, shared_topic=topic)
    # Two letters, such as "II", are shared by chance.
    shared = keywords(item.title) & keywords(past.title)
    return evidence if any(len(word.encode()) > 2 for word in shared) else None
