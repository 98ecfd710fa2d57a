"""WBI, the signature that Bilibili's own pages put on a query."""

import hashlib
import re
from collections.abc import Mapping
from typing import TypeAlias
from urllib.parse import quote, urlencode

Parameters: TypeAlias = Mapping[str, str | int]

_SHUFFLE = (
    *(46, 47, 18, 2, 53, 8, 23, 32, 15, 50, 10, 31, 58, 3, 45, 35),
    *(27, 43, 5, 49, 33, 9, 42, 19, 29, 28, 14, 39, 12, 38, 41, 13),
)


def mixin_key(img_url: str, sub_url: str) -> str | None:
    """The signing key, which is hidden in the names of two pictures. None if they do not hold one."""
    names = "".join(url.rpartition("/")[2].partition(".")[0] for url in (img_url, sub_url))
    if not re.fullmatch(r"[0-9A-Za-z]{64}", names):
        return None
    return "".join(names[place] for place in _SHUFFLE)


def encode(parameters: Parameters) -> str:
    return urlencode(sorted(parameters.items()), quote_via=quote)


def sign(parameters: Parameters, key: str, now_s: float) -> str:
    """The whole query, to be sent exactly as it is."""
    cleaned = {name: re.sub(r"[!'()*]", "", str(value)) for name, value in parameters.items()}
    query = encode({**cleaned, "wts": int(now_s)})
    return f"{query}&w_rid={hashlib.md5((query + key).encode(), usedforsecurity=False).hexdigest()}"
