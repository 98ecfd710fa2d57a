"""A video's identity is its BV id, whichever of its ids or addresses was given."""

import re
from urllib.parse import SplitResult, parse_qs

from storage.records import Identity
from storage.wording import Text

NAME = "bilibili"
LABEL = Text("哔哩哔哩", "Bilibili")

_DIGITS = "FcwAPNKTMug3GV5Lj7EJnHpWsx4tb8haYeviqBz6rkCy12mUSDQX9RdoZf"
_AID_LIMIT = 2**51
_MASK = 23442827791579
# The power of 58 that each character after "BV1" stands for.
_PLACES = (2, 4, 6, 5, 7, 3, 8, 1, 0)
_ID_IN_PATH = re.compile(r"/(?:(?:s/)?video/|medialist/play/\w+/)?((?:bv|av)\w+)(?:\.html|/.*)?", re.I)
_PLAYER_PATHS = ("/list/", "/festival/", "/blackboard/", "/player.html")


def from_aid(aid: int) -> Identity | None:
    if not 0 < aid < _AID_LIMIT:
        return None
    number = (aid | _AID_LIMIT) ^ _MASK
    return _video("".join(_DIGITS[number // 58**place % 58] for place in _PLACES))


def aid_of(bvid: str) -> int | None:
    if not re.fullmatch(f"BV1[{_DIGITS}]{{9}}", bvid):
        return None
    number = sum(_DIGITS.index(digit) * 58**place for digit, place in zip(bvid[3:], _PLACES, strict=True))
    return (number % _AID_LIMIT) ^ _MASK


def from_id(video_id: str) -> Identity | None:
    if bv := re.fullmatch(r"[Bb][Vv]1([0-9A-Za-z]{9})", video_id):
        return _video(bv[1])
    av = re.fullmatch(r"[Aa][Vv]([0-9]{1,16})", video_id)
    return from_aid(int(av[1])) if av else None


def identify(url: SplitResult) -> Identity | None:
    """None for what is not a video, and for a short link that only its redirect explains."""
    if in_path := _ID_IN_PATH.fullmatch(url.path):
        return from_id(in_path[1])
    if not url.path.startswith(_PLAYER_PATHS):
        return None
    query = {name: values[0] for name, values in parse_qs(url.query).items()}
    return from_id(query.get("bvid", "")) or from_id(f"av{query.get('aid', '')}")


def _video(characters: str) -> Identity:
    return Identity(NAME, f"BV1{characters}", f"https://www.bilibili.com/video/BV1{characters}")
