import pytest
import trio

from actors.contracts.source import Source
from actors.contracts.world import DAY_S
from actors.llm.calls import Job, Priority
from actors.llm.packs import Prompt, Section
from gateway.operations import table
from gateway.operations.handlers.last_errors import LONGEST, without_secrets
from storage.secrets import Secret
from storage.wording import Cause, Refusal, Text
from tests.in_process import bilibili_hosts, product
from tests.samples import TOPICS, videos
from tests.standins.bilibili import StandInBilibili
from tests.standins.critic import IN_PROCESS, Critic
from tests.standins.feeds import StandInSite


class Buggy:
    """A source that crashes for as long as it has a complaint."""

    def __init__(self, complaint):
        self.complaint = complaint

        class Client:
            def __init__(client, access):
                pass

            async def search(client, text, page):
                if self.complaint:
                    raise ValueError(self.complaint)
                return []

        self.source = Source("buggy", Text("坏", "Buggy"), client=Client, share=9)

    async def break_down(self, app):
        await app(table.ADD_INTERESTS, interests=list(TOPICS))
        await app(table.SWITCH_SOURCE, name="buggy", enabled=True)
        await trio.sleep(120)


async def actors(app, language="en"):
    return {actor["name"]: actor for actor in (await app(table.LOAD, language))["actors"]}


async def test_every_actor_is_described_in_both_languages_and_sources_that_are_off_say_so(
    tmp_path, autojump_clock
):
    async with product(tmp_path) as app:
        await app(table.SWITCH_SOURCE, name="bilibili", enabled=True)
        load, chinese = await app(table.LOAD), await actors(app, "zh")
        assert (load["is_fine"], load["verdict"], load["has_model"]) == (
            True,
            "Everything is running well.",
            False,
        )
        own = [actor for actor in load["actors"] if actor["parent"] != "sources"]
        assert [a["name"] for a in own if a["label"] in (a["name"], chinese[a["name"]]["label"])] == []
        on = [actor["name"] for actor in load["actors"] if actor["depth"] and not actor["is_off"]]
        assert {"bilibili", "bilibili.link"} <= set(on) and not {"zhihu", "zhihu.link", "qq.line"} & set(on)
        assert chinese["journal"]["queue_capacity"] > 0 == chinese["gate"]["queue_capacity"]


async def test_looking_is_not_activity(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        await trio.sleep(DAY_S)
        for operation in (table.LOAD, table.FUNNEL, table.SOURCES, table.USAGE, table.TRACES):
            await app(operation)
        assert app.tree.around.presence.stays_for_s(app.tree.around.world.now()) == 0


async def test_a_restart_is_no_crash_while_a_crash_is_trouble_for_a_while(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        for _ in range(10):
            await app(table.RESTART_ACTOR, name="journal")
            await trio.sleep(0.5)
        journal = (await actors(app))["journal"]
        assert (journal["condition"], journal["restarts"], journal["requested_restarts"]) == (
            "running",
            0,
            10,
        )
        assert (await app(table.LOAD))["is_fine"]
        app.tree.supervisor.kill("journal")
        await trio.sleep(1)
        assert (await app(table.LOAD))["verdict"] == "“Records what you do” needs a look. Just crashed."
        await trio.sleep(120)
        assert (await app(table.LOAD))["is_fine"] and (await actors(app))["journal"]["restarts"] == 1
        with pytest.raises(Refusal, match="no actor called nobody") as refused:
            await app(table.RESTART_ACTOR, name="nobody")
        assert refused.value.cause is Cause.MISSING


async def test_a_parked_source_is_the_verdict_until_it_is_revived(tmp_path, autojump_clock):
    buggy = Buggy("a bug")
    async with product(tmp_path, scheduled=True, extra_sources=[buggy.source]) as app:
        await buggy.break_down(app)
        load = await app(table.LOAD)
        assert load["verdict"] == "“Buggy” needs a look. Paused, retries in 14 min."
        assert (load["is_fine"], load["other_troubles"]) == (False, [])
        buggy.complaint = ""
        await app(table.RESTART_ACTOR, name="buggy.link")
        await trio.sleep(1)
        assert {actor["condition"] for actor in (await actors(app)).values()} == {"running"}


async def test_a_last_error_gives_away_no_secret(tmp_path, autojump_clock):
    secrets = ["plainwordkey", "c0ffee42beef", "feedpass", "private-path"]
    buggy = Buggy("plainwordkey and 'c0ffee42beef,19' at https://me:feedpass@blog.example/private-path?a=1")
    settings = (
        'llm.instances.spare = {base_url = "https://model.example", model = "m", api_key = "plainwordkey"}'
    )
    async with product(tmp_path, settings=settings, scheduled=True, extra_sources=[buggy.source]) as app:
        await app.tree.settings.keep_secret("a login", Secret("uid=7; session=c0ffee42beef%2C19"))
        await buggy.break_down(app)
        shown = str([await app(table.LOAD), await app(table.ACTORS), await app(table.CHECK)])
        assert "ValueError: **** and '****,19' at https://blog.example/…" in shown
        assert [secret for secret in secrets if secret in shown] == []


def test_a_long_error_is_cut_after_its_secrets_are_taken_out():
    shown = without_secrets("x " * (LONGEST // 2 - 3) + "plainwordkey" + " y" * 50, ["plainwordkey"])
    assert "plain" not in shown and len(shown) == LONGEST + 1


async def test_the_gate_says_who_holds_each_slot_and_who_waits(tmp_path, autojump_clock):
    model = Critic()
    model.delay_s = 20
    prompt = Prompt([Section("instructions", "Say something.", stable=True), Section("message", "Hello")], 50)
    async with product(tmp_path, {"model.example": model}, settings=IN_PROCESS) as app:
        async with trio.open_nursery() as nursery:
            for priority in [*[Priority.EVALUATION] * 5, Priority.MAINTENANCE]:
                nursery.start_soon(app.tree.models.ask, Job.EVALUATION, priority, prompt)
            await trio.sleep(7.5)
            load = await app(table.LOAD)
            nursery.cancel_scope.cancel()
        held = sorted((slot["label"], slot["seconds"]) for slot in load["slots"])
        assert held == [("Free", 0), *[("Judging finds", 7)] * 3]
        waiting = [
            (lane["name"], lane["waiting"], lane["is_parked"]) for lane in load["lanes"] if lane["waiting"]
        ]
        assert waiting == [("evaluation", 2, False), ("maintenance", 1, True)]
        await trio.sleep(1)
        load = await app(table.LOAD)
        assert not any(
            [*(slot["lane"] for slot in load["slots"]), *(lane["waiting"] for lane in load["lanes"])]
        )


async def test_the_funnel_follows_searches_feeds_and_files_to_what_was_liked(tmp_path, autojump_clock):
    site, blog = StandInBilibili(videos(40)), StandInSite("A blog")
    for title in ("黑洞 is near", "天文 for everyone", "土星 and its rings"):
        blog.publish(title)
    async with product(tmp_path, bilibili_hosts(site) | {"blog.example": blog}) as app:
        assert (await app(table.FUNNEL))["sources"] == []
        await app(table.ADD_INTERESTS, interests=list(TOPICS))
        await app(table.SWITCH_SOURCE, name="bilibili", enabled=True)
        await app(table.SUBSCRIBE, address="https://blog.example/")
        await app.subscribe(videos(10, first=9000))
        found = {name: await app(table.DISCOVER, source=name) for name in ("bilibili", "feeds", "catalog")}
        liked, opened, regretted, *_ = await app.cards(12)
        await app.answer(liked, "like")
        await app.answer(regretted, "like")
        await app.answer(regretted, "retraction")
        for request_id in ("once", "twice"):
            await app(table.CLICK, recommendation_id=opened["id"], request_id=request_id)

        funnel = await app(table.FUNNEL, days=1)
        steps = {source["name"]: source["steps"] for source in funnel["sources"]}
        fetched = {"bilibili": found["bilibili"]["found"], "feeds": 3, "catalog": None}
        assert {name: one["fetched"] for name, one in steps.items()} == fetched
        assert {name: one["kept"] for name, one in steps.items()} == {
            n: f["admitted"] for n, f in found.items()
        }
        assert funnel["total"] == {
            "fetched": fetched["bilibili"] + 3 + steps["catalog"]["kept"],
            "kept": sum(one["admitted"] for one in found.values()),
            "shown": 12,
            "opened": 1,
            "liked": 1,
        }
        await trio.sleep(2 * DAY_S)
        assert (await app(table.FUNNEL, days=1))["sources"] == []
        assert (await app(table.FUNNEL, days=7))["total"] == funnel["total"]
