"""Reads what `export` wrote, exactly or not at all. Everything here blocks."""

import io
import json
import os
import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from actors.sources.importers.contents import DAMAGE, MEGABYTE, opened, unpacked
from storage import export
from storage.database import FORMAT
from storage.decoding import encoding_of
from storage.export import Record
from storage.wording import Refusal, Text
from supervision.right_of_way import giving_way

LONGEST_LINE = 64 * MEGABYTE
_OPENING_BYTES = 4096
# Any of our records, so that a file that has lost its first line is not taken for a list of links.
_OPENING = re.compile(
    rf'\s*\{{\s*"type":\s*"(?:{export.FIRST}",\s*"of"|item",\s*"key"|event",\s*"position"|note",\s*"owner")'
)
# Windows PowerShell reads a program's output in the console's code page. With these, that loses nothing.
_CODE_PAGES = ("cp437", "cp850", "cp852", "cp866")

_CUT_SHORT = Text(
    "{name} 不完整（缺少开头或结尾），什么也没有导入。请重新导出。",
    "{name} is cut short, having lost its first or last line, so nothing was imported. Export it again.",
)
_BAD_LINE = Text(
    "{name} 的第 {line} 行不完整或已损坏，什么也没有导入。请重新导出。",
    "Line {line} of {name} is cut short or damaged, so nothing was imported. Export it again.",
)
EDITED = Text(
    "{name} 在导出之后被改动过，什么也没有导入。请重新导出。",
    "{name} has been changed since it was exported, so nothing was imported. Export it again.",
)
_GARBLED = Text(
    "{name} 在保存时变成了乱码（PowerShell 的 > 会这样），什么也没有导入。"
    "请用 openbiliclaw export --output 文件名 重新导出。",
    "{name} was garbled as it was saved, which PowerShell's > does, so nothing was imported. "
    "Export it again with `openbiliclaw export --output FILE`.",
)
_NEWER = Text(
    "{name} 来自更新的版本，什么也没有导入。请先升级 OpenBiliClaw。",
    "{name} was exported by a newer release, so nothing was imported. Update OpenBiliClaw.",
)


def recognises(path: Path, name: str) -> bool:
    with opened(path, name) as file, suppress(*DAMAGE):
        opening = unpacked(file).read(_OPENING_BYTES)
        return bool(_OPENING.match(opening.decode(encoding_of(opening), "replace")))
    return False


def read(path: Path, name: str) -> Generator[tuple[Record, float], None, None]:
    """Each record with the fraction done. None can be trusted until the last has come without a `Refusal`."""
    seal, code_page, has_begun, has_ended = export.Seal(), None, False, False
    for number, line, done in _lines(path, name):
        if not has_begun:
            code_page, has_begun = _code_page_of(line, name), True
        record = _parsed(line, code_page)
        if not isinstance(record, dict) or record.get("type") not in export.TYPES:
            raise Refusal(_BAD_LINE.fill(name=name, line=number))
        if has_ended or (record["type"] == export.LAST and record != seal.record):
            raise Refusal(EDITED.fill(name=name))
        has_ended = record["type"] == export.LAST
        seal.add(record)
        yield record, done
    if not has_ended:
        raise Refusal(_CUT_SHORT.fill(name=name))


def _lines(path: Path, name: str) -> Iterator[tuple[int, str, float]]:
    with opened(path, name) as file:
        size = os.fstat(file.fileno()).st_size
        try:
            encoding = encoding_of(unpacked(file).read(_OPENING_BYTES))
            with io.TextIOWrapper(unpacked(file), encoding, "replace") as text:  # type: ignore[type-var]
                for number, line in enumerate(giving_way(iter(partial(text.readline, LONGEST_LINE), "")), 1):
                    if line.strip():
                        yield number, line, file.tell() / size
        except DAMAGE as error:
            raise Refusal(_CUT_SHORT.fill(name=name)) from error


def _code_page_of(line: str, name: str) -> str | None:
    """The one that the first line shows the file to have been misread in, if any."""
    if f'"{export.FIRST}"' not in line:
        raise Refusal(_CUT_SHORT.fill(name=name))
    for code_page in (None, *_CODE_PAGES):
        first = _parsed(line, code_page)
        if isinstance(first, dict) and first.get("probe") == export.PROBE:
            if isinstance(first.get("format"), int) and first["format"] > FORMAT:
                raise Refusal(_NEWER.fill(name=name))
            return code_page
    raise Refusal((_GARBLED if line.rstrip().endswith("}") else _CUT_SHORT).fill(name=name))


def _parsed(line: str, code_page: str | None) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(line.encode(code_page).decode() if code_page else line)
    return None
