"""Bytes to text, for files and feeds as people and old servers really save them."""

import codecs
import re
from contextlib import suppress

_MARKS = ((codecs.BOM_UTF8, "utf-8-sig"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))
_DECLARED = re.compile(rb"""(?:encoding|charset)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
# What is labelled with the narrow name is in practice written in the wide one.
_WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "iso8859-1": "cp1252", "ascii": "cp1252"}
# Two bytes of GB18030 that are a common Chinese character, and not an accent beside a Latin letter.
_CHINESE_PAIR = re.compile(rb"[\xa1-\xf7][\xa1-\xfe]")
_HIGH_BYTE = re.compile(rb"[\x80-\xff]")


def decode(data: bytes, charset: str | None = None) -> str:
    """Try a byte-order mark, UTF-8, the stated encoding, then the Chinese and Western Windows defaults."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    with suppress(UnicodeDecodeError):
        # Not final: a file that was cut short may end inside a character.
        return codecs.getincrementaldecoder("utf-8")().decode(data)
    declared = _DECLARED.search(data[:2048])
    for name in filter(None, (charset, declared and declared[1].decode())):
        with suppress(LookupError, UnicodeError):
            encoding = codecs.lookup(name).name
            return data.decode(_WIDER.get(encoding, encoding))
    return _guess(data)


def _guess(data: bytes) -> str:
    sample = data[:1_000_000]
    high_bytes = len(_HIGH_BYTE.findall(sample))
    if sample.decode("utf-8", "replace").count("\ufffd") * 10 < high_bytes:
        return data.decode("utf-8", "replace")
    chinese = len(_CHINESE_PAIR.findall(sample)) * 4 > high_bytes
    return data.decode("gb18030" if chinese else "cp1252", "replace")
