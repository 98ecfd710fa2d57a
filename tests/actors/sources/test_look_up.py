"""Pasted links, looked up through the real tree on a network of stand-ins."""

from contextlib import asynccontextmanager
from functools import partial

import pytest
import trio

from actors.sources.look_up import TIMEOUT_S, look_up
from storage.wording import Refusal
from tests.in_process import bilibili_hosts, product
from tests.standins.bilibili import VIEW, StandInBilibili, video

COFFEE = video(1, "手冲咖啡入门", "美食", "咖啡师")
VIDEO = f"https://www.bilibili.com/video/{COFFEE['id']}"
NOTE = "0123456789abcdef01234567"
PAGE = """<html><head><meta charset="gb2312"><title>镕 &amp; 铁</title><meta name="description" content="冶金">
<meta property="og:image" content="/a.png"></head><body><svg><title>icon</title></svg></body>"""
REDIRECTS = {
    "b23.tv/video": f"{VIDEO}?share_source=copy",
    "b23.tv/away": "https://blog.example/page",
    "b23.tv/loop": "/loop",
    "b23.tv/app": "bilibili://video/1",
    "b23.tv/inside": "http://nas.lan/page",
    "xhslink.com/a/1": f"https://www.xiaohongshu.com/discovery/item/{NOTE}?xsec_token=T",
    "v.douyin.com/a/": "https://www.iesdouyin.com/share/video/77/",
    "t.co/a": "https://blog.example/watch",
    "blog.example/watch": f"https://www.xiaohongshu.com/explore/{NOTE}",
}


class Web:
    """Every host but Bilibili's API."""

    def __init__(self):
        self.asked = []

    async def __call__(self, scope, receive, send):
        address = dict(scope["headers"])[b"host"].decode() + scope["path"]
        self.asked.append(address)
        status, headers, body = 404, [], b"<title>Not found</title>"
        if address in REDIRECTS:
            status, headers = 302, [(b"location", REDIRECTS[address].encode())]
        elif address.endswith("/page"):
            status, body = 200, PAGE.encode("gb18030")
        elif address.endswith("/slow"):
            await trio.sleep_forever()
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})


@asynccontextmanager
async def looking(folder):
    site, web = StandInBilibili([COFFEE]), Web()
    others = ("nas.lan", "www.xiaohongshu.com", "www.douyin.com")
    hosts = dict.fromkeys([*(address.partition("/")[0] for address in REDIRECTS), *others], web)
    async with product(folder, hosts | bilibili_hosts(site)) as running:
        links = {name: supply.link for name, supply in running.tree.supplies.items()}
        yield partial(look_up, running.tree.around, links), site, web, running


async def test_a_short_link_gives_the_video_even_while_its_source_is_off(tmp_path, autojump_clock):
    async with looking(tmp_path) as (look, _, web, _):
        item = await look("https://b23.tv/video", "shared")
        assert (item.identity.url, item.title, item.author) == (VIDEO, "手冲咖啡入门", "咖啡师")
        assert await look(f"https://b23.tv/{COFFEE['id']}", "") == item
        assert web.asked == ["b23.tv/video"]


@pytest.mark.parametrize("knowing", ["subscribe", "describe"])
async def test_what_a_catalogue_or_the_store_knows_costs_no_request(tmp_path, autojump_clock, knowing):
    async with looking(tmp_path) as (look, site, _, running):
        await getattr(running, knowing)([COFFEE | {"title": "已知"}])
        assert (await look(VIDEO, "shared")).title == "已知"
        assert site.requests == []


async def test_a_link_that_leaves_the_platform_is_read_as_a_page(tmp_path, autojump_clock):
    async with looking(tmp_path) as (look, *_):
        item = await look("https://b23.tv/away", "shared")
        assert (item.identity.platform, item.identity.url) == ("web", "https://blog.example/page")
        assert (item.title, item.text, item.cover_url) == ("镕 & 铁", "冶金", "https://blog.example/a.png")


@pytest.mark.parametrize(
    ("hops", "key"),
    [
        (["xhslink.com/a/1"], f"xiaohongshu:{NOTE}"),
        (["v.douyin.com/a/"], "douyin:77"),
        (["t.co/a", "blog.example/watch"], f"xiaohongshu:{NOTE}"),
    ],
)
async def test_a_platform_with_no_client_is_sent_nothing_more(tmp_path, autojump_clock, hops, key):
    async with looking(tmp_path) as (look, _, web, _):
        item = await look(f"https://{hops[0]}", "shared")
        assert (item.key, item.title, web.asked) == (key, "shared", hops)


@pytest.mark.parametrize(
    "address",
    ["b23.tv/slow", "b23.tv/loop", "b23.tv/app", "b23.tv/gone", "blog.example/gone", "down.example/a"],
)
async def test_a_failure_leaves_the_shared_title(tmp_path, autojump_clock, address):
    async with looking(tmp_path) as (look, *_):
        with trio.fail_after(TIMEOUT_S + 1):
            item = await look(f"https://{address}", "shared")
        assert (item.identity.url, item.title) == (f"https://{address}", "shared")


@pytest.mark.parametrize("fault", ["hang", "412", "garbage"])
async def test_a_failing_platform_leaves_the_resolved_identity(tmp_path, autojump_clock, fault):
    async with looking(tmp_path) as (look, site, *_):
        await look(VIDEO, "")
        assert VIEW in [request.path for request in site.received]
        site.misbehave(fault, times=9)
        with trio.fail_after(TIMEOUT_S + 1):
            item = await look("https://b23.tv/video", "shared")
        assert (item.identity.url, item.title) == (VIDEO, "shared")


@pytest.mark.parametrize(
    ("url", "why"),
    [
        ("http://nas.lan/page", "private"),
        ("https://b23.tv/inside", "private"),
        ("file:///a", "not a web link"),
    ],
)
async def test_a_private_address_or_another_scheme_is_refused(tmp_path, autojump_clock, url, why):
    async with looking(tmp_path) as (look, _, web, _):
        with pytest.raises(Refusal, match=why):
            await look(url, "shared")
        assert "nas.lan/page" not in web.asked
