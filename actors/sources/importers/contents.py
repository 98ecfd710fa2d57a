"""A file's bytes, unpacked if they are gzipped, and never more than memory can spare."""

import gzip
import io
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from attrs import field, frozen

from storage.home import cannot_read
from storage.wording import Cause, Refusal, Text
from supervision.right_of_way import giving_way

MEGABYTE = 1024 * 1024
MAX_BYTES = 256 * MEGABYTE
# Damage loses the piece that it is in, so pieces are small.
PIECE_BYTES = 16 * 1024
_GZIP_MARK = b"\x1f\x8b"
# What unpacking raises when it meets damage.
DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, BadZipFile)
DAMAGED = Text("{name} 不完整或已损坏。", "{name} is cut short or damaged.")


@frozen
class Contents:
    data: bytes = field(repr=False)
    # False if unpacking met damage, and this is only what came before it.
    whole: bool


@contextmanager
def opened(path: Path, name: str) -> Iterator[io.BufferedReader]:
    """Open a regular file. A pipe or a device might never end."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise Refusal(Text(f"{name} 不是文件。", f"{name} is not a file."))
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise cannot_read(name, error) from error


def unpacked(file: io.BufferedReader) -> io.BufferedIOBase:
    """The file from its start."""
    file.seek(0)
    return gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP_MARK) else file


def read_contents(file: io.BufferedReader, name: str) -> Contents:
    contents = read_stream(unpacked(file), name)
    if not contents.data and not contents.whole:
        raise Refusal(DAMAGED.fill(name=name))
    return contents


def read_stream(stream: io.BufferedIOBase, name: str, enough: int | None = None) -> Contents:
    """Read to the end, or until there are `enough` bytes."""
    gathered = io.BytesIO()
    try:
        for piece in pieces(stream, name):
            gathered.write(piece)
            if enough and gathered.tell() >= enough:
                break
    except DAMAGE:
        return Contents(gathered.getvalue(), whole=False)
    return Contents(gathered.getvalue(), whole=True)


def pieces(stream: io.BufferedIOBase, name: str) -> Iterator[bytes]:
    size = 0
    for piece in giving_way(iter(lambda: stream.read1(PIECE_BYTES), b"")):
        size += len(piece)
        if size > MAX_BYTES:
            raise too_large(name, MAX_BYTES)
        yield piece


def too_large(name: str, limit: int) -> Refusal:
    return Refusal(
        Text(
            f"{name} 太大：解压后最多只能有 {limit // MEGABYTE} MB。",
            f"{name} is too large: at most {limit // MEGABYTE} MB is accepted, once unpacked.",
        ),
        Cause.TOO_LARGE,
    )
