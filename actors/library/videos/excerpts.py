"""Choosing a little of a long video: a page of subtitles, even samples, and key passages by rule."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from attrs import frozen

from actors.contracts.videos import Frame, Line
from actors.taste.words import CJK, keywords

T = TypeVar("T")

PASSAGE_BYTES = 120
# A longer silence ends a passage.
PAUSE_S = 5.0

_CONCLUDING = re.compile(
    r"总结|总之|结论|关键|重点|核心|原因|也就是说|建议|记住|in short|in summary|the key|the reason|conclu|important",
    re.IGNORECASE,
)
_PLEADING = re.compile(r"三连|投币|点赞|关注我|下期|大家好|赞助|subscribe|sponsor|like button", re.IGNORECASE)


@frozen
class Stretch:
    """Lines that follow each other. They are numbered from 1."""

    first: int
    lines: Sequence[Line]
    # The number to resume from, or 0 at the end.
    following: int


def stretch(lines: Sequence[Line], start: int, from_s: float, limit: int) -> Stretch:
    """By number, since lines may share a time. `from_s` skips to the first that is not over by then."""
    ahead = (at for at in range(start - 1, len(lines)) if not from_s or lines[at].to_s > from_s)
    at = next(ahead, len(lines))
    return Stretch(at + 1, lines[at : at + limit], at + limit + 1 if at + limit < len(lines) else 0)


def evenly(things: Sequence[T], count: int) -> list[T]:
    """The middle one of each of `count` equal shares."""
    if len(things) <= count:
        return list(things)
    return [things[(2 * share + 1) * len(things) // (2 * count)] for share in range(count)]


def frames_between(frames: Sequence[Frame], from_s: float, to_s: float, count: int) -> list[Frame]:
    return evenly([one for one in frames if from_s <= one.at_s <= (to_s or math.inf)], count)


def passages(lines: Sequence[Line]) -> list[Line]:
    """A subtitle is a few words, so neighbours are joined until they say something."""
    joined: list[Line] = []
    for line in lines:
        last = joined[-1] if joined else None
        if last and len(last.text.encode()) < PASSAGE_BYTES and line.from_s - last.to_s < PAUSE_S:
            joint = "，" if re.search(f"[{CJK}]$", last.text) else " "
            joined[-1] = Line(last.from_s, max(last.to_s, line.to_s), f"{last.text}{joint}{line.text}")
        else:
            joined.append(line)
    return joined


def key_passages(spoken: Sequence[Line], title: str, count: int) -> list[Line]:
    """From each of `count` shares, the one that says most of what the video keeps coming back to."""
    terms, promised = [keywords(one.text) for one in spoken], keywords(title)
    spread = Counter(term for some in terms for term in some)

    def weight(at: int) -> float:
        # What is said everywhere tells nothing apart.
        recurring = sum(math.log(spread[t]) * math.log(len(spoken) / spread[t]) for t in sorted(terms[at]))
        telling = recurring / math.sqrt(len(terms[at]) + 1) + 2 * min(len(terms[at] & promised), 2)
        text = spoken[at].text
        return 0.0 if _PLEADING.search(text) else (1 + telling) * (2 if _CONCLUDING.search(text) else 1)

    shares = (range(n * len(spoken) // count, (n + 1) * len(spoken) // count) for n in range(count))
    best = (spoken[max(share, key=weight)] for share in shares if share)
    return list({one.text: one for one in best if not _PLEADING.search(one.text)}.values())


def clock(at_s: float) -> str:
    minutes, seconds = divmod(int(at_s), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
