"""For a real daemon: a stand-in model with two hunches about the user, and a history for them to rest on."""

import time
from contextlib import contextmanager

from tests.standins.critic import MODEL_SETTINGS, thought
from tests.standins.friend import Friend
from tests.standins.network import on_socket

CALMS = "The night sky calms you."
TEAMS = "You like <b>teams</b> more than stars."


def hunches(events):
    return [thought("insight", CALMS, [1, 2, 3]), thought("insight", TEAMS, [2, 3, 4], sure=7)]


@contextmanager
def friend_for(home):
    model = Friend(score=lambda title: 8, think=hunches)
    with on_socket(model) as url:
        (home / "config.toml").write_text(MODEL_SETTINGS.format(url=url), encoding="utf-8")
        yield model


def _favourites(running, topic, days_ago):
    events = [
        {
            "type": "favorite",
            "event_id": f"{topic}{days}",
            "timestamp": (time.time() - days * 86_400 - 60) * 1000,
            "url": f"https://example.org/{topic}/{days}",
            "title": f"{topic} 第{days}期",
        }
        for days in days_ago
    ]
    assert running.http.post("/events", json={"events": events}).json()["rejected"] == []


def give_cause_to_wonder(running, *, with_surprise=False):
    """A history for the hunches to rest on. The surprise, a week of food, makes a question too."""
    running.http.post("/interests", json={"interests": ["天文"]}).raise_for_status()
    _favourites(running, "天文", range(8, 32))
    if with_surprise:
        _favourites(running, "美食", range(5))
    assert running.http.post("/profile/reflect", json={"again": True}).json() == {"problems": []}
