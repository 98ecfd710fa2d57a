import pytest

from tests.actors.sources.importers.exports import read_path


@pytest.fixture
def read(tmp_path):
    """Import this content from a file whose name says nothing."""

    def read(content):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_path(path)

    return read
