"""A stand-in model that says what a test has lined up for it, and has two hunches about the user."""

import json
import time
from collections import deque
from contextlib import contextmanager

from actors.llm.packs import instructions
from tests.standins.critic import MODEL_SETTINGS, Critic, thought
from tests.standins.llm import Hold, Reply
from tests.standins.network import on_socket

CALMS = "The night sky calms you."
TEAMS = "You like <b>teams</b> more than stars."


def hunches(events):
    return [thought("insight", CALMS, [1, 2, 3]), thought("insight", TEAMS, [2, 3, 4], sure=7)]


def wishing(kind, subject, hold=None):
    return Reply(json.dumps({"wishes": [{"kind": kind, "subject": subject}]}), hold=hold)


def calling(tool, **arguments):
    return Reply(tool_calls=((tool, json.dumps(arguments)),))


class Companion(Critic):
    """`replies` go to the agent's calls in turn, and `readings` to those that ask what a message wished for."""

    def __init__(self):
        super().__init__(score=lambda title: 8, think=hunches)
        self.replies, self.readings = deque(), deque()

    def hold_next_reading(self, kind="remember", subject="nothing much"):
        """The settlement worker is then busy from the hold's `reached` to its `release`."""
        hold = Hold()
        self.readings.append(wishing(kind, subject, hold))
        return hold

    def _answer(self, call):
        if _asks(call, "agent"):
            return self.replies.popleft() if self.replies else "I see."
        if _asks(call, "reading"):
            return self.readings.popleft() if self.readings else '{"wishes":[]}'
        if _asks(call, "stance"):
            return '{"option":"unsure"}'
        return super()._answer(call)


def _asks(call, prompt):
    return instructions("actors.dialogue", prompt) in call.system


@contextmanager
def companion_for(home):
    model = Companion()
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
