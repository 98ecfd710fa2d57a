"""Any file that the user imports, recognised by its content."""

from collections.abc import Iterator
from pathlib import Path

from actors.contracts.platforms import Platforms
from actors.sources.importers import archive
from actors.sources.importers.contents import opened, read_contents
from actors.sources.importers.formats import read_document
from actors.sources.importers.reading import Record


def read_file(path: Path, name: str, platforms: Platforms) -> Iterator[tuple[Record, float]]:
    """Yield each record with the fraction done. It blocks, and any Refusal comes before the first record."""
    with opened(path, name) as file:
        if file.peek().startswith(archive.MARKS):
            yield from archive.read(file, name, platforms)
        else:
            yield from read_document(read_contents(file, name), name, platforms)
