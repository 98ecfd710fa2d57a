"""Many platforms at once: they do not hold each other up, their shares hold, and effort follows results."""

import random
import tempfile
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest
import trio
from attrs import evolve

from actors.contracts.world import DAY_S, HOUR_S
from actors.discovery import bandit
from actors.sources.platforms import built_in_sources
from gateway.operations import table
from storage.queries import Record
from tests.in_process import NO_DELIVERY, bilibili_hosts, product
from tests.samples import TOPICS, videos
from tests.standins.bilibili import StandInBilibili
from tests.standins.browser import extension_on
from tests.standins.network import virtual_world
from tests.standins.platform import StandInPlatform, source_for
from tests.virtual_time import run_virtually

OTHERS = ("one", "two", "three")


def settings_for(names, target):
    return f'embedding.provider = "off"\npool.target = {target}\n' + "".join(
        f"sources.{n}.enabled = true\n" for n in names
    )


async def fill(folder, trouble):
    """Returns when each healthy source had its share, and the pool an hour later."""
    sites = {name: StandInPlatform(seed) for seed, name in enumerate(OTHERS, 1)}
    sources = [source_for(name, "search") for name in OTHERS]
    if trouble == "hangs":
        sites["three"].hangs = True
    elif trouble == "crashes":
        sources[2] = evolve(
            sources[2], client=type("Broken", (sources[2].client,), {"search": lambda *_: 1 / 0})
        )
    hosts = bilibili_hosts(StandInBilibili(videos(150))) | {
        f"{name}.example": site for name, site in sites.items()
    }
    settings = settings_for(("bilibili", *OTHERS), 160)
    async with product(folder, hosts, settings=settings, scheduled=True, extra_sources=sources) as app:
        await app(table.ADD_INTERESTS, interests=list(TOPICS))
        stock, shares, filled_s = app.tree.keeper.stock, {"bilibili": 90, "one": 18, "two": 18}, {}
        while len(filled_s) < len(shares):
            await trio.sleep(1)
            full = (name for name, share in shares.items() if stock.value.by_source.get(name, 0) >= share)
            filled_s = dict.fromkeys(full, trio.current_time()) | filled_s
        await trio.sleep(HOUR_S)
        for _ in range(5):
            await app.cards(20)
            await trio.sleep(HOUR_S)
        return filled_s, dict(stock.value.by_source)


@pytest.fixture(scope="module")
def untroubled():
    with tempfile.TemporaryDirectory() as folder:
        return run_virtually(fill, Path(folder), None)


def test_shares_hold_at_five_to_one(untroubled):
    _, pool = untroubled
    assert (
        90 <= pool.pop("bilibili") <= 100
        and all(18 <= count <= 20 for count in pool.values())
        and len(pool) == 3
    )


@pytest.mark.parametrize("trouble", ["hangs", "crashes"])
def test_one_bad_platform_slows_no_other_and_its_share_is_lent(untroubled, trouble, tmp_path):
    filled_s, pool = run_virtually(fill, tmp_path, trouble)
    assert all(filled_s[name] <= at_s + 6 for name, at_s in untroubled[0].items())
    assert sum(pool.values()) >= 144 and "three" not in pool and pool["bilibili"] >= 4 * pool["one"]


async def fortnight(folder, seed):
    """On this site only related items are to the person's taste, though searches bring titles just like them."""
    site, chance, likes = StandInPlatform(1), random.Random(seed), 0
    world, source = (
        virtual_world({"site.example": site}, seed),
        source_for("site", "search", "related", "ranking", "feed"),
    )
    async with product(
        folder, world=world, settings=settings_for(["site"], 30), extra_sources=[source]
    ) as app:
        await app(table.ADD_INTERESTS, interests=["天文", "黑洞", "土星", "银河", "彗星"])
        for _ in range(14):
            await app(table.DISCOVER)
            for card in await app.cards(20):
                if chance.random() < (0.5 if "related" in card["why"][-1] else 0.05):
                    likes += 1
                    await app.answer(card, "like")
            await trio.sleep(DAY_S)
    return likes / len(site.requests), Counter(operation for operation, _ in site.requests)


def test_the_bandit_beats_a_fixed_split_and_starves_no_strategy(tmp_path, monkeypatch):
    def live(name):
        (tmp_path / name).mkdir()
        return run_virtually(fortnight, tmp_path / name, 1, seed=1)

    learned, requests = live("bandit")
    monkeypatch.setattr(bandit, "FLOOR", 1.0)
    fixed, _ = live("fixed")
    print(f"Likes for each request: {learned:.2f} with the bandit, {fixed:.2f} with a fixed split.")
    assert learned > 1.1 * fixed and len(requests) == 4


def test_the_floor_lets_a_strategy_with_a_bad_record_be_tried_again():
    arms = {"good": (3, Record(50, 900, 500, 400, 200)), "bad": (3, Record(50, 900, 5, 5, 0, 5))}
    chance = random.Random(1)
    assert 70 < [bandit.draw(arms, chance) for _ in range(1000)].count("bad") < 130


async def browse_a_while(folder):
    """Every source that is read in the browser, at its real pace, through the one tab."""
    names = [source.name for source in built_in_sources() if source.uses_browser and source.share == 1]
    cases = {name: import_module(f"tests.actors.sources.cases.{name}").case(folder) for name in names}
    hosts = {host: app for case in cases.values() for host, app in case.hosts.items()}
    sites = {name: case.browser for name, case in cases.items()}
    settings = NO_DELIVERY + settings_for(names, 140)
    async with product(folder, hosts, settings=settings, scheduled=True) as app:
        await app(table.ADD_INTERESTS, interests=[case.query for case in cases.values()])
        await trio.sleep(HOUR_S)
        async with extension_on(app.tree.browser, sites) as browser:
            await app.stay(2 * HOUR_S)
            await app(table.SWITCH_SOURCE, name=names[0], enabled=False)
            switched_s = trio.current_time()
            await app(table.ADD_INTERESTS, interests=["something new"])
            await app.stay(HOUR_S)
        assert not [at_s for at_s, name, _ in browser.visits if name == names[0] and at_s > switched_s]
        assert not any(actor["restarts"] for actor in (await app(table.ACTORS))["items"])
        return names[1:], dict(app.tree.keeper.stock.value.by_source)


def test_every_browser_source_fills_the_pool_once_the_extension_connects(tmp_path):
    names, pool = run_virtually(browse_a_while, tmp_path)
    assert len(names) >= 6 and sorted(pool) == sorted(names)
