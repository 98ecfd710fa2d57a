import pytest

from tests.actors.sources.bilibili.rig import Rig


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path)
