"""Any file that the user imports, recognised by its content."""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from actors.contracts.platforms import Platforms
from actors.sources.importers import archive, browser_history
from actors.sources.importers.contents import opened, unpacked
from actors.sources.importers.document import Document
from actors.sources.importers.formats import read_document
from actors.sources.importers.reading import Record


def read_file(path: Path, name: str, platforms: Platforms) -> Iterator[tuple[Record, float]]:
    """Yield each record with the fraction done. It blocks, and any Refusal comes before the first record."""
    with opened(path, name) as file:
        if file.peek().startswith(archive.MARKS):
            yield from archive.read(file, name, platforms)
        elif file.peek().startswith(browser_history.MARK):
            yield from browser_history.read(file, path, name, platforms)
        else:
            yield from read_document(Document(lambda: nullcontext(unpacked(file)), name), platforms)
