"""Every page, filled and empty, at both widths and in both languages and schemes. `SCREENSHOTS=DIR` keeps pictures."""

import os
import re
from pathlib import Path

import pytest

from tests.browser.audit import serious_findings
from tests.running import daemon, run_json, write_bookmarks, write_catalogue
from tests.samples import videos
from tests.visiting import PASSWORD

TEMPLATES = Path(__file__).parents[2] / "gateway" / "web" / "templates"
PAGES = (
    "web m today history saved chat profile settings setup model usage rules phone extension discovery admin"
    " archive reports video memory receipts agents skills lessons channels"
)
MARKUP = '<img src=x onerror="alert(1)"><script>alert(1)</script>{{ 7*7 }}'
LOOKS = [("zh-CN", 1280, "light"), ("en-US", 1280, "dark"), ("zh-CN", 360, "dark"), ("en-US", 360, "light")]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    home = tmp_path_factory.mktemp("filled")
    some = [
        one | {"title": f"{one['title']} {MARKUP}", "author": one["author"] + MARKUP, "text": MARKUP}
        for one in videos(40)
    ]
    with daemon(home) as running:
        run_json(home, "import", write_bookmarks(home / "b.html", some[:40]))
        run_json(home, "sources", "add", write_catalogue(home / "c.jsonl", some))
        http, cards = running.http, run_json(home, "recommend", "--refresh")["items"]
        for path, body in (
            ("/feedback", {"recommendation_id": cards[0]["id"], "feedback_type": "like", "request_id": "a"}),
            (
                "/feedback",
                {"recommendation_id": cards[1]["id"], "feedback_type": "dismiss", "request_id": "b"},
            ),
            ("/recommendation-click", {"recommendation_id": cards[2]["id"], "request_id": "c"}),
            ("/saved/favorite", cards[3] | {"note": MARKUP}),
            ("/rules", {"kind": "word", "value": "<b>x</b>"}),
            ("/chat", {"message": f"你好 {MARKUP}"}),
            ("/picks", {}),
            ("/collections", {}),
            ("/auth/admin", {"enabled": True, "password": PASSWORD}),
        ):
            http.post(path, json=body).raise_for_status()
        yield running.url


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    with daemon(tmp_path_factory.mktemp("empty")) as running:
        yield running.url


def faults_of(page, url, picture):
    errors = []
    page.on("console", listener := lambda said: said.type == "error" and errors.append(said.text))
    page.goto(url, wait_until="networkidle")
    page.remove_listener("console", listener)
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{picture}.png", full_page=True)
    text = page.locator("body").inner_text()
    faults = {
        "console": errors,
        "axe": serious_findings(page),
        "wider than the screen": page.evaluate("document.documentElement.scrollWidth > innerWidth"),
        "markup": page.locator("img[src=x], main script").count(),
        "links": page.evaluate("[...document.links].map(a => a.href).filter(to => !/^https?:/.test(to))"),
        "unfilled": re.findall(r"\{[a-z_]+\}|undefined|NaN|\[object", text),
    }
    return {kind: found for kind, found in faults.items() if found}


@pytest.mark.parametrize(
    ("state", "locale", "width", "scheme"),
    [*(("filled", *look) for look in LOOKS), ("empty", *LOOKS[0]), ("empty", *LOOKS[3])],
)
def test_every_page_is_sound(request, open_page, state, locale, width, scheme):
    url = request.getfixturevalue(state)
    page = open_page("about:blank", locale, width, color_scheme=scheme)
    visits = {name: f"{url}/{name}" for name in (*PAGES.split(), "mend", "offline")}
    if state == "filled":
        visits["login"] = url.replace("127.0.0.1", "computer.test")
    found = {
        name: faults_of(page, to, f"{name}-{state}-{locale}-{width}-{scheme}") for name, to in visits.items()
    }
    assert {name: faults for name, faults in found.items() if faults} == {}


def test_an_unknown_address_leads_back(empty, open_page):
    page = open_page(f"{empty}/nowhere")
    assert serious_findings(page) == []
    page.get_by_role("link", name="Back to your feed").click()
    page.wait_for_url("**/setup")


def test_no_page_is_left_out():
    shells = {
        path.stem for path in TEMPLATES.glob("*.html") if "block title" in path.read_text(encoding="utf-8")
    }
    assert shells - {"base", "feed", "mend", "offline", "login", "missing"} <= set(PAGES.split())


def test_the_feed_is_under_100_kb_without_covers(filled, open_page):
    page, sizes = open_page("about:blank", "zh-CN"), []
    page.on("requestfinished", sizes.append)
    page.goto(f"{filled}/web", wait_until="networkidle")
    assert page.locator(".card").count() >= 10
    weight = sum(one.sizes()["responseBodySize"] for one in sizes if "image-proxy" not in one.url)
    print(f"{weight} bytes in {len(sizes)} requests")
    assert 20_000 < weight < 100_000
