"""Finds other people's skills, in the home and by entry point, without importing any of them."""

import importlib
import importlib.metadata
import importlib.util
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from actors.skills.manifest import Manifest, read_manifest
from storage.records import clean_text
from storage.wording import Refusal, Text

GROUP = "openbiliclaw.skills"
CODE = "skill.py"
MOST_FOUND = 200

_NO_CODE = Text("它的文件夹里没有 skill.py。", "Its folder has no skill.py.")
_NO_PACKAGE = Text(
    "入口点应该指向一个含有 SKILL.md 的包，但找不到 {package}。",
    "Its entry point must name a package that holds SKILL.md, and {package} was not found.",
)


@frozen
class Found:
    name: str
    # Empty for a folder in the home.
    package: str
    folder: Path | None
    manifest: Manifest
    # Why it cannot be used.
    flaw: Text | None = None


def find(own_folder: Path) -> list[Found]:
    places = [*_folders(own_folder), *_entry_points()][:MOST_FOUND]
    return [_look_at(clean_text(name, 60), package, folder) for name, package, folder in places]


def _folders(own_folder: Path) -> Iterator[tuple[str, str, Path]]:
    with suppress(OSError):
        # The user is told to put skills here.
        own_folder.mkdir(exist_ok=True)
        folders = (one for one in sorted(own_folder.iterdir()) if not one.name.startswith((".", "_")))
        yield from ((one.name, "", one) for one in folders if one.is_dir())


def _entry_points() -> Iterator[tuple[str, str, Path | None]]:
    # It may have been installed since we started.
    importlib.invalidate_caches()
    for point in sorted(importlib.metadata.entry_points(group=GROUP), key=lambda point: point.name):
        package = point.value.partition(":")[0].strip() or "?"
        yield point.name, package, _folder_of(package)


def _folder_of(package: str) -> Path | None:
    """Only the top name is looked up, because looking up a dotted one imports its parents."""
    top, *below = parts = package.split(".")
    spec = importlib.util.find_spec(top) if all(map(str.isidentifier, parts)) else None
    folders = (Path(root, *below) for root in (spec and spec.submodule_search_locations) or ())
    return next(filter(Path.is_dir, folders), None)


def _look_at(name: str, package: str, folder: Path | None) -> Found:
    unread = Manifest(Text.verbatim(name), Text("", ""))
    if folder is None:
        return Found(name, package, folder, unread, _NO_PACKAGE.fill(package=clean_text(package, 100)))
    try:
        manifest = read_manifest(folder, name)
    except Refusal as refusal:
        return Found(name, package, folder, unread, refusal.text)
    return Found(name, package, folder, manifest, None if (folder / CODE).is_file() else _NO_CODE)
