"""The video page and commands, and an offer in the chat, against a real daemon."""

import pytest
from playwright.sync_api import expect

from tests.actors.library.reading import URL, VIDEO, VIDEOS, stocked
from tests.browser.test_every_page import LOOKS, MARKUP, faults_of
from tests.running import daemon, run, run_json, write_catalogue
from tests.standins.bilibili_videos import DeepBilibili, colour_of, sheet
from tests.standins.critic import MODEL_SETTINGS
from tests.standins.friend import Friend, calls, in_turn, part_of
from tests.standins.network import on_socket


class Reviewer(Friend):
    async def _answer(self, call):
        if part_of(call) or "worth their time" not in call.system:
            return await super()._answer(call)
        return (
            '{"summary":"比较了三种水温。","points":[{"at":60,"text":"研磨的影响"},{"at":300,"text":"开始品尝"}],'
            '"advice":"skim","reason":"你只需要后半段。"}'
        )


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    home = tmp_path_factory.mktemp("video")
    site = stocked(DeepBilibili([VIDEOS[0] | {"title": VIDEOS[0]["title"] + MARKUP}]))
    site.comments[VIDEO][2] = MARKUP
    model = Reviewer(in_turn(calls(("comment", {"video": VIDEO, "text": "讲得真清楚"})), "写好了，你看看。"))
    with on_socket(site) as site_url, on_socket(model) as model_url:
        site.public_url = site_url
        settings = f'embedding.provider = "off"\nsources.bilibili.base_url = "{site_url}"\n'
        (home / "config.toml").write_text(settings + MODEL_SETTINGS.format(url=model_url), encoding="utf-8")
        with daemon(home) as running:
            running.http.post(
                "/accounts/cookie", json={"name": "bilibili", "cookie": site.cookie}
            ).raise_for_status()
            yield running, site, home


def permit(running, action):
    permission = {"outlet": "bilibili", "action": action, "allowed": True}
    running.http.post(
        "/writes/permissions", json=permission, headers={"Origin": running.url}
    ).raise_for_status()


def opened(open_page, *look, **options):
    page = open_page("about:blank", *look, **options)
    # The proxy would fetch these from the platform's own image host.
    page.route("**/image-proxy?*", lambda route: route.fulfill(body=sheet(0), content_type="image/png"))
    return page


def test_a_pasted_link_is_read_and_a_comment_survives_a_lost_answer(served, open_page):
    running, site, _ = served
    page = opened(open_page)
    page.goto(f"{running.url}/video?video=nothing")
    expect(page.locator("#problem")).to_contain_text("names no video")
    page.get_by_label("The video").fill(f"【标题】 {URL}?spm_id_from=1，不错")
    page.keyboard.press("Enter")
    expect(page.locator(".judgement h3")).to_have_text("Worth a skim")
    expect(page.locator(".moments a").last).to_have_attribute("href", f"{URL}?p=1&t=300")
    pixel = "[...document.querySelector('canvas')?.getContext('2d').getImageData(80, 45, 1, 1).data ?? []]"
    page.wait_for_function(f"() => {pixel}[3]")
    assert tuple(page.evaluate(pixel)[:3]) == colour_of(2)

    page.locator(".subtitles summary").click()
    page.get_by_role("button", name="Read on").click()
    expect(page.locator(".subtitles li")).to_have_count(200)
    page.get_by_label("Subtitle track").select_option("en-US")
    expect(page.locator(".subtitles li span")).to_have_text(["Hello"])

    page.locator(".comments > summary").click()
    page.get_by_label("Your comment").fill("学到了")
    post, told = page.get_by_role("button", name="Post comment"), page.locator(".comments > form .outcome")
    post.click()
    expect(told).to_contain_text("is not allowed")
    permit(running, "comment")
    page.route("**/writes/comment", lambda route: route.fetch() and route.abort(), times=1)
    post.click()
    expect(told).to_contain_text("not answering")
    post.click()
    expect(told).to_contain_text("The platform has confirmed it.")
    assert [one["message"] for one in site.posted].count("学到了") == 1

    permit(running, "reply")
    page.locator(".comments").get_by_text("Replies (25)").click()
    reply = page.locator(".comments .thread li").nth(3)
    reply.get_by_role("button", name="Reply", exact=True).click()
    page.keyboard.type("同意")
    reply.get_by_role("button", name="Post reply").click()
    expect(reply).to_contain_text("confirmed")
    assert (site.posted[-1]["root"], site.posted[-1]["parent"]) == ("101", "10103")

    permit(running, "share")
    page.locator(".share summary").click()
    page.get_by_label("Their UID").fill("77")
    page.get_by_role("button", name="Send message").click()
    expect(page.locator(".share")).to_contain_text("confirmed")
    assert URL in site.messages[0]["content"]


@pytest.mark.parametrize(("locale", "width", "scheme"), [LOOKS[0], LOOKS[3]])
def test_the_page_is_sound(served, open_page, locale, width, scheme):
    page, url = opened(open_page, locale, width, color_scheme=scheme), f"{served[0].url}/video"
    assert faults_of(page, url, f"video-empty-{locale}-{width}") == {}
    assert faults_of(page, f"{url}?video={VIDEO}", f"video-filled-{locale}-{width}") == {}
    expect(page.locator(".review h2")).to_contain_text(MARKUP)


def test_the_chat_shows_the_words_and_then_the_receipt(served, open_page):
    running, site, _ = served
    permit(running, "comment")
    running.http.post("/chat", json={"message": "帮我夸夸它"}).raise_for_status()
    page = opened(open_page, "en-US", 360)
    assert faults_of(page, f"{running.url}/chat", "chat-offer") == {}
    offer = page.locator(".sending")
    expect(offer).to_contain_text("“讲得真清楚”")
    offer.get_by_role("button", name="Send").click()
    expect(offer).to_contain_text("confirmed it (rpid")
    expect(offer.get_by_role("button")).to_have_count(0)
    assert [one["message"] for one in site.posted].count("讲得真清楚") == 1


def test_a_card_leads_to_the_page(served, open_page):
    running, _, home = served
    run_json(home, "sources", "add", write_catalogue(home / "c.jsonl", VIDEOS[:1]))
    run_json(home, "recommend", "--refresh")
    page = opened(open_page)
    assert faults_of(page, f"{running.url}/web", "feed-link") == {}
    page.get_by_role("link", name="Worth my time?").click()
    expect(page.locator(".review h2")).to_contain_text(VIDEOS[0]["title"])


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (f"worth {VIDEO} --by-rule", "Made by rule"),
        (f"show {VIDEO} --part 2", f"{URL}?p=2&t=300"),
        (f"subtitles {VIDEO} --from 30 --limit 5", "Add --start 16 to go on."),
        (f"comments {VIDEO}", "Add --cursor "),
        (f"replies {VIDEO} 101 --cursor 2", "回复24"),
        (f"frames {VIDEO} --count 1", "1.png  160x90+480+0"),
        ("home", "less 2 adverts"),
    ],
)
def test_each_command_prints_what_it_read(served, command, said):
    finished = run(served[2], "video", *command.split())
    assert said in finished.stdout, finished.stderr
