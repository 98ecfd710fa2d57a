"""Zip archives, read in place."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from actors.contracts.platforms import Platforms
from actors.sources.importers import contents, reddit_export, x_archive
from actors.sources.importers.document import BLANKS, OPENING_BYTES, Document
from actors.sources.importers.formats import SPREADSHEET, export_reader, not_accepted, read_document
from actors.sources.importers.reading import CUT_SHORT, Reading, Unfinished
from storage.backups import manifest
from storage.decoding import decode
from storage.wording import Cause, Refusal, Text
from storage.zips import BROKEN_ZIP

MARKS = (b"PK\x03\x04", b"PK\x05\x06")
MAX_TOTAL_BYTES = 1024 * contents.MEGABYTE
MAX_EXAMINED = 2000

_SUFFIXES = (".json", ".html", ".htm", ".csv", ".opml")
# Reddit and X never translate their files' names: some that give the archive away, and those that are read.
_FIXED_NAMES = (
    ({"saved_posts.csv", "post_votes.csv", "subscribed_subreddits.csv"}, reddit_export.FILES),
    ({"your archive.html", "direct-messages.js"}, x_archive.FILES),
)
_BACKUP = Text(
    "{name} 是 OpenBiliClaw 的备份，请用 openbiliclaw restore 恢复。",
    "{name} is a backup of OpenBiliClaw. Go back to it with `openbiliclaw restore`.",
)
_ENCRYPTED_FLAG = 1
_UTF8_FLAG = 0x800


def read(file: io.BufferedReader, name: str, platforms: Platforms) -> Reading:
    with _explaining_damage(name):
        archive = ZipFile(file)
    with archive:
        members, unfinished = _choose(archive, name)
        total, before = sum(member.file_size for member in members), 0
        for member in members:
            try:
                document = Document(partial(_open, archive, member), _label(member))
                for record, done in read_document(document, platforms):
                    if isinstance(record, Unfinished):
                        unfinished = _damaged(member) if record is CUT_SHORT else record
                    else:
                        yield record, (before + done * member.file_size) / total
            except Refusal:
                unfinished = _damaged(member)
            before += member.file_size
    if unfinished:
        yield unfinished, 1.0


def _choose(archive: ZipFile, name: str) -> tuple[list[ZipInfo], Unfinished | None]:
    """The members to read, and word of any too damaged to tell. All refusing is done here."""
    if {"[Content_Types].xml", "content.xml"}.intersection(archive.namelist()):
        raise not_accepted(SPREADSHEET.fill(name=name))
    if manifest.NAME in archive.namelist():
        raise Refusal(_BACKUP.fill(name=name))
    possible = _possible(archive.infolist())
    _check_openable(possible, name)
    members, unfinished = [], None
    for member in possible:
        try:
            with _open(archive, member) as stream:
                opening = contents.read_stream(stream, _label(member), OPENING_BYTES)
        except Refusal:
            opening = contents.Contents(b"", whole=False)
        if export_reader(decode(opening.data).lstrip(BLANKS)):
            members.append(member)
        elif not opening.whole:
            unfinished = _damaged(member)
    if not members:
        nothing = Text(
            f"{name} 里没有可导入的文件。如果导出分成了多个压缩包，请试试其他几个。",
            f"{name} holds nothing to import. If the export came as several archives, try the others.",
        )
        raise not_accepted(unfinished.reason if unfinished else nothing)
    for member in members:
        if member.file_size > contents.MAX_BYTES:
            raise contents.too_large(_label(member), contents.MAX_BYTES)
    if sum(member.file_size for member in members) > MAX_TOTAL_BYTES:
        raise contents.too_large(name, MAX_TOTAL_BYTES)
    return members, unfinished


def _possible(members: list[ZipInfo]) -> list[ZipInfo]:
    """Names only rule members out. Archives also hold mail and messages, which are never opened."""
    members = [member for member in members if member.file_size and "__macosx" not in _path(member).parts]
    names = {_path(member).name for member in members}
    for signs, wanted in _FIXED_NAMES:
        if names & signs:
            return [member for member in members if wanted.fullmatch(_path(member).name)]
    return [member for member in members if _may_be_needed(_path(member))]


def _may_be_needed(path: PurePosixPath) -> bool:
    if path.suffix not in _SUFFIXES:
        return bool(x_archive.FILES.fullmatch(path.name))
    # The product's name is in its folder's name in every language.
    return "takeout" not in path.parts[:-2] or "youtube" in str(path)


def _check_openable(members: list[ZipInfo], name: str) -> None:
    if any(member.flag_bits & _ENCRYPTED_FLAG for member in members):
        raise not_accepted(Text(f"{name} 已加密，请先解压。", f"{name} is encrypted, so unpack it first."))
    # zipfile cannot unpack the other methods a bounded piece at a time.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise not_accepted(
            Text(
                f"{name} 的压缩方式不受支持，请先解压。",
                f"{name} is compressed in a way that is not supported, so unpack it first.",
            )
        )
    if len(members) > MAX_EXAMINED:
        raise Refusal(
            Text(
                f"{name} 里的文档超过 {MAX_EXAMINED} 个，请解压后只导入需要的文件。",
                f"{name} holds more than {MAX_EXAMINED} documents. Unpack it and import the ones you need.",
            ),
            Cause.TOO_LARGE,
        )


@contextmanager
def _open(archive: ZipFile, member: ZipInfo) -> Iterator[io.BufferedIOBase]:
    with _explaining_damage(_label(member)), archive.open(member) as stream:
        assert isinstance(stream, io.BufferedIOBase)
        yield stream


@contextmanager
def _explaining_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (*BROKEN_ZIP, OSError) as error:
        raise not_accepted(contents.DAMAGED.fill(name=name)) from error


def _damaged(member: ZipInfo) -> Unfinished:
    return Unfinished(contents.DAMAGED.fill(name=_label(member)))


def _path(member: ZipInfo) -> PurePosixPath:
    return PurePosixPath(member.filename.replace("\\", "/").lower())


def _label(member: ZipInfo) -> str:
    name = member.filename
    # Windows writes names in its own encoding, which zipfile reads as that of DOS.
    if not member.flag_bits & _UTF8_FLAG:
        name = decode(name.encode("cp437", "replace"))
    return PurePosixPath(name.replace("\\", "/")).name
