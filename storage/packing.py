"""Records as JSON, for the columns that hold a whole record."""

import json
from typing import TypeVar

from cattrs.preconf.json import make_converter

T = TypeVar("T")

_converter = make_converter(omit_if_default=True)


def pack(record: object) -> str:
    return encodable(json.dumps(_converter.unstructure(record), ensure_ascii=False, separators=(",", ":")))


def unpack(packed: str, shape: type[T]) -> T:
    return _converter.structure(json.loads(packed), shape)


def encodable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which UTF-8, and so SQLite, cannot."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
