"""What the two files hold now, what is wrong with them, and how the user can mend that without an editor."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

from attrs import fields_dict, frozen, has

from actors.settings.keys import Secrets
from storage.home import Home, cannot_write, write_private
from storage.secrets import load_secrets
from storage.settings import Settings
from storage.settings_edits import with_line
from storage.settings_file import BadSettings, Mistake, load_settings, read_text
from storage.wording import Cause, Refusal, Text

Stamp: TypeAlias = tuple[tuple[int, ...] | None, ...]

_MAY_BE_SECRET = re.compile(r"key|token\b|secret|pass|cookie|sk-|[@?{]|[\w-]{24}", re.IGNORECASE | re.ASCII)


@frozen
class Flaw:
    file: Path
    told: Text
    key: str = ""
    # Zero if the whole file is at fault.
    line: int = 0
    # The line as it is written, or None if it might hold a secret.
    written: str | None = None


@frozen
class Reading:
    stamp: Stamp
    # None for a file that cannot be used.
    settings: Settings | None
    secrets: Secrets | None
    flaws: tuple[Flaw, ...]


def stamp_of(home: Home) -> Stamp:
    """It differs once either file has been touched."""
    return tuple(map(_stamp, (home.settings, home.secrets)))


def read_files(home: Home) -> Reading:
    stamp, settings, secrets = stamp_of(home), None, None
    flaws: list[Flaw] = []
    try:
        lines = read_text(home).split("\n")
        settings = load_settings(home)
    except BadSettings as bad:
        flaws += (_flaw(home, mistake, lines) for mistake in bad.mistakes)
    except Refusal as refusal:
        flaws.append(Flaw(home.settings, refusal.text))
    try:
        secrets = load_secrets(home)
    except Refusal as refusal:
        flaws.append(Flaw(home.secrets, refusal.text))
    return Reading(stamp, settings, secrets, tuple(flaws))


def mend(home: Home, file_name: str, line: int, replacement: str) -> None:
    """Replace a line that is at fault or, with no line, set the whole file aside."""
    flaws = read_files(home).flaws
    flaw = next((one for one in flaws if one.file.name == file_name and line in (0, one.line)), None)
    if flaw is None:
        changed = Text("文件已经变了，请刷新页面再看。", "The file has changed since. Reload the page.")
        raise Refusal(changed, Cause.CONFLICT)
    if line:
        write_private(flaw.file, with_line(read_text(home), line, replacement))
        return
    try:
        flaw.file.replace(flaw.file.with_name(f"{file_name}.broken"))
    except OSError as error:
        raise cannot_write(flaw.file, error) from error


def _flaw(home: Home, mistake: Mistake, lines: list[str]) -> Flaw:
    written = "".join(lines[mistake.line - 1 : mistake.line])
    told = Text("config.toml {told}。", "config.toml, {told}.").fill(told=mistake.told)
    return Flaw(home.settings, told, mistake.key, mistake.line, written if _may_be_shown(written) else None)


def _may_be_shown(line: str) -> bool:
    """Only a heading, or something like a setting that is known to hold no key."""
    name = re.split("[=:＝：]", line)[0].rpartition(".")[2].strip()
    closest = difflib.get_close_matches(name, list(_setting_names(Settings)), n=1)
    is_known = line.lstrip().startswith("[") or closest not in ([], ["api_key"])
    return is_known and not _MAY_BE_SECRET.search(line)


def _setting_names(shape: type) -> Iterator[str]:
    for name, field in fields_dict(shape).items():
        yield name
        if has(inner := field.metadata.get("each", type(field.default))):
            yield from _setting_names(inner)


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size
