"""A source's health, as one state and one sentence that says what to do about it."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from attrs import frozen

from actors.contracts import source as protocols
from actors.contracts.source import HasAccount, Source, Subscribes
from actors.sources.standing import (
    Attempt,
    Fault,
    Standing,
    cooling_down,
    login_expired,
    refilled_at_s,
    spent,
    turned_off,
)
from storage.records import Subscription
from storage.wording import Text


class State(StrEnum):
    OFF = "off"
    UNTRIED = "untried"
    WORKING = "working"
    PARTIAL = "partial"
    LOGGED_OUT = "logged_out"
    LIMITED = "limited"
    CHANGED = "changed"
    UNREACHABLE = "unreachable"
    NEEDS_BROWSER = "needs_browser"
    BROKEN = "broken"


LABELS = {
    State.OFF: Text("已关闭", "off"),
    State.UNTRIED: Text("还没用到", "not tried yet"),
    State.WORKING: Text("正常", "working"),
    State.PARTIAL: Text("部分可用", "partly working"),
    State.LOGGED_OUT: Text("需要登录", "logged out"),
    State.LIMITED: Text("暂停中", "limited"),
    State.CHANGED: Text("网站变了", "site changed"),
    State.UNREACHABLE: Text("无法访问", "unreachable"),
    State.NEEDS_BROWSER: Text("等待扩展", "needs extension"),
    State.BROKEN: Text("故障", "broken"),
}

_OPERATIONS = {
    protocols.Searches.__name__: Text("搜索", "search"),
    protocols.Relates.__name__: Text("相关内容", "related items"),
    protocols.Ranks.__name__: Text("排行榜", "rankings"),
    protocols.ListsUploads.__name__: Text("作者更新", "creators' uploads"),
    protocols.HasFeed.__name__: Text("首页动态", "your feed"),
    protocols.HasComments.__name__: Text("评论", "comments"),
    protocols.HasTrends.__name__: Text("热搜", "trends"),
    protocols.Describes.__name__: Text("详情", "details"),
    protocols.ScansToLogIn.__name__: Text("扫码登录", "QR login"),
    Subscribes.__name__: Text("订阅", "subscriptions"),
    HasAccount.__name__: Text("账号记录", "account sync"),
}

_UNTRIED = Text("{source}已打开，还没有用到。", "{source} is on, and has not been needed yet.")
_NO_SUBSCRIPTIONS = Text("{source}里还没有内容，请先添加。", "Nothing is in {source} yet, so add something.")
_WORKING = Text("{source}一切正常。", "All is well with {source}.")
_PARTIAL = Text(
    "{source}的{parts}出了问题，其余正常。{why}", "Everything in {source} works except for {parts}. {why}"
)
_SOME_SUBSCRIPTIONS = Text(" {failing} 个订阅（共 {count} 个）", "{failing} of {count} subscriptions")
_CHECK_THEM = Text(
    "会自动重试；如果地址已失效，请删除它。", "They will be tried again; remove any that is gone for good."
)
_REMEDIES = {
    Fault.CHANGED: Text(
        "请更新 OpenBiliClaw；如果没有用，请附上 openbiliclaw doctor --live --report report.txt 的结果告诉我们。",
        "Update OpenBiliClaw, or send us the file from `openbiliclaw doctor --live --report report.txt`.",
    ),
}
_RETRIED = Text("稍后会自动重试。", "It will be tried again.")
_NEEDS_BROWSER = Text(
    "{source}在等待浏览器扩展：请打开装有扩展的浏览器，并在扩展里开启这个网站。",
    "{source} is waiting for the browser extension: open the browser that has it, with this site switched on.",
)
_OFF_IN_EXTENSION = Text(
    "浏览器扩展已连接，但还不能访问{source}：请在扩展的设置里开启这个网站，并确认没有暂停。",
    "The browser extension is connected, but may not visit {source}: "
    "switch this site on in the extension's options, and see that it is not paused.",
)
BROKEN = Text(
    "{source}出了故障，稍后会自动重试。详情见 openbiliclaw.log。",
    "{source} hit a fault and will be tried again later. The details are in openbiliclaw.log.",
)


@frozen
class Health:
    state: State
    sentence: Text
    # When a limit ends.
    until_s: float | None = None

    @property
    def is_fine(self) -> bool:
        return self.state in (State.OFF, State.UNTRIED, State.WORKING)

    @property
    def is_urgent(self) -> bool:
        """Whether it is worth a line above the feed."""
        return not self.is_fine and self.state is not State.PARTIAL


@frozen(kw_only=True)
class Circumstances:
    now_s: float
    is_on: bool = True
    has_crashed: bool = False
    has_browser: bool = False
    # One is connected, whichever sites it may visit.
    has_extension: bool = False
    subscriptions: Sequence[Subscription] = ()
    # Why some of the account's lists could not be read.
    sync_failure: Text | None = None


def lives_in_browser(source: Source) -> bool:
    """It is read with the browser's own session. For a source with a login of ours, the browser is a detour."""
    return source.uses_browser and source.login_with is None


def needs_address(source: Source) -> bool:
    """It has no site of its own, only what the user subscribes to."""
    return source.offers(Subscribes) and not source.hosts


def health_of(source: Source, standing: Standing, around: Circumstances) -> Health:
    now_s = around.now_s
    if not around.is_on:
        return Health(State.OFF, turned_off(source))
    if around.has_crashed:
        return Health(State.BROKEN, BROKEN.fill(source=source.label))
    if standing.cooling_s(now_s):
        return Health(State.LIMITED, cooling_down(source, standing, now_s), standing.cool_until_s)
    if standing.login_expired:
        return Health(State.LOGGED_OUT, login_expired(source))
    if standing.requests_today(now_s) >= source.pacing.daily_requests:
        return Health(State.LIMITED, spent(source, now_s), refilled_at_s(now_s))
    attempts = {name: one for name, one in standing.attempts.items() if one.fault is not Fault.NO_BROWSER}
    if lives_in_browser(source) and not around.has_browser:
        # Some of these have another way to the site, which shows in their attempts.
        attempts = {name: one for name, one in attempts.items() if not one.by_browser}
        if not attempts:
            remedy = _OFF_IN_EXTENSION if around.has_extension else _NEEDS_BROWSER
            return Health(State.NEEDS_BROWSER, remedy.fill(source=source.label))
    health = _by_results(source, attempts, around)
    if health.is_fine and standing.slow_requests_today(now_s) >= source.pacing.daily_slow_requests:
        return Health(State.PARTIAL, spent(source, now_s, only_searches=True), refilled_at_s(now_s))
    return health


def _by_results(source: Source, attempts: Mapping[str, Attempt], around: Circumstances) -> Health:
    latest = next(reversed([*attempts.values()]), None)
    # These two are true of the whole site, whatever worked before.
    if latest and latest.fault is Fault.UNREACHABLE:
        return Health(State.UNREACHABLE, _with_remedy(latest))
    if latest and latest.fault is Fault.LOGGED_OUT:
        return Health(State.LOGGED_OUT, _with_remedy(latest))
    if needs_address(source) and not around.subscriptions:
        return Health(State.UNTRIED, _NO_SUBSCRIPTIONS.fill(source=source.label))
    failed = {name: one for name, one in attempts.items() if one.fault}
    problems = [one.problem for one in around.subscriptions if one.problem]
    # Browsing ends well even if every subscription fails.
    worked = attempts.keys() - failed.keys() - {Subscribes.__name__}
    if worked or (len(problems) < len(around.subscriptions) and Subscribes.__name__ not in failed):
        return _less_failures(source, failed, around)
    if changed := [one for one in failed.values() if one.fault is Fault.CHANGED]:
        return Health(State.CHANGED, _with_remedy(changed[-1]))
    if failed or problems:
        return Health(State.UNREACHABLE, _with_remedy([*failed.values()][-1]) if failed else problems[0])
    return Health(State.UNTRIED, _UNTRIED.fill(source=source.label))


def _less_failures(source: Source, failed: Mapping[str, Attempt], around: Circumstances) -> Health:
    """Something works, so at worst it is partial."""
    whys = {_OPERATIONS.get(name, Text.verbatim(name)): _with_remedy(one) for name, one in failed.items()}
    if around.sync_failure:
        whys.setdefault(_OPERATIONS[HasAccount.__name__], around.sync_failure)
    if failing := sum(one.problem is not None for one in around.subscriptions):
        whys[_SOME_SUBSCRIPTIONS.fill(failing=failing, count=len(around.subscriptions))] = _CHECK_THEM
    if not whys:
        return Health(State.WORKING, _WORKING.fill(source=source.label))
    parts = Text.joined(list(whys), "、", ", ")
    return Health(
        State.PARTIAL, _PARTIAL.fill(source=source.label, parts=parts, why=next(iter(whys.values())))
    )


def _with_remedy(attempt: Attempt) -> Text:
    assert attempt.fault and attempt.why
    remedy = _REMEDIES.get(attempt.fault, _RETRIED)
    return Text("{why}{remedy}", "{why} {remedy}").fill(why=attempt.why, remedy=remedy)
