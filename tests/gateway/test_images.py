"""The image proxy's redirects, patience and cache, against a stand-in host."""

from contextlib import asynccontextmanager
from urllib.parse import parse_qs, quote

import pytest
import trio

from gateway.api import image_cache
from gateway.operations import table
from tests.gateway.test_api import VIDEOS, api

COVER = "https://i0.hdslb.com/a.png"
HOSTS = ["i0.hdslb.com", "wx1.sinaimg.cn", "blog.example", "other.example", "nas.lan"]


class Pictures:
    """Its query says what to do: `to` redirects, `wait` is in seconds, and there are `size` and `status`."""

    def __init__(self):
        self.asked = []

    async def __call__(self, scope, receive, send):
        self.asked.append(f"{scope['scheme']}://{dict(scope['headers'])[b'host'].decode()}{scope['path']}")
        query = {name: value for name, [value] in parse_qs(scope["query_string"].decode()).items()}
        await trio.sleep(float(query.get("wait", 0)))
        status, headers = int(query.get("status", 200)), [(b"content-type", b"image/png")]
        if "to" in query:
            status, headers = 302, [(b"location", query["to"].encode())]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": bytes(int(query.get("size", 7)))})


@asynccontextmanager
async def proxy(folder, *stored):
    pictures = Pictures()
    async with api(folder, dict.fromkeys(HOSTS, pictures)) as (app, http):
        if stored:
            await app.stock([{**video, "cover": url} for video, url in zip(VIDEOS, stored, strict=False)])

        async def status_of(url):
            return (await http.get("/image-proxy", params={"url": url})).status_code

        yield app, status_of, pictures.asked


def leading_to(target, start=COVER):
    return f"{start}?to={quote(target, safe='')}"


async def test_every_hop_must_be_a_known_and_public_address(tmp_path, autojump_clock):
    moved = leading_to("/moved.png", "https://blog.example/old.png")
    expected = {
        leading_to("https://wx1.sinaimg.cn/b.png"): 200,
        moved: 200,
        leading_to("https://other.example/b.png"): 403,
        leading_to(leading_to("https://other.example/b.png", "https://wx1.sinaimg.cn/c.png")): 403,
        leading_to("http://nas.lan/stored.png"): 403,
        leading_to("file:///b.png"): 403,
        leading_to("http://[broken"): 403,
        leading_to("#again"): 502,
    }
    async with proxy(tmp_path, moved, "http://nas.lan/stored.png") as (_, status_of, asked):
        assert {url: await status_of(url) for url in expected} == expected
    assert [url for url in asked if "other.example" in url or "nas.lan" in url] == []


async def test_a_slow_host_is_a_504_also_when_each_hop_is_in_time(tmp_path, autojump_clock):
    async with proxy(tmp_path) as (_, status_of, _):
        assert await status_of(f"{COVER}?wait=100") == 504
        assert await status_of(leading_to(f"{COVER}?wait=10") + "&wait=10") == 504
        assert await status_of(f"{COVER}?wait=10") == 200


async def test_a_cover_that_is_asked_for_by_https_is_fetched_as_it_was_stored(tmp_path, autojump_clock):
    async with proxy(tmp_path, "http://blog.example/a.png", "//blog.example/b.png") as (_, status_of, asked):
        assert [await status_of(f"https://blog.example/{name}.png") for name in "abc"] == [200, 200, 403]
    assert asked == ["http://blog.example/a.png", "https://blog.example/b.png"]


@pytest.mark.parametrize(
    ("query", "status", "fetches"), [("", 200, 1), ("&size=600000", 200, 2), ("&status=404", 502, 2)]
)
async def test_requests_at_once_share_a_fetch_and_only_a_small_success_is_kept(
    tmp_path, autojump_clock, query, status, fetches
):
    async with proxy(tmp_path) as (_, status_of, asked):

        async def ask():
            assert await status_of(f"{COVER}?wait=1{query}") == status

        async with trio.open_nursery() as nursery:
            for _ in range(10):
                nursery.start_soon(ask)
        assert len(asked) == 1
        await ask()
        assert len(asked) == fetches


async def test_another_caller_takes_over_from_one_who_goes_away(autojump_clock):
    cache, picture = image_cache.ImageCache(), image_cache.Image("image/png", b"picture")

    async def download():
        await trio.sleep(5)
        return picture

    async def give_up():
        with trio.move_on_after(2):
            await cache.get(COVER, 0, download)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(give_up)
        await trio.sleep(1)
        assert (await cache.get(COVER, 0, download), trio.current_time()) == (picture, 7)


@pytest.mark.parametrize("size", [7, image_cache.LARGEST_KEPT])
async def test_the_least_recently_used_cover_makes_room_and_none_is_kept_for_long(
    tmp_path, autojump_clock, size
):
    room = min(image_cache.MOST_IMAGES, image_cache.MOST_BYTES // size)
    async with proxy(tmp_path) as (_, status_of, asked):

        async def fetched(*numbers):
            asked.clear()
            for number in numbers:
                await status_of(f"https://i0.hdslb.com/{number}?size={size}")
            return [int(url.rpartition("/")[2]) for url in asked]

        await fetched(*range(room))
        assert await fetched(0, room, 0, 2, 1) == [room, 1]
        await trio.sleep(image_cache.KEPT_FOR_S)
        assert await fetched(0) == [0]


async def test_forgetting_leaves_no_cover_to_be_served(tmp_path, autojump_clock):
    stored = "https://blog.example/a.png"
    async with proxy(tmp_path, stored) as (app, status_of, asked):
        assert [await status_of(url) for url in (stored, COVER)] == [200, 200]
        await app(table.FORGET, matching=VIDEOS[0]["title"])
        assert [await status_of(url) for url in (stored, COVER)] == [403, 200]
    assert asked == [stored, COVER, COVER]
