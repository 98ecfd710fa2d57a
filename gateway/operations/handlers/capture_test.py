"""Has the extension act on a page, then looks in the journal for the events that this should have caused."""

from collections.abc import Sequence
from sqlite3 import Connection

import trio

from actors.contracts.browsing import Action, BrowserTask, CaptureTest, Ending
from actors.contracts.platforms import split_web_url, under
from actors.contracts.source import Source
from actors.sources.link import Link
from actors.sources.standing import cooling_down
from actors.sources.visits import challenged, logged_out
from actors.tree import Tree
from gateway.operations import browser_shapes as shapes
from gateway.operations.handlers.sources import named_supply
from storage import events
from storage.records import clean_text
from storage.wording import Cause, Refusal, Text
from supervision.latest import wait_for_change

# Another task may have the tab.
TURN_WITHIN_S = 110.0
ARRIVES_WITHIN_S = 15.0

_NOT_CAPTURED = Text("扩展不记录{site}上的任何操作。", "The extension captures nothing on {site}.")
_NOT_ITS_PAGE = Text("这不是{site}上的 https 链接。", "That is not an https link on {site}.")
_NOT_ALLOWED = Text(
    "测试不会做“{action}”。可以选：{allowed}。", "A test will not do “{action}”. Choose from: {allowed}."
)
_WHY_NOT = {
    "no_extension": Text(
        "没有扩展连着。请让 OpenBiliClaw 保持运行，并打开装了扩展的浏览器。",
        "No extension is connected. Keep OpenBiliClaw running, and open the browser that has it.",
    ),
    "not_initialized": Text(
        "请先完成初始设置，之前不会记录。", "Finish setting up first. Nothing is kept until then."
    ),
    "learning_paused": Text("学习已暂停，所以不会记录。", "Learning is paused, so nothing is captured."),
    "paused": Text(
        "扩展已暂停，或者还没有开启任何网站。", "The extension is paused, or has no site turned on."
    ),
    "site_off": Text("请先在扩展里开启{site}。", "Turn on {site} in the extension first."),
    "not_taken": Text(
        "扩展没有开始测试。请确认浏览器有窗口开着，再试一次。",
        "The extension did not start the test. See that the browser has a window open, and try again.",
    ),
    "left_site": Text(
        "{site}把页面转到了别的网站，请自己打开看一下。",
        "{site} sent the page to another site. Open it yourself.",
    ),
    "interrupted": Text(
        "测试没有做完：页面打不开，或者标签页被关掉了。",
        "The test did not finish: the page would not open, or its tab was closed.",
    ),
}
_NAMES = {
    Action.SNAPSHOT: Text("打开页面", "Opening the page"),
    Action.SCROLL: Text("滚动", "Scrolling"),
    Action.CLICK: Text("点击内容", "Clicking an item"),
    Action.VIEW: Text("浏览内容", "Viewing an item"),
}
_ARRIVED = Text("{action}：已收到。", "{action}: arrived.")
_MISSING = Text("{action}：没有收到。", "{action}: did not arrive.")
_SKIPPED = Text("{action}：已跳过，这个页面上做不了。", "{action}: skipped, as this page gave no chance.")
_WORKS = Text("{site}上的记录正常。", "Capture works on {site}.")
_FAILS = Text(
    "没能确认{site}上的记录正常。测试时请让它的标签页留在最前面；私信、登录等页面不会被记录。",
    "Capture on {site} could not be confirmed. Leave the test's tab in front, and note that "
    "private pages are never captured.",
)


async def run(tree: Tree, request: shapes.CaptureTestRequest) -> shapes.CaptureTestReport:
    link = named_supply(tree, request.platform).link
    source = link.source
    url, test = _page(source, request.url), CaptureTest(tree.around.world.new_id(), _actions(request.actions))
    _check_ready(tree, link)
    since = tree.journal.position.value
    visit = await tree.browser.visit_once(source.name, BrowserTask("test", url, test=test), TURN_WITHIN_S)
    if visit is None or visit.ending is not Ending.DONE:
        _check_ready(tree, link)
        raise _stopped(source, visit.ending if visit else None)
    arrived = await _arrivals(tree, test.id, since, visit.performed)
    tested = [_judged(action, action in visit.performed, arrived.get(action)) for action in test.actions]
    outcomes = {one.outcome for one in tested}
    ok = "arrived" in outcomes and "missing" not in outcomes
    return shapes.CaptureTestReport(ok, (_WORKS if ok else _FAILS).fill(site=source.label), tested)


def _page(source: Source, url: str) -> str:
    if not source.captured_from:
        raise Refusal(_NOT_CAPTURED.fill(site=source.label))
    page = split_web_url(url.strip() or source.captured_from)
    if not page or page.scheme != "https" or not under(page.hostname, source.hosts):
        raise Refusal(_NOT_ITS_PAGE.fill(site=source.label))
    return page.geturl()


def _actions(names: Sequence[str]) -> tuple[Action, ...]:
    for name in names:
        if name not in list(Action):
            raise Refusal(_NOT_ALLOWED.fill(action=clean_text(name, 60), allowed=", ".join(Action)))
    return tuple(action for action in Action if action in names or not names)


def _check_ready(tree: Tree, link: Link) -> None:
    source, offered, connected = link.source, tree.browser.last_offer, tree.around.presence.extensions.value
    if not connected:
        raise _refusal("no_extension", source)
    if not tree.is_set_up:
        raise _refusal("not_initialized", source)
    if not tree.around.settings.value.learning:
        raise _refusal("learning_paused", source)
    # Of several browsers, the last to speak may not be the one that has the site on.
    if not (source.name in offered if connected == 1 else link.has_browser):
        raise _refusal("site_off" if offered else "paused", source)
    if link.standing.value.cooling_s(now_s := tree.around.world.now()):
        raise Refusal(cooling_down(source, link.standing.value, now_s), Cause.CONFLICT, code="cooling_down")


def _stopped(source: Source, ending: Ending | None) -> Refusal:
    if ending is Ending.CHALLENGE or ending is Ending.LOGGED_OUT:
        wall = challenged if ending is Ending.CHALLENGE else logged_out
        return Refusal(wall(source.label).text, Cause.CONFLICT, code=ending.value)
    if ending is None:
        return _refusal("not_taken", source)
    return _refusal("left_site" if ending is Ending.LEFT_SITE else "interrupted", source)


def _refusal(code: str, source: Source) -> Refusal:
    return Refusal(_WHY_NOT[code].fill(site=source.label), Cause.CONFLICT, code=code)


async def _arrivals(tree: Tree, test_id: str, since: int, expected: Sequence[Action]) -> dict[str, int]:
    """Where each kind of the test's events is in the journal."""

    def read(db: Connection) -> dict[str, int]:
        condition = "position > ? AND json_extract(details, '$.context.self_test') = ?"
        return {one.event.kind.value: one.position for one in events.where(db, condition, [since, test_id])}

    arrived: dict[str, int] = {}
    with trio.move_on_after(ARRIVES_WITHIN_S):
        while True:
            position = tree.journal.position.value
            arrived = await tree.around.database.read(read)
            if arrived.keys() >= set(expected):
                break
            await wait_for_change(tree.journal.position, since=(position,))
    return arrived


def _judged(action: Action, was_performed: bool, position: int | None) -> shapes.TestedAction:
    name = _NAMES[action]
    if position is not None:
        return shapes.TestedAction(action.value, "arrived", _ARRIVED.fill(action=name), position)
    if was_performed:
        return shapes.TestedAction(action.value, "missing", _MISSING.fill(action=name))
    return shapes.TestedAction(action.value, "skipped", _SKIPPED.fill(action=name))
