import shutil

import pytest

from tests.storage.lived_in import live_in
from tests.virtual_time import run_virtually


@pytest.fixture(scope="session")
def lived_in_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lived-in")
    run_virtually(live_in, folder)
    return folder


@pytest.fixture
def rich(lived_in_once, tmp_path):
    """A home that is this test's own."""
    return shutil.copytree(lived_in_once, tmp_path / "家 home")
