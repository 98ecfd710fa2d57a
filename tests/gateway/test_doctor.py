import json

import trio

from actors.contracts.source import Source
from gateway.operations import table
from storage.wording import Text
from tests.actors.sources.test_browser_queue import SOURCES as IN_BROWSER
from tests.in_process import bilibili_hosts, product
from tests.running import run, run_json
from tests.samples import videos
from tests.standins.bilibili import StandInBilibili, video
from tests.standins.feeds import StandInSite
from tests.standins.network import on_socket


def stand_in(title):
    site = StandInBilibili(
        [video(number, f"哔哩哔哩 {title} {number}", "科学", "星野") for number in range(5)]
    )
    site.history = videos(3)
    return site


def outcomes(checks, source):
    return {
        check["name"].partition(".")[2]: "skipped" if check["skipped"] else check["ok"]
        for check in checks
        if check["name"].startswith(f"{source}.")
    }


async def test_each_operation_is_tried_once_or_said_to_be_skipped(tmp_path, autojump_clock):
    site, settings = stand_in("黑洞"), "sources.bilibili.enabled = true\nsources.one.enabled = true"
    async with product(tmp_path, bilibili_hosts(site), settings=settings, extra_sources=IN_BROWSER) as app:
        checks = (await app(table.CHECK, live=True))["checks"]
        public = dict.fromkeys(
            ["search", "ranking", "trends", "related", "comments", "uploads", "describe"], True
        )
        assert outcomes(checks, "bilibili") == public | {"feed": "skipped", "account": "skipped"}
        assert outcomes(checks, "one") == {"search": "skipped"}

        await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
        site.misbehave("garbage")
        checks = (await app(table.CHECK, live=True))["checks"]
        assert outcomes(checks, "bilibili") == public | {"search": False, "feed": True, "account": True}
        assert await app.rows("SELECT * FROM events") == []

        site.misbehave("412")
        asked = len(site.requests)
        checks = (await app(table.CHECK, live=True))["checks"]
        assert list(outcomes(checks, "bilibili").values()) == [False, *["skipped"] * 8]
        assert len(site.requests) == asked + 1


async def test_sources_are_tried_side_by_side_and_a_crash_is_only_its_own(tmp_path, autojump_clock):
    class Slow:
        def __init__(self, access):
            pass

        async def trends(self):
            await trio.sleep(100)
            return ["x"]

    class Buggy(Slow):
        async def trends(self):
            raise KeyError

    clients = {"slow": Slow, "slower": Slow, "buggy": Buggy}
    sources = [Source(name, Text(name, name), client=client) for name, client in clients.items()]
    settings = "\n".join(f"sources.{name}.enabled = true" for name in clients)
    async with product(tmp_path, settings=settings, extra_sources=sources) as app:
        started_s = trio.current_time()
        checks = (await app(table.CHECK, live=True))["checks"]
        assert [outcomes(checks, name)["trends"] for name in clients] == [True, True, False]
        assert trio.current_time() - started_s < 200


def test_the_report_holds_nothing_personal(tmp_path):
    home, report = tmp_path / "home-of-wang", tmp_path / "report.txt"
    site, blog = stand_in("私人标题"), StandInSite()
    blog.publish("A private post")
    home.mkdir()
    with on_socket(site) as url:
        (home / "config.toml").write_text(f'sources.bilibili.base_url = "{url}"\n', encoding="utf-8")
        run_json(home, "init", "--interest", "隐秘爱好")
        login = json.loads(
            run(home, "sources", "login", "bilibili", "--cookie", "--json", typed=site.cookie).stdout
        )
        with on_socket(blog) as blog_url:
            added = run_json(home, "sources", "add", blog_url)
        assert "Read in full" in run(home, "sources", "list").stdout
        with (home / "config.toml").open("a", encoding="utf-8") as settings:
            settings.write(f'\n[llm.instances.wangs]\nbase_url = "{url}/v1"\nmodel = "own-model"\n')
        site.misbehave("garbage", times=2)
        checked = run(home, "doctor", "--live", "--report", report)
    written = report.read_text(encoding="utf-8")
    # What the user is shown names them, so the report had these to leave out.
    for personal in ("home-of-wang", "wangs", blog_url.removeprefix("http://")):
        assert personal in checked.stdout and personal not in written
    cookie = site.cookie.partition("SESSDATA=")[2].partition("%2C")[0]
    for personal in (
        cookie,
        login["account_name"],
        "隐秘爱好",
        "私人标题",
        added["title"],
        "127.0.0.1",
        "own-model",
    ):
        assert personal not in written
    assert checked.returncode == 1 and "Trying Bilibili" in checked.stderr
    for told in ("✓ bilibili.ranking", "✗ bilibili.search", "changed at actors.", "1 of 1 fail"):
        assert told in written
    unwritten = run(tmp_path / "other", "doctor", "--report", tmp_path / "missing" / "report.txt")
    assert unwritten.returncode == 1 and "Could not write" in unwritten.stderr
