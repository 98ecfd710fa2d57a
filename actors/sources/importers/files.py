"""Any file that the user imports, recognised by its content."""

from collections.abc import Iterator
from pathlib import Path

from actors.contracts.platforms import Platforms
from actors.sources.importers import bookmarks
from actors.sources.importers.contents import opened, read_contents
from actors.sources.importers.reading import Record
from storage.decoding import decode
from storage.wording import Refusal, Text


def read_file(path: Path, name: str, platforms: Platforms) -> Iterator[tuple[Record, float]]:
    """Yield each record with the fraction done. It blocks, and any Refusal comes before the first record."""
    with opened(path, name) as file:
        text = decode(read_contents(file, name).data)
    if not bookmarks.recognises(text):
        raise Refusal(Text(f"{name} 不是浏览器书签。", f"{name} is not a browser's bookmarks."))
    yield from bookmarks.read(text, platforms)
