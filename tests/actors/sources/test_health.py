import time
from contextlib import suppress

import pytest
import trio
from attrs import evolve

from actors.contracts.source import Pacing, Ranks, Searches, Source
from actors.contracts.world import DAY_S, HOUR_S
from actors.sources.health import Circumstances, health_of
from actors.sources.platforms import built_in_sources
from actors.sources.standing import Attempt, Fault, Standing
from gateway.operations import table
from storage.records import Subscription
from storage.wording import Refusal, Text
from tests.in_process import bilibili_hosts, product
from tests.samples import videos
from tests.standins.bilibili import StandInBilibili
from tests.standins.network import EPOCH_S

WHY = Text("原因。", "Why.")
DIRECT = Source("site", Text("站", "Site"), pacing=Pacing(daily_requests=9, daily_slow_requests=3))
IN_BROWSER = evolve(DIRECT, uses_browser=True)
[FEEDS] = [source for source in built_in_sources() if source.name == "feeds"]
GOOD = Subscription("feeds", "https://a.example/", "A")
BAD = evolve(GOOD, problem=WHY)
TODAY = int(EPOCH_S // DAY_S)


def after(*results, by_browser=False, apart_s=1):
    """Each is an operation's name and its fault, if any."""
    standing = Standing()
    for number, (name, fault) in enumerate(results):
        attempt = Attempt(number * apart_s, by_browser, fault, fault and WHY)
        standing = Standing(attempts=standing.attempts_after(name, attempt))
    return standing


WORKED, CHANGED, ERROR = ("Ranks", None), ("Searches", Fault.CHANGED), ("Searches", Fault.OTHER)
OFFLINE, LOGGED_OUT = ("Searches", Fault.UNREACHABLE), ("Searches", Fault.LOGGED_OUT)


@pytest.mark.parametrize(
    ("source", "standing", "circumstances", "state", "words"),
    [
        (DIRECT, after(CHANGED), {"is_on": False}, "off", "turned off"),
        (DIRECT, after(), {}, "untried", "not been needed"),
        (DIRECT, after(WORKED), {}, "working", "All is well"),
        (DIRECT, after(WORKED), {"has_crashed": True}, "broken", "openbiliclaw.log"),
        (DIRECT, after(CHANGED), {}, "changed", "Update"),
        (DIRECT, after(CHANGED, WORKED), {}, "partial", "except for search"),
        (DIRECT, after(WORKED, CHANGED), {}, "partial", "except for search"),
        (DIRECT, after(CHANGED, WORKED, apart_s=9 * DAY_S), {}, "partial", "except for search"),
        (DIRECT, after(WORKED, CHANGED, apart_s=9 * DAY_S), {}, "changed", "Update"),
        (DIRECT, after(CHANGED, ("Searches", None)), {}, "working", ""),
        (DIRECT, after(ERROR, WORKED), {}, "partial", "Why."),
        (DIRECT, after(ERROR, WORKED, apart_s=9 * DAY_S), {}, "working", ""),
        (DIRECT, after(WORKED, OFFLINE), {}, "unreachable", "tried again"),
        (DIRECT, after(OFFLINE, WORKED), {}, "working", ""),
        (DIRECT, after(WORKED), {"sync_failure": WHY}, "partial", "account sync"),
        (DIRECT, Standing(login_expired=True), {}, "logged_out", "Log in again"),
        (DIRECT, Standing(cool_until_s=EPOCH_S + 60), {}, "limited", "carries on at"),
        (DIRECT, Standing(day=TODAY, requests=9), {}, "limited", "allowance of requests"),
        (DIRECT, Standing(day=TODAY - 1, requests=9), {}, "untried", ""),
        (DIRECT, Standing(day=TODAY, slow_requests=3), {}, "partial", "allowance of searches"),
        (IN_BROWSER, after(), {}, "needs_browser", "extension"),
        (IN_BROWSER, after(), {"has_extension": True}, "needs_browser", "switch this site on"),
        (IN_BROWSER, after(WORKED, by_browser=True), {}, "needs_browser", "extension"),
        (IN_BROWSER, after(WORKED, ("HasFeed", Fault.NO_BROWSER)), {}, "working", ""),
        (IN_BROWSER, after(("Ranks", Fault.NO_BROWSER)), {"has_browser": True}, "untried", ""),
        (IN_BROWSER, after(WORKED, LOGGED_OUT), {"has_browser": True}, "logged_out", "Why."),
        (IN_BROWSER, after(LOGGED_OUT, WORKED), {"has_browser": True}, "partial", "Why."),
        (FEEDS, after(), {}, "untried", "add something"),
        (FEEDS, after(), {"subscriptions": [GOOD]}, "working", ""),
        (FEEDS, after(), {"subscriptions": [GOOD, BAD]}, "partial", "1 of 2 subscriptions"),
        (FEEDS, after(("Subscribes", None)), {"subscriptions": [BAD]}, "unreachable", "Why."),
    ],
)
def test_each_state_has_its_sentence(source, standing, circumstances, state, words):
    health = health_of(source, standing, Circumstances(now_s=EPOCH_S, **circumstances))
    assert health.state == state and words in health.sentence.en


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be set")
def test_a_limit_ends_by_the_users_own_clock(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CST-8")
        time.tzset()
        health = health_of(DIRECT, Standing(day=TODAY, requests=9), Circumstances(now_s=EPOCH_S))
    time.tzset()
    assert "1月16日 08:00" in health.sentence.zh and health.until_s == EPOCH_S + 16 * HOUR_S


async def test_one_changed_operation_is_remembered_but_kept_off_the_feed(tmp_path, autojump_clock):
    site = StandInBilibili(videos(10))

    async def told(app):
        [source] = [one for one in (await app(table.SOURCES))["items"] if one["name"] == "bilibili"]
        return source["health"]["state"], len((await app(table.STATUS))["problems"])

    async def use(app, operations, work):
        with suppress(Refusal):
            await app.tree.supplies["bilibili"].link.use(operations, work)

    async with product(tmp_path, bilibili_hosts(site), settings="sources.bilibili.enabled = true") as app:
        site.misbehave("garbage")
        await use(app, Searches, lambda client: client.search("天文", 1))
        assert await told(app) == ("changed", 1)
        await use(app, Ranks, lambda client: client.ranking("0"))
    await trio.sleep(3 * DAY_S)
    async with product(tmp_path, bilibili_hosts(site)) as app:
        assert await told(app) == ("partial", 0)
        await use(app, Searches, lambda client: client.search("天文", 1))
        assert await told(app) == ("working", 0)
