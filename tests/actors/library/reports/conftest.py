import time

import pytest


@pytest.fixture
def zone(monkeypatch):
    """Sets this computer's time zone."""
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be changed here")

    def set_zone(rule):
        monkeypatch.setenv("TZ", rule)
        time.tzset()

    yield set_zone
    monkeypatch.undo()
    time.tzset()
