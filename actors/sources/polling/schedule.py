"""What is remembered of a subscription between polls, and when the next one falls."""

import hashlib
import re
from collections.abc import Mapping
from random import Random
from typing import Any

from attrs import asdict, evolve, field, fields_dict, frozen

from actors.contracts.source import Fetched
from actors.contracts.world import DAY_S, HOUR_S

USUAL_WAIT_S = HOUR_S
FIRST_RETRY_S = 15 * 60.0
LONGEST_WAIT_S = DAY_S
LONGEST_ASKED_WAIT_S = 7 * DAY_S
# Only ever added, so that subscriptions drift apart and none is polled sooner than it asked.
JITTER = 0.2
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


@frozen
class PollState:
    """A subscription's `state`."""

    public_only: bool = False
    polled_s: float = 0.0
    next_poll_s: float = 0.0
    failures: int = 0
    gone: bool = False
    # These three are of the last body that parsed.
    validators: Mapping[str, str] = field(factory=dict)
    digest: str = ""
    ttl_s: float = 0.0
    # The source's own.
    notes: Mapping[str, Any] = field(factory=dict)

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> "PollState":
        return cls(**{name: stored[name] for name in fields_dict(cls) if name in stored})

    def stored(self) -> dict[str, Any]:
        return asdict(self, filter=lambda _field, value: bool(value))

    def has_seen(self, answer: Fetched) -> bool:
        return answer.status == 304 or _digest(answer) == self.digest

    def having_read(self, answer: Fetched) -> "PollState":
        if answer.status == 304:
            return self
        given = {sent_as: answer.headers.get(name, "") for name, sent_as in _VALIDATORS.items()}
        # One that cannot be sent back would fail every later poll.
        usable = {
            name: value for name, value in given.items() if value and value.isascii() and value.isprintable()
        }
        return evolve(self, validators=usable, digest=_digest(answer))

    def is_due(self, now_s: float, fresh_since_s: float = 0.0) -> bool:
        clock_was_set_back = now_s < self.polled_s - HOUR_S
        return not self.gone and (
            self.next_poll_s <= now_s or self.polled_s < fresh_since_s or clock_was_set_back
        )


def wait_after_success(answer: Fetched, ttl_s: float, random: Random) -> float:
    max_age = re.search(r"\bmax-age=\"?(\d+)", answer.headers.get("cache-control", "").lower())
    asked_s = max(ttl_s, float(max_age[1]) if max_age else 0)
    return _jittered(min(max(USUAL_WAIT_S, asked_s), LONGEST_WAIT_S), random)


def wait_after_failure(failures: int, asked_s: float, random: Random) -> float:
    back_off_s = min(FIRST_RETRY_S * 2 ** min(failures - 1, 10), LONGEST_WAIT_S)
    return _jittered(max(back_off_s, min(asked_s, LONGEST_ASKED_WAIT_S)), random)


def _digest(answer: Fetched) -> str:
    return hashlib.sha256(answer.body).hexdigest()


def _jittered(wait_s: float, random: Random) -> float:
    return wait_s * random.uniform(1, 1 + JITTER)
