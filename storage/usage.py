"""What models have cost, by local day, job and instance. A call counts from before it is sent."""

from datetime import datetime, time, timedelta
from sqlite3 import Connection

from attrs import astuple, frozen

from storage.local_time import local_time

# As far back as the usage page can be asked to look.
KEPT_DAYS = 3650


@frozen
class Spending:
    calls: int = 0
    # The cached tokens are part of the input.
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __sub__(self, other: "Spending") -> "Spending":
        return Spending(*(mine - theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))


@frozen
class DailySpending:
    day: str
    job: str
    spending: Spending


def next_midnight_s(at_s: float) -> float:
    return datetime.combine(local_time(at_s).date() + timedelta(days=1), time()).timestamp()


def add(db: Connection, day: str, job: str, instance: str, spending: Spending) -> None:
    db.execute(
        """INSERT INTO model_usage VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            calls = calls + excluded.calls, input_tokens = input_tokens + excluded.input_tokens,
            cached_tokens = cached_tokens + excluded.cached_tokens,
            output_tokens = output_tokens + excluded.output_tokens, cost = max(0, cost + excluded.cost)""",
        (day, job, instance, *astuple(spending)),
    )
    db.execute("DELETE FROM model_usage WHERE day < date(?, ?)", (day, f"-{KEPT_DAYS} days"))


def tokens_on(db: Connection, day: str) -> int:
    query = "SELECT total(input_tokens + output_tokens) FROM model_usage WHERE day = ?"
    return int(db.execute(query, (day,)).fetchone()[0])


def by_day_and_job(db: Connection, since_day: str = "") -> list[DailySpending]:
    """The latest day first."""
    rows = db.execute(
        """SELECT day, job, sum(calls), sum(input_tokens), sum(cached_tokens), sum(output_tokens),
            round(total(cost), 9)
        FROM model_usage WHERE day >= ? GROUP BY day, job ORDER BY day DESC, job""",
        (since_day,),
    )
    return [DailySpending(day, job, Spending(*sums)) for day, job, *sums in rows]
