import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tests.guard.sitecustomize

os.environ["PYTHONPATH"] = str(Path(tests.guard.sitecustomize.__file__).parent)
# Tests read messages in English unless they ask for Chinese.
os.environ["LC_ALL"] = "C.UTF-8"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Other people's data, read in place."""
    if not SHARED.is_dir():
        pytest.skip("the real samples in ../shared are not here")
    return SHARED
