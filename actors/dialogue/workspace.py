"""The one folder in which the agent may read and write. Every method blocks."""

import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from storage.decoding import decode
from storage.home import cannot_read, cannot_write, write_private
from storage.packing import encodable
from storage.records import clean_text
from storage.wording import Cause, Refusal, Text

LARGEST_BYTES = 64 * 1024
MOST_FILES = 200
MOST_PARTS = 5
# With the home's own path, this stays within what Windows allows.
LONGEST_PATH = 120
LONGEST_NAME_BYTES = 200
WRITABLE = (".md", ".txt", ".csv", ".json")

# Windows' rules hold everywhere, so that a home can move between systems.
_BAD_CHARACTER = re.compile(r'[<>:"|?*\\]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *(?:\..*)?", re.IGNORECASE)
_BINARY = re.compile("[\x00-\x08\x0e-\x1a]")
# The start of a cell under any usual separator, unless the cell is just a number or a dash.
_FORMULA = re.compile(r'(?:^|(?<=[,;\t\r\n]))"*(?= *[=＝]|[-+@＋－＠])(?![-+][0-9.]*%?"?(?:[,;\t\r\n]|$))')
_WITHOUT_FOLLOWING = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK"))

_OUTSIDE = Text(
    "“{path}”不在工作区里。请用 notes/a.md 这样的相对路径，以 / 分隔。",
    "“{path}” is not inside the workspace. Use a relative path with forward slashes, such as notes/a.md.",
)
_BAD_NAME = Text(
    '不能用“{path}”作文件名：名字不能以点开头或结尾，不能是 CON 之类的设备名，也不能含有 < > : " | ? *。',
    "“{path}” cannot be a file's name. A name may not start or end with a dot, be a device such as CON, "
    'or hold any of < > : " | ? *.',
)
_LONG_PATH = Text("路径“{path}”太长或层级太深。", "The path “{path}” is too long or too deep.")
_LINKED = Text(
    "“{path}”是链接或经过链接，可能通向工作区之外。",
    "“{path}” is a link or goes through one, so it may lead out of the workspace.",
)
_MISSING = Text("工作区里没有“{path}”。", "There is no “{path}” in the workspace.")
_NO_FILE = Text("“{path}”不是普通文件。", "“{path}” is not an ordinary file.")
_NOT_TEXT = Text("“{path}”的内容不是文本。", "The content of “{path}” is not text.")
_TOO_LARGE = Text(
    f"“{{path}}”超过了 {LARGEST_BYTES // 1024} KB 的上限。",
    f"“{{path}}” is over the limit of {LARGEST_BYTES // 1024} KB.",
)
_NOT_WRITABLE = Text(
    f"不能改动“{{path}}”：只能写 {'、'.join(WRITABLE)} 文件。",
    f"“{{path}}” cannot be changed. Only these are written: {' '.join(WRITABLE)}",
)
_FULL = Text(
    f"工作区已有 {MOST_FILES} 个文件，不能再创建“{{path}}”。请先删掉一些。",
    f"The workspace already has {MOST_FILES} files. Delete some to make room for “{{path}}”.",
)


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root

    def read(self, path: str) -> str:
        if (text := self.existing(path)) is None:
            raise _refusal(_MISSING, path, Cause.MISSING)
        return text

    def existing(self, path: str) -> str | None:
        """None if there is no such file. What it gives is small enough to be written back."""
        try:
            with open(self._located(path), "rb", opener=_open_without_following) as file:
                data = file.read(LARGEST_BYTES + 1)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise cannot_read(path, error) from error
        if len(data) > LARGEST_BYTES:
            raise _refusal(_TOO_LARGE, path, Cause.TOO_LARGE)
        return _checked(path, decode(data))

    def write(self, path: str, content: str) -> None:
        try:
            target = self._writable(path)
            text = _as_written(path, content)
            if not target.exists() and len(self.listing()) >= MOST_FILES:
                raise _refusal(_FULL, path, Cause.TOO_LARGE)
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            target.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise cannot_write(Path(path), error) from error
        write_private(target, text)

    def holds(self, path: str, content: str) -> bool:
        """Whether the file is as writing this would leave it."""
        return self.existing(path) == decode(_as_written(path, content).encode())

    def delete(self, path: str) -> None:
        try:
            with suppress(FileNotFoundError, NotADirectoryError):
                self._writable(path).unlink()
        except OSError as error:
            raise cannot_write(Path(path), error) from error

    def listing(self) -> list[str]:
        """The paths that may be asked for, sorted, and no more than `MOST_FILES`."""
        found: list[str] = []
        for folder, folders, files in os.walk(self.root):
            within = Path(folder).relative_to(self.root)
            folders[:] = sorted(name for name in folders if self._admits(within / name / "a"))
            found += [(within / name).as_posix() for name in sorted(files) if self._admits(within / name)]
            if len(found) >= MOST_FILES:
                break
        return sorted(found[:MOST_FILES])

    def _admits(self, path: Path) -> bool:
        with suppress(Refusal, OSError):
            self._located(path.as_posix())
            return True
        return False

    def _writable(self, path: str) -> Path:
        target = self._located(path)
        if target.suffix.lower() not in WRITABLE:
            raise _refusal(_NOT_WRITABLE, path)
        return target

    def _located(self, path: str) -> Path:
        """Where the file is or would be. Raises OSError too."""
        target = Path(os.path.realpath(self.root))
        for part in _parts(path):
            target /= part
            # A junction is no symbolic link to Python, but it does resolve to somewhere else.
            if target.is_symlink() or Path(os.path.realpath(target)) != target:
                raise _refusal(_LINKED, path, Cause.FORBIDDEN)
        with suppress(FileNotFoundError, NotADirectoryError):
            status = target.lstat()
            if not stat.S_ISREG(status.st_mode):
                raise _refusal(_NO_FILE, path)
            if status.st_nlink > 1:
                raise _refusal(_LINKED, path, Cause.FORBIDDEN)
        return target


def _parts(path: str) -> list[str]:
    parts = path.removeprefix("./").split("/")
    if ".." in parts or re.search(r"^(?:/|~/|[A-Za-z]:)|\\", path):
        raise _refusal(_OUTSIDE, path, Cause.FORBIDDEN)
    for part in parts:
        is_plain = part and part == part.strip(". ") and part.isprintable()
        if not is_plain or _BAD_CHARACTER.search(part) or _DEVICE.fullmatch(part):
            raise _refusal(_BAD_NAME, path)
    longest_bytes = max(len(part.encode()) for part in parts)
    if len(path) > LONGEST_PATH or len(parts) > MOST_PARTS or longest_bytes > LONGEST_NAME_BYTES:
        raise _refusal(_LONG_PATH, path)
    return parts


def _open_without_following(path: str, flags: int) -> int:
    return os.open(path, flags | _WITHOUT_FOLLOWING)


def _as_written(path: str, content: str) -> str:
    # Half of a surrogate pair cannot be encoded.
    text = encodable(content).lstrip("\ufeff")
    return _checked(path, _for_spreadsheets(text) if path.lower().endswith(".csv") else text)


def _checked(path: str, text: str) -> str:
    if _BINARY.search(text):
        raise _refusal(_NOT_TEXT, path)
    if len(text.encode()) > LARGEST_BYTES:
        raise _refusal(_TOO_LARGE, path, Cause.TOO_LARGE)
    return text


def _for_spreadsheets(table: str) -> str:
    """An apostrophe keeps a cell from running. Excel needs the byte-order mark to read Chinese."""
    return ("" if table.isascii() else "\ufeff") + _FORMULA.sub(r"\g<0>'", table)


def _refusal(why: Text, path: str, cause: Cause = Cause.INVALID) -> Refusal:
    return Refusal(why.fill(path=clean_text(path, LONGEST_PATH)), cause)
