"""How things stand with a platform: its allowance, its cool-down, and how each operation last went."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime
from enum import StrEnum

from attrs import field, frozen

from actors.contracts.source import Blocked, Changed, LoggedOut, NoBrowser, Source
from actors.contracts.world import DAY_S
from actors.sources.fetching import Unreachable
from storage.wording import Refusal, Text


class Fault(StrEnum):
    CHANGED = "changed"
    UNREACHABLE = "unreachable"
    LOGGED_OUT = "logged_out"
    NO_BROWSER = "no_browser"
    BLOCKED = "blocked"
    OTHER = "other"

    @classmethod
    def of(cls, refusal: Refusal) -> "Fault":
        kinds = {
            Changed: cls.CHANGED,
            Unreachable: cls.UNREACHABLE,
            LoggedOut: cls.LOGGED_OUT,
            NoBrowser: cls.NO_BROWSER,
            Blocked: cls.BLOCKED,
        }
        return next((fault for kind, fault in kinds.items() if isinstance(refusal, kind)), cls.OTHER)


@frozen
class Attempt:
    at_s: float
    by_browser: bool = False
    fault: Fault | None = None
    why: Text | None = None


@frozen
class Standing:
    """It is stored, so a restart ends no cool-down and refills no allowance."""

    cool_until_s: float = 0.0
    strikes: int = 0
    day: int = 0
    requests: int = 0
    slow_requests: int = 0
    last_request_s: float = 0.0
    last_slow_request_s: float = 0.0
    # Why the last job failed, if it did.
    problem: Text | None = None
    # The last one of each operation, by the name of its protocol, the latest last.
    attempts: Mapping[str, Attempt] = field(factory=dict)
    account_name: str = ""
    account_id: str = ""
    # Rises with each logging in or out. Even the same account may show more with a new login.
    login_number: int = 0
    login_expired: bool = False

    def cooling_s(self, now_s: float) -> float:
        """What is left of a cool-down. One begun while the clock was far ahead would last until that date."""
        return max(0.0, self.cool_until_s - now_s) if self.last_request_s - now_s < DAY_S else 0.0

    def requests_today(self, now_s: float) -> int:
        return self.requests if self.day == now_s // DAY_S else 0

    def slow_requests_today(self, now_s: float) -> int:
        return self.slow_requests if self.day == now_s // DAY_S else 0

    def attempts_after(self, operation: str, attempt: Attempt) -> dict[str, Attempt]:
        """What is a day older says nothing about now, except that a changed site stays changed."""

        def still_holds(earlier: Attempt) -> bool:
            if earlier.fault is Fault.UNREACHABLE and attempt.fault is None:
                return False
            return earlier.fault is Fault.CHANGED or attempt.at_s - earlier.at_s < DAY_S

        kept = {name: one for name, one in self.attempts.items() if name != operation and still_holds(one)}
        return {**kept, operation: attempt}


def refilled_at_s(now_s: float) -> float:
    return (now_s // DAY_S + 1) * DAY_S


def local_time(at_s: float, now_s: float) -> Text:
    """On the user's own clock, with the date unless that is today."""
    then, now = (datetime.fromtimestamp(one, UTC).astimezone() for one in (at_s, now_s))
    if then.date() == now.date():
        return Text.verbatim(f"{then:%H:%M}")
    return Text(f"{then.month}月{then.day}日 {then:%H:%M}", f"{then:%H:%M} on {then.day} {then:%b}")


def cooling_down(source: Source, standing: Standing, now_s: float) -> Text:
    return Text(
        "{why}为保护你的账号，{source}暂停 {minutes} 分钟，{time} 自动继续。",
        "{why} To protect your account, {source} rests for {minutes} more minutes, and carries on at {time}.",
    ).fill(
        why=standing.problem or "",
        source=source.label,
        minutes=math.ceil((standing.cool_until_s - now_s) / 60),
        time=local_time(standing.cool_until_s, now_s),
    )


def spent(source: Source, now_s: float, *, only_searches: bool = False) -> Text:
    return Text(
        "{source}今天的{what}额度已用完，{time} 自动继续。",
        "{source} has used today's allowance of {what}, and carries on at {time}.",
    ).fill(
        source=source.label,
        what=Text("搜索", "searches") if only_searches else Text("请求", "requests"),
        time=local_time(refilled_at_s(now_s), now_s),
    )


def login_expired(source: Source) -> Text:
    expired = Text("{source}的登录已过期，请重新登录。", "Your {source} login has expired. Log in again.")
    return expired.fill(source=source.label)


def turned_off(source: Source) -> Text:
    return Text("{source}已关闭。", "{source} is turned off.").fill(source=source.label)
