"""What a backup says that it holds, and the names that it may hold."""

import re
from collections.abc import Mapping
from pathlib import Path

from attrs import frozen

from storage.home import Home
from storage.wording import Text

NAME = "openbiliclaw-backup.json"
# Rises when an older release could not restore the zip as it is laid out.
LAYOUT = 1

_ANY = Home(Path())
DATABASE, SETTINGS, SECRETS = _ANY.database.name, _ANY.settings.name, _ANY.secrets.name
FOLDERS = tuple(one.name for one in (_ANY.archive, _ANY.reports, _ANY.workspace, _ANY.skills, _ANY.audio))
PARTS = (DATABASE, SETTINGS, SECRETS, *FOLDERS)

# Windows' rules hold everywhere, so that a backup can be restored on any system.
_UNUSABLE = re.compile(
    r'.*[<>:"|?*\\\x00-\x1f\ud800-\udfff].*|.*[. ]|(?:con|prn|aux|nul|(?:com|lpt)[0-9¹²³]) *(?:\..*)?|',
    re.IGNORECASE | re.DOTALL,
)


@frozen
class Manifest:
    layout: int
    # Of the database.
    format: int
    made_s: float
    # What restoring replaces, even where the backup has no such file.
    parts: tuple[str, ...]
    # The size of each file.
    files: Mapping[str, int]


@frozen
class Origin:
    """As much of a manifest as a folder needs, under the same name."""

    made_s: float
    parts: tuple[str, ...]


@frozen
class Step:
    """How far the work has come. Between two steps it can be given up."""

    message: Text
    fraction: float | None = None


def is_safe(name: str) -> bool:
    """Whether it names a file of one of the parts, and so stays inside the home."""
    part, *below = name.split("/")
    return part in PARTS and bool(below) == (part in FOLDERS) and not any(map(_UNUSABLE.fullmatch, below))
