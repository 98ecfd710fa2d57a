from datetime import timedelta
from time import time

from playwright.sync_api import expect

from actors.library.reports.periods import Period, local_s
from storage.local_time import local_time
from tests.browser.test_every_page import LOOKS, MARKUP, faults_of
from tests.running import daemon, run, run_json


def act(kind, number, title, at_s):
    url = f"https://example.org/{number}"
    return {
        "type": kind,
        "event_id": f"{kind}{number}",
        "timestamp": int(at_s * 1000),
        "url": url,
        "title": title,
    }


def test_reports_are_read_browsed_and_downloaded(tmp_path, open_page):
    today = local_time(time()).date()
    yesterday = Period(today).moved(-1)
    noon_s, earlier_s = yesterday.since_s + 43_200, local_s(today - timedelta(days=20))
    acts = [
        *(
            act("view", n, f"{'家常菜 红烧肉' if n % 4 else '篮球 季后赛'} {n}", earlier_s + n * 60)
            for n in range(20)
        ),
        *(
            act("view", n, f"{'天文 黑洞' if n % 4 else '篮球 三分'} {n}", noon_s + n * 60)
            for n in range(20, 32)
        ),
        act("like", 40, f"土星环是怎么形成的 {MARKUP}", noon_s),
        act("favorite", 41, "A field guide to the winter sky", noon_s),
    ]
    with daemon(tmp_path) as running:
        page = open_page("about:blank")
        assert faults_of(page, f"{running.url}/reports", "reports-empty") == {}
        expect(page.locator("#summary")).to_contain_text("Nothing is on record")
        expect(page.get_by_role("button", name="Later")).to_be_disabled()

        run_json(tmp_path, "init", "--interest", "天文")
        assert running.http.post("/events", json={"events": acts}).json()["accepted"] == len(acts)
        page.get_by_role("button", name="Earlier").click()
        expect(page.get_by_role("link", name="土星环")).to_have_text(f"土星环是怎么形成的 {MARKUP}")
        expect(page.locator(".movement[data-trend=rising]")).to_contain_text("up from 0%")
        with page.expect_download() as downloading:
            page.get_by_role("button", name="Download").click()
        name = downloading.value.suggested_filename
        assert downloading.value.path().read_bytes() == (tmp_path / "reports" / name).read_bytes()

        page.get_by_role("button", name="Week", exact=True).click()
        page.wait_for_url(f"**#{Period.week_of(yesterday.first).key}")
        page.get_by_label("Choose a date").fill("2021-01-03")
        expect(page.locator("#label")).to_contain_text("Week 53 of 2020")

        printed = run(tmp_path, "report", str(today - timedelta(days=20)))
        assert "You opened 20" in printed.stdout
        assert str(tmp_path) not in printed.stdout + printed.stderr
        expect(page.locator("#written a")).to_have_count(len(run_json(tmp_path, "report", "--list")["items"]))

        for locale, width, scheme in LOOKS[1:3]:
            page = open_page("about:blank", locale, width, color_scheme=scheme)
            assert (
                faults_of(page, f"{running.url}/reports#{yesterday.key}", f"reports-{locale}-{width}") == {}
            )
