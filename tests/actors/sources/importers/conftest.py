import pytest

from tests.actors.sources.importers.exports import read_path, refusal_of


@pytest.fixture
def read(tmp_path):
    """Import this content from a file whose name says nothing."""

    def read(content, name="export"):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_path(path, name)

    return read


@pytest.fixture
def refusal(tmp_path):
    def refusal(content):
        (tmp_path / "refused").write_bytes(content.encode() if isinstance(content, str) else content)
        return refusal_of(tmp_path / "refused")

    return refusal
