import httpx
from playwright.sync_api import expect

from tests.running import daemon, exported, run_json, write_bookmarks, write_catalogue
from tests.samples import about, videos
from tests.standins.bilibili import StandInBilibili
from tests.standins.network import on_socket

VIDEOS = videos(60)


def use_stand_in(home, url):
    (home / "config.toml").write_text(f'[sources.bilibili]\nbase_url = "{url}"\n', encoding="utf-8")


def titles(page):
    return page.locator(".card h2").all_inner_texts()


def test_set_up_feed_like_reshuffle_and_restart_against_bilibili(tmp_path, open_page):
    site = StandInBilibili(VIDEOS)
    with on_socket(site) as site.public_url:
        use_stand_in(tmp_path, site.public_url)
        with daemon(tmp_path) as running:
            page = open_page(running.url, "zh-CN")
            expect(page.get_by_role("heading", name="先认识一下你")).to_be_visible()
            page.get_by_role("textbox", name="兴趣").fill("天文，园艺")
            page.get_by_role("button", name="添加").click()
            expect(page.locator(".chosen")).to_have_count(2)
            page.get_by_role("switch", name="哔哩哔哩").check()
            page.get_by_role("button", name="看看推荐").click()

            expect(page.get_by_text("正在为你寻找")).to_be_visible()
            expect(page.locator(".card")).to_have_count(12)
            usual = page.locator(".card:not(:has(.explores:visible)) .why").all_inner_texts()
            assert len(usual) >= 11
            assert all("天文" in why or "园艺" in why for why in usual)
            expect(page.locator(".card img").first).not_to_have_js_property("naturalWidth", 0)
            first = titles(page)
            page.get_by_text("为什么").first.click()
            expect(page.locator(".grounds li").nth(1)).to_contain_text("在哔哩哔哩搜索")

            liked = page.locator(".card", has_text="园艺").first
            liked_title = liked.locator("h2").inner_text()
            liked.get_by_role("button", name="喜欢", exact=True).click()
            expect(liked.get_by_text("会多找这类")).to_be_visible()
            page.get_by_role("button", name="换一批").click()
            expect(page.locator(".card h2").first).not_to_have_text(first[0])
            second = titles(page)
            assert (len(second), set(first) & set(second)) == (12, set())
            assert any(liked_title in why for why in page.locator(".why").all_inner_texts())
            page.get_by_role("button", name="不喜欢").first.click()
            with page.expect_response("**/api/feedback"):
                page.evaluate("dispatchEvent(new Event('pagehide'))")

        with daemon(tmp_path, port=httpx.URL(running.url).port):
            page.reload()
            expect(page.locator(".card h2")).to_have_text(second)
            expect(page.get_by_role("button", name="不喜欢").first).to_have_attribute("aria-pressed", "true")
    kinds = [(event["kind"], event["verdict"]) for event in exported(tmp_path, "event")]
    assert kinds[2:] == [("feedback", "like"), ("reshuffle", None), ("feedback", "dislike")]


def test_a_history_file_a_qr_login_and_the_language_switch_on_a_phone(tmp_path, open_page):
    site = StandInBilibili(VIDEOS)
    with on_socket(site) as url:
        use_stand_in(tmp_path, url)
        with daemon(tmp_path) as running:
            page = open_page(f"{running.url}/web", width=360, height=740)
            page.get_by_role("link", name="Start set-up").click()
            page.wait_for_url("**/setup")
            page.get_by_role("button", name="Show my recommendations").click()
            expect(page.get_by_role("alert")).to_have_text("Turn on at least one source first.")

            (tmp_path / "diary.txt").write_text("dear diary", encoding="utf-8")
            bookmarks = write_bookmarks(tmp_path / "b.html", about("篮球", VIDEOS)[:9])
            page.set_input_files("#file", [tmp_path / "diary.txt", bookmarks])
            expect(page.locator("#imports li")).to_contain_text(["diary.txt", "b.html: 9 imported"])
            expect(page.locator("#gathered")).to_be_visible()

            page.get_by_text("Bilibili", exact=True).click()
            page.get_by_role("button", name="Log in").click()
            expect(page.get_by_alt_text("Login QR code")).to_be_visible()
            site.scan()
            expect(page.get_by_text("Now confirm on your phone")).to_be_visible()
            site.confirm()
            expect(page.get_by_text("Logged in as")).to_be_visible()
            expect(page.get_by_role("switch", name="Bilibili")).to_be_checked()
            assert page.evaluate("document.documentElement.scrollWidth") == 360

            page.get_by_role("button", name="中文").click()
            expect(page.get_by_role("heading", name="兴趣与来源")).to_be_visible()


def test_markup_stays_text_and_the_page_says_when_it_is_dry_or_cut_off(tmp_path, open_page):
    title = '<img src=x onerror="document.title=1"> {subject} & co'
    run_json(
        tmp_path, "sources", "add", write_catalogue(tmp_path / "c.jsonl", [{**VIDEOS[0], "title": title}])
    )
    with daemon(tmp_path) as running:
        page = open_page(f"{running.url}/web")
        expect(page.locator(".text-only h2")).to_have_text(title)
        page.get_by_role("button", name="Reshuffle").click()
        expect(page.get_by_role("alert")).to_contain_text("No more for now")
    like = page.get_by_role("button", name="Like")
    like.click()
    page.get_by_role("button", name="Reshuffle").click()
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    expect(like).to_have_attribute("aria-pressed", "false")


def test_the_demo_shows_whole_labelled_cards_on_the_first_screen_and_leaves_the_home_alone(
    tmp_path, open_page
):
    with daemon(tmp_path, "demo") as running:
        for width, height in ((1366, 660), (375, 667)):
            page = open_page(running.url, width=width, height=height)
            expect(page.locator(".card")).to_have_count(12)
            expect(page.get_by_text("invented samples")).to_be_visible()
            expect(page.locator(".card").first).to_be_in_viewport(ratio=1)
            assert page.evaluate("document.documentElement.scrollWidth") == width
    assert list(tmp_path.iterdir()) == []


def test_rules_from_a_card_the_page_and_the_command_line(tmp_path, open_page):
    run_json(tmp_path, "sources", "add", write_catalogue(tmp_path / "c.jsonl", VIDEOS))
    run_json(tmp_path, "rules", "add", "--block-word", "黑洞")
    with daemon(tmp_path) as running:
        page = open_page(f"{running.url}/web")
        page.get_by_role("button", name="Not for me").first.click()
        page.get_by_role("button", name="Block 作者").click()
        expect(page.get_by_role("alert")).to_contain_text("is blocked")
        page.get_by_role("link", name="Settings").click()
        page.get_by_role("link", name="Rules").click()
        page.wait_for_url("**/rules")
        page.get_by_label("Hide").select_option("topic")
        page.get_by_label("Which").fill("篮球")
        page.get_by_role("button", name="Add rule").click()
        expect(page.locator(".rule strong")).to_contain_text(["“篮球”", "Nothing by 作者", "“黑洞”"])
        page.locator(".rule summary").last.click()
        expect(page.locator(".rule").last.get_by_role("link").first).to_contain_text("黑洞")
        page.get_by_role("button", name="Remove").first.click()
        expect(page.locator(".rule")).to_have_count(2)
    assert [rule["kind"] for rule in exported(tmp_path, "rule")] == ["word", "creator"]


def test_the_adventure_control_changes_the_next_batch_and_is_kept(tmp_path, open_page):
    run_json(tmp_path, "init", "--interest", "天文")
    run_json(tmp_path, "sources", "add", write_catalogue(tmp_path / "c.jsonl", VIDEOS))
    with daemon(tmp_path) as running:
        page = open_page(f"{running.url}/web")
        expect(page.locator(".explores:visible")).to_have_count(1)
        page.get_by_role("slider").press("End")
        expect(page.get_by_role("alert")).to_contain_text("5 in ten will explore")
        page.get_by_role("button", name="Reshuffle").click()
        expect(page.locator(".explores:visible")).to_have_count(6)
    assert run_json(tmp_path, "adventure") == {"level": 5}
