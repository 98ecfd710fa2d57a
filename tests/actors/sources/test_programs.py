"""X and Reddit through the user's own command, which is a real process here."""

import json
import logging
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
import trio
from attrs import evolve

from actors.contracts.platforms import Platforms
from actors.contracts.source import (
    Describes,
    HasComments,
    HasFeed,
    ListsUploads,
    NoBrowser,
    Pacing,
    Ranks,
    Searches,
)
from actors.contracts.world import DAY_S, real_world
from actors.sources import programs
from actors.sources.platforms import built_in_sources
from storage.wording import Refusal
from tests import standins
from tests.actors.sources.linked import linked
from tests.standins import browser, reddit
from tests.standins.network import virtual_world
from tests.standins.x import CREATED, StandInX

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a script")

PLATFORMS = Platforms(built_in_sources())
SCRIPT = Path(next(iter(standins.__path__)), "program.py").read_text(encoding="utf-8")
NO_WAITING = Pacing()


def printed(number, text="手冲 &amp; espresso https://t.co/a1", handle="barista"):
    return {
        "id": str(number),
        "text": text,
        "author": {"id": "7", "name": "Barista", "screenName": handle},
        "metrics": {"likes": 5, "retweets": 1, "replies": 2, "quotes": 0, "views": 0, "bookmarks": 0},
        "createdAt": CREATED,
        "media": [{"type": "video", "url": "https://video.twimg.com/a.mp4"}],
        "urls": ["https://coffee.example/a"],
    }


def ok(data):
    return {"ok": True, "schema_version": "1", "data": data}


def error(code, message=""):
    return {"ok": False, "schema_version": "1", "error": {"code": code, "message": message}}


class Installed:
    """Both commands on PATH, and the sites that the browser would show in their place."""

    def __init__(self, folder):
        self.home, self.folder = folder / "home", folder / "my programs"
        self.sites = {"twitter": StandInX(), "reddit": reddit.StandInReddit()}
        for made in (self.home, self.folder):
            made.mkdir()
        for name in ("twitter", "rdt"):
            (self.folder / name).write_text(f"#!{sys.executable}\n{SCRIPT}", encoding="utf-8")
            (self.folder / name).chmod(0o755)
        (self.folder / "runs.jsonl").touch()

    def plan(self, **plan):
        (self.folder / "plan.json").write_text(json.dumps(plan), encoding="utf-8")

    @property
    def runs(self):
        return [json.loads(line) for line in (self.folder / "runs.jsonl").read_bytes().splitlines()]

    @property
    def visits(self):
        return len(self.sites["twitter"].tasks) + len(self.sites["reddit"].fetched)

    @asynccontextmanager
    async def link(self, name, *, chosen=True, has_browser=True, settings="", pacing=NO_WAITING):
        config = f"{settings}\n[sources.{name}]\nuse_program = {json.dumps(chosen)}\n"
        (self.home / "config.toml").write_text(config, encoding="utf-8")
        world = evolve(virtual_world({"www.reddit.com": self.sites["reddit"].app}), spawn=real_world().spawn)
        async with linked(name, self.home, world, browser=self.sites[name] if has_browser else None) as link:
            link.source = evolve(link.source, pacing=pacing)
            yield link


@pytest.fixture
def installed(tmp_path, monkeypatch):
    installed = Installed(tmp_path)
    monkeypatch.setenv("PATH", str(installed.folder))
    monkeypatch.setattr(browser, "POLL_S", 0.01)
    return installed


def search(link, text="espresso", page=1):
    return link.use(Searches, lambda client: client.search(text, page))


def is_running(run):
    try:
        os.kill(run["pid"], 0)
    except ProcessLookupError:
        return False
    return True


async def test_x_goes_through_the_command_first(installed, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "gbk")
    installed.plan(prints=ok([printed(7), {"id": "?"}, printed(9, "@barista Finer", "roaster")]))
    post = PLATFORMS.from_id("twitter:7")
    async with installed.link("twitter") as link:
        item, _ = await search(link)
        assert await link.use(ListsUploads, lambda client: client.uploads("barista")) == [item]
        assert await link.use(Describes, lambda client: client.describe([post])) == [item]
        (reply,) = await link.use(HasComments, lambda client: client.comments(post))
        assert len(await link.use(HasFeed, lambda client: client.feed())) == 2
        assert (link.standing.value.requests, link.standing.value.slow_requests) == (5, 1)
    assert (item.key, item.title, item.cover_url) == ("twitter:7", "手冲 & espresso", "")
    assert item.counters == {"likes": 5, "comments": 2, "favorites": 0, "shares": 1}
    assert reply.text == "Finer https://coffee.example/a" and installed.visits == 0
    assert [" ".join(run["arguments"]) for run in installed.runs] == [
        "search --json --max 20 -- espresso",
        "user-posts --json --max 20 -- barista",
        "tweet --json --max 20 -- 7",
        "tweet --json --max 20 -- 7",
        "feed --json --type following --max 20",
    ]


async def test_reddit_goes_through_the_command_first(installed):
    installed.plan(prints=ok(reddit.listing(reddit.post(7), after="t3_p7")))
    post = PLATFORMS.from_id("reddit:t3_p7")
    async with installed.link("reddit") as link:
        (item,) = await search(link)
        await search(link, page=2)
        assert await link.use(Ranks, lambda client: client.ranking("popular")) == [item]
        assert await link.use(ListsUploads, lambda client: client.uploads("-dash")) == [item]
        assert await link.use(HasFeed, lambda client: client.feed()) == [item]
        installed.plan(prints=ok([reddit.listing(reddit.post(7)), reddit.listing(reddit.comment(1))]))
        assert await link.use(Describes, lambda client: client.describe([post])) == [item]
    assert item.identity == post and installed.visits == 0
    assert [" ".join(run["arguments"]) for run in installed.runs] == [
        "search --json --time year --limit 25 -- espresso",
        "search --json --time year --limit 25 --after t3_p7 -- espresso",
        "sub --json --limit 25 -- popular",
        "user-posts --json --limit 25 -- -dash",
        "feed --json --limit 25",
        "read --json --sort top --limit 50 -- p7",
    ]


async def test_it_is_not_run_unless_the_user_chose_it(installed):
    async with installed.link("twitter", chosen=False) as link:
        assert await search(link)
    assert (installed.runs, installed.visits) == ([], 1)


@pytest.mark.parametrize(
    ("query", "given"),
    [
        ("--output notes.txt", "--output notes.txt"),
        ('咖啡; "a b" & c | `d`', '咖啡; "a b" & c | `d`'),
        ("~ %HOME% $HOME *.txt\0", "HOME HOME .txt"),
    ],
)
async def test_a_query_stays_one_piece_of_text(installed, query, given):
    installed.plan(prints=ok([printed(7)]))
    async with installed.link("twitter") as link:
        await search(link, query)
    assert installed.runs[0]["arguments"][-2:] == ["--", given]


@pytest.mark.parametrize(
    "plan",
    [
        {"prints": error("not_authenticated")},
        {"prints": ok([])},
        {"prints": ok({"a": 1})},
        {},
        {"floods": True},
    ],
)
async def test_the_browser_takes_over_and_the_command_is_left_alone(installed, plan):
    installed.plan(**plan)
    async with installed.link("twitter") as link:
        assert await search(link) and await search(link) and link.problem is None
    (run,) = installed.runs
    assert installed.visits == 2 and not is_running(run)


async def test_a_missing_command_costs_no_request(installed):
    (installed.folder / "twitter").unlink()
    async with installed.link("twitter") as link:
        assert await search(link) and link.standing.value.requests == 1


async def test_with_no_browser_either_both_causes_are_named(installed):
    (installed.folder / "twitter").write_bytes(b"not a program")
    async with installed.link("twitter", has_browser=False) as link:
        with pytest.raises(NoBrowser, match=r"twitter command could not be started.*extension"):
            await search(link)


async def test_reddit_comes_down_to_its_feeds(installed):
    installed.plan(prints=error("forbidden"))
    async with installed.link("reddit", has_browser=False) as link:
        assert len(await search(link)) == 2
    assert len(installed.runs) == len(installed.sites["reddit"].feeds_read) == 1


@pytest.mark.parametrize(
    ("name", "answer", "rest_s"),
    [
        ("twitter", error("rate_limited"), 900),
        ("twitter", error("not_authenticated", 'HTTP 403: {"errors":[{"code":326}]}'), DAY_S),
        ("reddit", error("rate_limited", "Rate limited by Reddit (retry after 2000s)"), 2000),
    ],
)
async def test_a_limit_is_never_got_round(installed, name, answer, rest_s):
    installed.plan(prints=answer)
    async with installed.link(name) as link:
        for _ in range(2):
            with pytest.raises(Refusal, match="rests for"):
                await search(link)
        assert link.standing.value.cool_until_s - link.world.now() == pytest.approx(rest_s, abs=60)
    assert (len(installed.runs), installed.visits) == (1, 0)


async def test_a_spent_allowance_runs_nothing(installed):
    async with installed.link("twitter", pacing=Pacing(daily_slow_requests=0)) as link:
        with pytest.raises(Refusal, match="allowance"):
            await search(link)
    assert (installed.runs, installed.visits) == ([], 0)


async def test_one_that_hangs_may_be_waiting_out_a_limit(installed, mock_clock):
    installed.plan(sleep_s=600)
    mock_clock.rate = 1

    async def outwait():
        await until_run(installed)
        mock_clock.jump(programs.TIMEOUT_S)

    async with installed.link("reddit") as link, trio.open_nursery() as nursery:
        nursery.start_soon(outwait)
        with pytest.raises(Refusal, match=r"did not finish in time.*rests for"):
            await search(link)
    assert installed.visits == 0 and not is_running(installed.runs[0])


async def test_it_ends_when_its_source_is_stopped(installed):
    installed.plan(sleep_s=600)
    async with installed.link("twitter") as link, trio.open_nursery() as nursery:
        nursery.start_soon(search, link)
        await until_run(installed)
        assert is_running(installed.runs[0])
        nursery.cancel_scope.cancel()
    assert not is_running(installed.runs[0])


async def until_run(installed):
    with trio.fail_after(30):
        while not installed.runs:  # noqa: ASYNC110
            await trio.sleep(0.02)


@pytest.mark.parametrize(
    ("network", "proxy"),
    [
        ('route = "custom"\nproxy = "socks5://127.0.0.1:1080"', "socks5://127.0.0.1:1080"),
        ('route = "direct"', ""),
    ],
)
async def test_it_is_told_the_route(installed, monkeypatch, network, proxy):
    monkeypatch.setenv("ALL_PROXY", "http://127.0.0.1:9")
    installed.plan(prints=ok([printed(7)]))
    async with installed.link("twitter", settings=f"[network]\n{network}") as link:
        await search(link)
    assert installed.runs[0]["proxy"] == proxy


async def test_its_own_words_reach_neither_the_log_nor_the_page(installed, caplog):
    caplog.set_level(logging.DEBUG)
    installed.plan(prints=error("not_authenticated", "cookie s3cret"), stderr="cookie s3cret")
    async with installed.link("twitter", has_browser=False) as link:
        with pytest.raises(Refusal, match="not logged in"):
            await search(link)
    assert "not logged in" in caplog.text and "s3cret" not in caplog.text + repr(link.standing.value)


def test_only_a_real_program_in_a_folder_of_the_path_is_found(installed, monkeypatch):
    for name in ("twitter.bat", "twitter.cmd", "rdt.exe"):
        (installed.folder / name).touch(0o755)
    assert programs.find_on_path("twitter", "win32") is None
    assert programs.find_on_path("rdt", "win32") == installed.folder / "rdt.exe"
    monkeypatch.chdir(installed.folder)
    monkeypatch.setenv("PATH", f".{os.pathsep}")
    assert programs.find_on_path("twitter") is None
