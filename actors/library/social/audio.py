"""Audio that has been checked: its size, its container and its digest. Every function may take a while."""

import hashlib
import stat
from pathlib import Path

from attrs import field, frozen

from storage.home import cannot_read
from storage.wording import Cause, Refusal, Text

LARGEST_BYTES = 16 * 2**20
SUFFIXES = {"audio/wav": ".wav", "audio/flac": ".flac", "audio/ogg": ".ogg", "audio/mpeg": ".mp3"}
PREFIX = "cover-"

_TOO_LARGE = Text(
    f"音频超过 {LARGEST_BYTES // 2**20} MiB。", f"The audio is over {LARGEST_BYTES // 2**20} MiB."
)
_NOT_AUDIO = Text("这不是 WAV、FLAC、Ogg 或 MP3 音频。", "That is not WAV, FLAC, Ogg or MP3 audio.")
_MISLABELLED = Text(
    "音频实际是 {mime}，和它声明的类型不符。",
    "The audio is {mime}, which is not the type that it was said to be.",
)
_NO_FILE = Text("{path} 不是普通文件。", "{path} is not an ordinary file.")


@frozen
class Sound:
    data: bytes = field(repr=False)
    mime: str
    sha256: str

    @property
    def id(self) -> str:
        return PREFIX + self.sha256[:32]


def checked(data: bytes, said_mime: str | None = None) -> Sound:
    if len(data) > LARGEST_BYTES:
        raise Refusal(_TOO_LARGE, Cause.TOO_LARGE)
    if (mime := _container(data)) is None:
        raise Refusal(_NOT_AUDIO)
    if said_mime not in (None, mime):
        raise Refusal(_MISLABELLED.fill(mime=mime))
    return Sound(data, mime, hashlib.sha256(data).hexdigest())


def read(path: Path) -> bytes:
    """No more than it takes to see that it is too large."""
    try:
        # Opening a pipe would wait for ever.
        if not stat.S_ISREG(path.stat().st_mode):
            raise Refusal(_NO_FILE.fill(path=path))
        with path.open("rb") as file:
            return file.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise cannot_read(path, error) from error


def _container(data: bytes) -> str | None:
    if data[:4] == b"RIFF" and data[8:12] == b"WAVE":
        return "audio/wav"
    if data[:5] == b"OggS\0":
        return "audio/ogg"
    start = _after_tag(data)
    if start[:4] == b"fLaC":
        return "audio/flac"
    # A frame's eleven set bits, then layer II or III. AAC and UTF-16 text begin almost alike.
    is_frame = len(start) == 4 and start[0] == 0xFF and start[1] & 0xE6 in (0xE2, 0xE4)
    return "audio/mpeg" if is_frame else None


def _after_tag(data: bytes) -> bytes:
    """The first four bytes after any ID3 tag, which can stand in front of anything."""
    if data[:3] != b"ID3" or len(data) < 10:
        return data[:4]
    size = sum((byte & 0x7F) << shift for byte, shift in zip(data[6:10], (21, 14, 7, 0), strict=True))
    footer = 10 if data[5] & 0x10 else 0
    return data[10 + size + footer :].lstrip(b"\0")[:4]
