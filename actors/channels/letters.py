"""Putting a text in the outbox, in parts that a chat app takes."""

import re
from sqlite3 import Connection

from attrs import evolve

from actors.contracts.world import DAY_S
from storage import outbox
from storage.outbox import Letter, Stage

LONGEST_MESSAGE = 1200
# WeChat may refuse more than ten messages for each of the owner's.
MOST_PARTS = 8
# Longer than a week, so that a weekly report is pushed once.
KEPT_FOR_S = 14 * DAY_S

_ROOM = LONGEST_MESSAGE - len(f"({MOST_PARTS}/{MOST_PARTS}) …")
# The best place to cut comes first.
_BREAKS = (r"\n\n", r"\n", r"[。！？]|[.!?] ", r"[，、；\s]")


def post(db: Connection, channel: str, letter: Letter) -> None:
    """Once for each key. A letter with no text only uses its key up."""
    if outbox.has(db, channel, letter.key):
        return
    parts = [evolve(letter, text=text) for text in split(letter.text)]
    if parts and letter.series:
        outbox.drop(db, [one for one in outbox.undelivered(db, channel) if one.series == letter.series])
    outbox.add(db, channel, parts or [evolve(letter, stage=Stage.DROPPED)])
    outbox.prune(db, letter.at_s - KEPT_FOR_S)


def split(text: str) -> list[str]:
    """Numbered, if there are several. The last ends in an ellipsis if there was more."""
    rest, pieces = text.strip(), list[str]()
    if len(rest) <= LONGEST_MESSAGE:
        return [rest] if rest else []
    while rest and len(pieces) < MOST_PARTS:
        end = _cut(rest)
        pieces.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    pieces[-1] += "…" if rest else ""
    return [f"({number}/{len(pieces)}) {piece}" for number, piece in enumerate(pieces, 1)]


def _cut(text: str) -> int:
    if len(text) <= _ROOM:
        return len(text)
    for pattern in _BREAKS:
        if ends := [found.end() for found in re.compile(pattern).finditer(text, _ROOM // 2, _ROOM)]:
            return ends[-1]
    return _ROOM
