import time
from types import SimpleNamespace

import pytest

from gateway.cli import phrases, profile_commands, stopping


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be set")
async def test_a_change_to_the_profile_is_dated_by_the_local_day(monkeypatch):
    change = {"id": 1, "source_label": "You", "summary": "", "reasoning": "", "undone": False}

    async def call(*_, **__):
        return {"recent_cognition_updates": [change | {"created_at": "2026-01-31T20:00:00+00:00"}]}

    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CST-8")
        time.tzset()
        [line] = (await profile_commands.changes(SimpleNamespace(call=call))).lines
    time.tzset()
    assert "2026-02-01" in line.en


def test_stop_rests_between_looks_at_a_daemon_that_is_slow_to_go(tmp_path, monkeypatch):
    looks, pauses_s = iter([True, True, True, False]), []
    monkeypatch.setattr(stopping, "_is_running", lambda _: next(looks))
    monkeypatch.setattr(stopping, "in_session", lambda *_: None)
    monkeypatch.setattr(stopping, "time", SimpleNamespace(monotonic=time.monotonic, sleep=pauses_s.append))
    stopping.stop(tmp_path, as_json=True)
    assert len(pauses_s) == 2


def test_only_a_page_with_more_behind_it_names_the_next_offset():
    page = {"items": [{}, {}], "total": 5}
    assert [line.en for line in phrases.next_page(page, 2)] == ["Add --offset 4 for more."]
    assert phrases.next_page(page, 3) == []
