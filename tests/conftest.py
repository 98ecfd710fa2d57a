import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tests.guard.sitecustomize

pytest_plugins = ["tests.tiers"]

os.environ["PYTHONPATH"] = str(Path(tests.guard.sitecustomize.__file__).parent)
# Tests start the program hundreds of times, and each start would otherwise compile it and its libraries again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Tests read messages in English unless they ask for Chinese.
os.environ["LC_ALL"] = "C.UTF-8"
# As in the product. Idle BLAS threads spin, and make small fits several times slower.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# No test downloads the embedding model, or finds this computer's copy, unless it asks for `real_hub`.
_NO_HUB = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(Path(__file__).parent / "guard" / "no-models")}
# Kept in the environment, since parallel workers inherit it already changed.
_OWN_HUB = json.loads(
    os.environ.setdefault("TESTS_OWN_HUB", json.dumps({name: os.environ.get(name) for name in _NO_HUB}))
)
os.environ.update(_NO_HUB)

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


@pytest.fixture
def real_hub(monkeypatch):
    """Processes started in this test may download from the model hub, into this computer's usual cache."""
    monkeypatch.delenv("PYTHONPATH")
    for name, value in _OWN_HUB.items():
        monkeypatch.delenv(name)
        if value is not None:
            monkeypatch.setenv(name, value)
