import json
from contextlib import asynccontextmanager

import httpx
import pytest
import trio

from gateway.daemon import create_app
from gateway.operations import table
from tests.in_process import event, product
from tests.running import write_bookmarks
from tests.samples import videos

VIDEOS = videos(5)


@asynccontextmanager
async def api(folder, hosts=None):
    async with product(folder, hosts) as app:
        transport = httpx.ASGITransport(create_app(app.tree, "the token", trio.Event()))
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1:8420/api") as http:
            yield app, http


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://www.bilibili.com"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": "null"},
        {"Origin": "chrome-extension://unpaired"},
        {"Host": "elsewhere.example:8420"},
        {"Host": "127.0.0.1.elsewhere.example", "Origin": "http://127.0.0.1.elsewhere.example"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
async def test_no_route_answers_a_foreign_page(tmp_path, autojump_clock, headers):
    routes = [(op.method, op.path) for op in table.OPERATIONS.values()]
    async with api(tmp_path) as (_, http):
        for method, path in [*routes, ("GET", "/image-proxy"), ("POST", "/import/upload")]:
            assert (await http.request(method, path, headers=headers)).status_code == 403
        own = {"Host": "localhost:8420", "Origin": "http://localhost:8420"}
        assert (await http.get("/ping", headers=own)).status_code == 200


async def test_routes_that_touch_local_files_need_the_homes_token(tmp_path, autojump_clock):
    request = {"path": str(write_bookmarks(tmp_path / "b.html", VIDEOS))}
    async with api(tmp_path) as (_, http):
        for path in ("/import", "/export", "/subscriptions/file"):
            assert (await http.post(path, json=request)).json()["error"] == "local_only"
        allowed = await http.post("/import", json=request, headers={"Authorization": "Bearer the token"})
        assert allowed.json()["imported"] == 20


async def test_a_bad_event_is_rejected_alone_and_a_repeat_adds_nothing(tmp_path, autojump_clock):
    good = event("view", VIDEOS[0])
    sent = [
        {**good, "title": "half an emoji \ud83d" + "x" * 2_000_000, "metadata": {"note": "\ud83d"}},
        {**good, "event_id": "b", "type": "sneeze"},
        {"type": "view"},
        "not an object",
        {**good, "event_id": "c", "timestamp": "yesterday"},
        {**good, "event_id": "d", "metadata": {"level": float("nan")}},
        {**good, "event_id": "e", "type": "dislike", "url": "", "metadata": {"bvid": VIDEOS[0]["id"]}},
    ]
    async with api(tmp_path) as (app, http):
        await app.tree.set_up.begin()
        first, again = [
            (await http.post("/events", content=json.dumps({"events": sent}))).json() for _ in range(2)
        ]
        assert (first["accepted"], first["duplicates"], again["accepted"], again["duplicates"]) == (
            2,
            0,
            0,
            2,
        )
        assert [rejection["index"] for rejection in first["rejected"]] == [1, 2, 3, 4, 5]
        assert "timestamp" in first["rejected"][3]["reason"]
        assert [r["event_id"] for r in first["receipts"]] == [r["event_id"] for r in again["receipts"]]
        assert await app.rows("SELECT key, length(title) FROM items") == [
            (f"bilibili:{VIDEOS[0]['id']}", 300)
        ]
        assert await app.rows("SELECT kind, verdict FROM events") == [("view", None), ("feedback", "dislike")]


async def test_a_comment_is_cut_and_cleaned_whatever_the_client_did(tmp_path, autojump_clock):
    sent = event("comment", VIDEOS[0]) | {"metadata": {"comment_text": "好\x00喝\x1b\n" + "长" * 500}}
    async with api(tmp_path) as (app, http):
        await app.tree.set_up.begin()
        await http.post("/events", json={"events": [sent]})
        kept = "好喝 " + "长" * 197
        assert await app.rows("SELECT text, json_extract(details, '$.comment_text') FROM events") == [
            (kept, kept)
        ]


@pytest.mark.parametrize(
    ("path", "body", "status", "named"),
    [
        ("/feedback", '{"feedback_type": "like", "request_id": "a"}', 422, "recommendation_id"),
        (
            "/feedback",
            '{"recommendation_id": 1, "feedback_type": "love", "request_id": "a"}',
            422,
            "feedback_type",
        ),
        (
            "/feedback",
            '{"recommendation_id": 1, "feedback_type": "like", "request_id": ""}',
            422,
            "request_id",
        ),
        ("/feedback", '{"recommendation_id": 1, "feedback_type": "comment", "request_id": "a"}', 422, "note"),
        ("/feedback", '{"recommendation_id": 7, "feedback_type": "like", "request_id": "a"}', 404, "7"),
        ("/recommendation-click", '{"request_id": "a"}', 422, "no item"),
        ("/recommendations/reshuffle", '{"source_platform": "myspace"}', 422, "myspace"),
        ("/recommendations/reshuffle", '{"excluded_bvids": "BV1"}', 422, "expected a list"),
        ("/events", "[]", 422, "object"),
        ("/events", "{", 422, "JSON"),
        ("/events", " " * 9_000_000, 413, "8 MB"),
        ("/import/upload?name=diary.txt", "dear diary", 422, "diary.txt"),
        ("/nowhere", "", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:24],
)
async def test_a_bad_request_names_its_cause(tmp_path, autojump_clock, path, body, status, named):
    async with api(tmp_path) as (_, http):
        response = await http.post(path, content=body, headers={"Accept-Language": "en"})
    assert response.status_code == status
    assert named in json.dumps(response.json()["detail"])


async def test_the_routes_that_existing_clients_call(tmp_path, autojump_clock):
    async with api(tmp_path) as (app, http):
        assert (await http.get("/runtime-status")).json()["initialized"] is False
        upload = write_bookmarks(tmp_path / "b.html", VIDEOS[:4]).read_bytes()
        assert (await http.post("/import/upload", content=upload)).json()["imported"] == 4
        assert list(app.tree.home.uploads.iterdir()) == []
        await app.stock(VIDEOS)
        first = (await http.get("/recommendations")).json()["items"]
        more = (await http.post("/recommendations/append")).json()["items"]
        assert (len(first), len(more)) == (10, 6)
        assert (await http.get("/recommendations")).json()["items"] == first + more
        click = {"request_id": "c", "recommendation_id": None, "bvid": first[0]["bvid"], "watch_seconds": 30}
        assert (await http.post("/recommendation-click", json=click)).json()["bvid"] == first[0]["content_id"]
        status = (await http.get("/runtime-status")).json()
        assert (status["initialized"], status["recommendation_count"], status["pool_available_count"]) == (
            True,
            16,
            0,
        )
        assert (await http.get("/health")).json()["profile_ready"] is True


async def test_the_image_proxy_serves_known_covers_and_nothing_else(tmp_path, autojump_clock):
    asked = []

    async def images(scope, receive, send):
        asked.append(dict(scope["headers"])[b"host"].decode())
        status, headers, body = {
            "/page": (200, [(b"content-type", b"text/html")], b"<p>"),
            "/huge": (200, [(b"content-type", b"image/png")], bytes(11 * 2**20)),
            "/inward": (302, [(b"location", b"http://nas.lan/a.png")], b""),
            "/gone": (404, [], b""),
        }.get(scope["path"], (200, [(b"content-type", b"image/png")], b"picture"))
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    expected = {
        "https://i0.hdslb.com/a.png": 200,
        "https://blog.example/stored.png": 200,
        "https://blog.example/other.png": 403,
        "https://hdslb.com.blog.example/a.png": 403,
        "http://nas.lan/stored.png": 403,
        "https://i0.hdslb.com/inward": 403,
        "https://i0.hdslb.com/page": 400,
        "https://i0.hdslb.com/huge": 413,
        "https://i0.hdslb.com/gone": 502,
        "file:///a.png": 400,
    }
    async with api(tmp_path, dict.fromkeys(["i0.hdslb.com", "blog.example", "nas.lan"], images)) as (
        app,
        http,
    ):
        stored = [url for url in expected if "stored" in url]
        await app.stock([{**video, "cover": url} for video, url in zip(VIDEOS, stored, strict=False)])
        responses = {url: await http.get("/image-proxy", params={"url": url}) for url in expected}
    assert {url: response.status_code for url, response in responses.items()} == expected
    assert responses["https://i0.hdslb.com/a.png"].content == b"picture"
    assert "nas.lan" not in asked
