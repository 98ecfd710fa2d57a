from playwright.sync_api import expect

from tests.browser.test_every_page import LOOKS, MARKUP, faults_of
from tests.running import daemon, run_json
from tests.standins.articles import PARAGRAPHS, TITLE, article, library_site
from tests.standins.network import on_socket


def test_adding_reading_pasting_and_removing(tmp_path, open_page):
    site = library_site()
    extras = '<h2>步骤</h2><p>见<a href="/b">下一篇</a>。<img src="/cup.png" alt="一杯"></p><pre>brew(\n  92)</pre>'
    site.pages["/hostile"] = article(MARKUP, MARKUP, markup=extras)
    with on_socket(site) as address, daemon(tmp_path) as running:
        page = open_page(f"{running.url}/archive")
        expect(page.get_by_text("Nothing is archived yet")).to_be_visible()
        assert faults_of(page, f"{running.url}/archive", "archive-empty") == {}
        for path, shown in (("/hostile", MARKUP), ("/captcha", "only a person"), ("/no", "not found")):
            page.get_by_placeholder("Paste a link").fill(address + path)
            page.keyboard.press("Enter")
            expect(page.locator(".task").first).to_contain_text(shown)
        assert run_json(tmp_path, "archive", f"{address}/a")["title"] == TITLE
        for locale, width, scheme in LOOKS[::3]:
            other = open_page("about:blank", locale, width, color_scheme=scheme)
            for name, query in (("list", ""), ("reader", "?#1")):
                assert faults_of(other, f"{running.url}/archive{query}", f"archive-{name}-{width}") == {}

        page.get_by_role("link", name=MARKUP).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
        expect(page.locator("#body")).to_contain_text(MARKUP)
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the HTML").click()
        assert download.value.path().read_bytes() == site.pages["/hostile"].body.encode()
        raw = running.http.get(f"{running.url}/archive/1/page.html")
        assert raw.headers["content-type"] == "application/octet-stream"
        assert running.http.get(f"{running.url}/archive/1/..%5Cconfig.toml").status_code == 404
        assert "/cup.png" not in [asked.path for asked in site.requests]

        page.get_by_role("link", name="All archives").click()
        page.get_by_role("button", name="Need text").click()
        expect(page.locator(".task")).to_have_count(1)
        page.get_by_role("button", name="Paste text").click()
        page.get_by_label("Text", exact=True).fill(f"抄来的标题\n{PARAGRAPHS[0]}")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_text("None match")).to_be_visible()
        page.get_by_role("button", name="All 4").click()
        site.pages["/no"] = article("找到了")
        page.get_by_role("button", name="Retry").click()
        expect(page.get_by_role("link", name="找到了")).to_be_visible()
        page.get_by_role("searchbox").fill("抄来")
        expect(page.locator(".task .name")).to_have_text(["抄来的标题"])
        page.locator(".task").get_by_role("button", name="Remove").click()
        page.get_by_role("dialog").get_by_role("button", name="Remove").click()
        expect(page.get_by_role("button", name="All 3")).to_be_visible()
        with page.expect_response("**/api/config"):
            page.get_by_role("switch").check()
        assert running.http.get("/archive").json()["use_chromium"]
