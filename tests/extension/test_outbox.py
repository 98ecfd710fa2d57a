"""No event is lost or doubled between the page and the daemon, whichever of them goes away."""

import gzip

import pytest

from tests.extension.site_writes import WRITES
from tests.extension.watching import form, watched_user

LIKE = WRITES["bilibili"][0]
# As in a busy browser, no Blob is read before the page is gone.
STALL_BLOBS = """() => {
    const never = () => new Promise(() => {});
    Response.prototype.blob = Request.prototype.blob = never;
    for (const read of ["arrayBuffer", "bytes", "text"]) Blob.prototype[read] = never;
}"""


@pytest.fixture(scope="module")
def paired(tmp_path_factory, built):
    with watched_user(tmp_path_factory.mktemp("outbox"), built) as user:
        user.browser.pair()
        user.browser.until(lambda: len(user.scripts()) > 2 * len(user.sites))
        yield user


@pytest.fixture
def user(paired):
    paired.start_afresh()
    return paired


def ready(user):
    return [event for event in user.outbox() if not event.get("held")]


def wait_until_ready(user, *types):
    user.browser.until(lambda: {event["type"] for event in ready(user)} >= {*types})


def test_a_like_arrives_though_the_page_is_left_as_soon_as_it_is_answered(user):
    page = user.open("bilibili")
    user.site.answer_with(LIKE.reply)
    page.evaluate(STALL_BLOBS)
    page.evaluate(
        "(request) => { window.ready = () => byXhr(request).then(() => location.assign('about:blank')); }",
        {"url": LIKE.url, "method": "POST", "body": LIKE.body},
    )
    page.click("#press")
    page.wait_for_url("about:blank")
    assert len(user.wait_for("like")) == 1


def test_a_packed_request_is_read_without_waiting_for_a_blob(user):
    page = user.open("bilibili")
    user.site.answer_with(LIKE.reply)
    page.evaluate(STALL_BLOBS)
    page.evaluate(
        """([url, bytes]) => {
            window.ready = () => fetch(new Request(url, { method: "POST", body: new Uint8Array(bytes) }));
        }""",
        [LIKE.url, list(gzip.compress(LIKE.body.encode()))],
    )
    page.click("#press")
    assert len(user.wait_for("like")) == 1


def test_events_made_while_the_daemon_was_down_arrive_once_though_the_worker_was_killed(user):
    page = user.open("bilibili")
    with user.browser.daemon_stopped():
        user.send(LIKE.url, LIKE.body, LIKE.reply)
        wait_until_ready(user, "like")
        user.browser.kill_worker()
        user.send(LIKE.url, form(aid=170001, like=2), LIKE.reply)
        page.goto("about:blank")
        wait_until_ready(user, "like", "feedback", "view")
        waiting = ready(user)
    user.browser.until(lambda: not user.outbox())
    # As if the acknowledgement had been lost.
    user.change_outbox("(box, events) => events.forEach((event) => box.put(event))", waiting)
    user.open("bilibili", user.site.home)
    user.browser.until(lambda: not user.outbox())
    told = user.told("view", "like", "feedback")
    assert sorted(event["kind"] for event in told) == ["feedback", "like", "view"]


def test_a_late_report_of_a_view_does_not_take_the_place_of_its_last(user):
    user.open("reddit", "https://www.reddit.com/")
    with user.browser.daemon_stopped():
        user.in_kernel(
            """async () => {
                const view = { type: "view", event_id: crypto.randomUUID(), timestamp: Date.now() };
                for (const [dwell_seconds, isOpen] of [[5, true], [12, false], [10, true]]) {
                    const event = { ...view, metadata: { content_id: "late", dwell_seconds } };
                    await chrome.runtime.sendMessage({ kind: "captured", event, isOpen });
                }
            }"""
        )
        assert [event["metadata"]["dwell_seconds"] for event in ready(user) if event["type"] == "view"] == [
            12
        ]


def test_a_full_outbox_drops_its_oldest_movements_first(user):
    # They are held, so that the daemon does not take them meanwhile.
    user.change_outbox(
        """(box) => { for (let n = 0; n < 5000; n++) {
            const held = { tabId: -1, until: Date.now() + 1e7 };
            box.put({ event_id: `old-${n}`, timestamp: n, held, ...(n < 4990 ? { rank: 1 } : { rank: 0 }) });
        } }"""
    )
    try:
        user.open("reddit", "https://www.reddit.com/")
        kept = {event["event_id"] for event in user.outbox()}
        assert {f"old-{n}" for n in range(5000)} - kept == {"old-4990"}
    finally:
        user.change_outbox("(box) => box.clear()")
