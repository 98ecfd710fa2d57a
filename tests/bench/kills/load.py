"""A person's requests of every kind, and a record of what the daemon acknowledged."""

import itertools
import json
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field

from storage.home import Home
from tests.running import daemon, write_bookmarks, write_catalogue
from tests.samples import TOPICS, videos
from tests.standins.bilibili import video

MESSAGES = ("你好", "推荐两个天文的视频", "你了解我什么", "今天有点累", "what have I saved?")
KINDS = ("view", "view", "click", "scroll", "pause", "like")
SETTINGS = '[pool]\ntarget = {pool}\n[embedding]\nprovider = "off"\n'
PATIENCE_S = 120
_FIRST_UNLISTED = 1_000_000


@contextmanager
def stocked(home, *, pool, offered):
    """A daemon on a new home that is set up, with a full pool from a catalogue of that many videos."""
    home.mkdir()
    Home(home).settings.write_text(SETTINGS.format(pool=pool), encoding="utf-8")
    history = write_bookmarks(home.parent / "first.html", videos(10, first=500_000))
    catalogue = write_catalogue(home.parent / "offered.jsonl", videos(offered // len(TOPICS)))
    with daemon(home) as running:
        token = json.loads((home / "daemon.json").read_text(encoding="utf-8"))["token"]
        running.http.headers["Authorization"], running.http.timeout = f"Bearer {token}", PATIENCE_S
        _post(running.http, "/import", path=str(history))
        _post(running.http, "/subscriptions/file", address=str(catalogue))
        _post(running.http, "/discover")
        yield running


@dataclass
class Promises:
    """A fact is a tuple that starts with its kind. While its removal is unanswered, it is in neither set."""

    present: set = field(default_factory=set)
    absent: set = field(default_factory=set)
    # The key of each card, as often as it was served.
    served: list = field(default_factory=list)


class Load:
    """Each action takes a client and a random generator. No two threads may run the same action."""

    def __init__(self, folder):
        self.promises = Promises()
        self._folder, self._numbers = folder, itertools.count(_FIRST_UNLISTED)
        # What later actions may answer or remove.
        self.unanswered, self.saved, self.rules = [], [], []

    def acknowledged(self):
        removed = Counter(f"{kind}_removed" for kind, *_ in self.promises.absent)
        return dict(sorted((Counter(kind for kind, *_ in self.promises.present) + removed).items()))

    def events(self, http, chance):
        watched = self._video(chance)
        sent = [self._event(kind, watched) for kind in chance.sample(KINDS, chance.randint(1, 4))]
        self.promises.present.update(self._record(http, sent))

    def history(self, http, chance):
        """A thousand events at once."""
        watched = [self._video(chance) for _ in range(500)]
        sent = [self._event(kind, one) for one in watched for kind in chance.sample(KINDS, 2)]
        self.promises.present.update(self._record(http, sent))

    def reshuffle(self, http, chance):
        for card in _post(http, "/recommendations/reshuffle", limit=chance.randint(1, 2))["items"]:
            self.promises.served.append(card["item_key"])
            self.promises.present.add(("card", card["id"], card["item_key"]))
            self.unanswered.append(card)

    def feedback(self, http, chance):
        if self.unanswered:
            card, verdict = (
                self.unanswered.pop(),
                chance.choices(("like", "dismiss", "dislike"), (12, 7, 1))[0],
            )
            asked = {"recommendation_id": card["id"], "feedback_type": verdict, "request_id": self._name()}
            receipt = _post(http, "/feedback", **asked)
            self.promises.present.add(("feedback", receipt["event_id"], card["item_key"]))

    def save(self, http, chance):
        if self.saved and chance.random() < 0.3:
            _, kind, key = fact = self.saved.pop(0)
            self._remove({fact}, http, f"/saved/{kind}/remove", item_key=key)
        else:
            kind, one = chance.choice(("favorite", "watch_later")), self._video(chance)
            state = _post(http, f"/saved/{kind}", content_url=_address(one), title=one["title"])
            self.saved.append(("saved", kind, state["item_key"]))
            self.promises.present.add(self.saved[-1])

    def rule(self, http, chance):
        if len(self.rules) > chance.randrange(20):
            fact = self.rules.pop(0)
            self._remove({fact}, http, "/rules/remove", id=fact[1])
        else:
            word = self._name()
            self.rules.append(("rule", _post(http, "/rules", kind="word", value=word)["id"], word))
            self.promises.present.add(self.rules[-1])

    def chat(self, http, chance):
        turn_id, message = self._name(), chance.choice(MESSAGES)
        answer = http.post("/chat/turns", json={"turn_id": turn_id, "message": message})
        # Turning one away while too many are pending promises nothing.
        if answer.status_code != 503 or answer.json().get("error") != "dialogue_busy":
            answer.raise_for_status()
            self.promises.present.add(("turn", turn_id, message))

    def discover(self, http, chance):
        _post(http, "/discover")

    def import_bookmarks(self, http, chance):
        some = [self._video(chance) for _ in range(chance.randint(10, 100))]
        content = write_bookmarks(self._folder / "more.html", some).read_bytes()
        answer = http.post("/import/upload?name=more.html", content=content).raise_for_status().json()
        assert answer["imported"] == len(some), answer
        self.promises.present.update(("bookmark", one["id"]) for one in some)

    def forget(self, http, chance):
        # Scrolling teaches nothing, so no card rests on these events and goes with them.
        secret = f"secret{self._name()}"
        doomed = self._record(http, [self._event("scroll", self._video(chance) | {"title": secret})])
        self._remove(doomed, http, "/forget", matching=secret)

    def _record(self, http, sent):
        answer = _post(http, "/events", events=sent)
        assert answer["accepted"] == len(sent), answer
        return {("event", f"client:{one['event_id']}") for one in sent}

    def _remove(self, facts, http, path, **body):
        self.promises.present.difference_update(facts)
        _post(http, path, **body)
        self.promises.absent.update(facts)

    def _name(self):
        return f"n{next(self._numbers)}"

    def _video(self, chance):
        topic, number = chance.choice(list(TOPICS)), next(self._numbers)
        title = f"{' '.join(chance.sample(TOPICS[topic].split(), 3))} {number}"
        return video(number, title, topic, f"作者{topic}{number % 7}")

    def _event(self, kind, one):
        about = {"url": _address(one), "title": one["title"]}
        return {"type": kind, "event_id": self._name(), "timestamp": time.time() * 1000, **about}


def _address(one):
    return f"https://www.bilibili.com/video/{one['id']}"


def _post(http, path, /, **body):
    return http.post(path, json=body).raise_for_status().json()
