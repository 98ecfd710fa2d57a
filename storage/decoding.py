"""Bytes to text, for files and feeds as people and old servers really save them."""

import codecs
import re
from contextlib import suppress

# As much as a guess looks at.
SAMPLE_BYTES = 1_000_000

_MARKS = ((codecs.BOM_UTF8, "utf-8-sig"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))
_DECLARED = re.compile(rb"""(?:encoding|charset)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
# What is labelled with the narrow name is in practice written in the wide one.
_WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "iso8859-1": "cp1252", "ascii": "cp1252"}
# Two bytes of GB18030 that are a common Chinese character, and not an accent beside a Latin letter.
_CHINESE_PAIR = re.compile(rb"[\xa1-\xf7][\xa1-\xfe]")
_HIGH_BYTE = re.compile(rb"[\x80-\xff]")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")


def decode(data: bytes, charset: str | None = None) -> str:
    return _decode(data, encoding_of(data, charset), "replace")


def encoding_of(data: bytes, charset: str | None = None) -> str:
    """Try a byte-order mark, UTF-8, the stated encoding, then the Chinese and Western Windows defaults."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    declared = _DECLARED.search(data[:2048])
    for name in filter(None, ("utf-8", charset, declared and declared[1].decode())):
        with suppress(LookupError, UnicodeError):
            encoding = codecs.lookup(name).name
            # This raises for a codec, such as zlib, that does not give text.
            "".encode(encoding)
            _decode(data, _WIDER.get(encoding, encoding), "strict")
            return _WIDER.get(encoding, encoding)
    return _guess(data[:SAMPLE_BYTES])


def _decode(data: bytes, encoding: str, errors: str) -> str:
    # Not final: a file that was cut short may end inside a character.
    return codecs.getincrementaldecoder(encoding)(errors).decode(data)


def _guess(sample: bytes) -> str:
    high_bytes, pairs = len(_HIGH_BYTE.findall(sample)), len(_CHINESE_PAIR.findall(sample))
    if sample.decode("utf-8", "replace").count("\ufffd") * 10 < high_bytes:
        return "utf-8"
    # Read as GB18030, Big5's commonest characters come out as private ones.
    misread = len(_PRIVATE_USE.findall(sample.decode("gb18030", "replace")))
    if pairs * 8 > high_bytes and misread * 50 > high_bytes:
        return "cp950"
    return "gb18030" if pairs * 4 > high_bytes else "cp1252"
