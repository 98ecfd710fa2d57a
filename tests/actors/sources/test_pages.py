"""Listing pages: what structure finds, what a model is asked, and which source takes an address."""

import json
import re
from datetime import UTC, datetime

import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st

from actors.contracts.source import Subscribes
from actors.contracts.world import DAY_S
from actors.sources.platforms.feeds.parsing import decode_body
from actors.sources.platforms.pages.document import Entry
from actors.sources.platforms.pages.listing import Listing
from gateway.operations import table
from storage import subscriptions
from storage.wording import Refusal
from tests.actors.sources.linked import linked
from tests.in_process import product
from tests.standins.discourse import StandInDiscourse
from tests.standins.feeds import Answer, StandInSite, redirect
from tests.standins.json_site import as_json
from tests.standins.network import virtual_world
from tests.standins.pages import MENU, TITLES, StandInListing, cards, html

HOME = "https://kiln.example/"
# Its titles are too short to tell from a menu's.
TERSE = (
    '<p><a href="/login">Log in</a></p><b><a href="/posts/1">Ash</a></b><i><a href="/posts/2">Lids</a></i>'
)


def found(body, head=""):
    return Listing(html(body, head).body, HOME).by_structure


def day(year, month, number):
    return datetime(year, month, number, tzinfo=UTC).timestamp()


def real(shared, name):
    text = decode_body((shared / f"samples/web/{name}.html").read_bytes(), "")
    return text, Listing(text, "https://site.example/").by_structure


@pytest.mark.parametrize(
    ("name", "entry", "first"),
    [
        ("absolute", r'<h3><a href="([^"]+)"', "Lizcast"),
        ("other-host", r'<h[12][^>]*>\s*<a href="([^"]+)"', "Transmission Bit Torrent client"),
        ("relative", r'<(?:dt|h1)>\s*<a href="([^"]+)"', "San Bernardino DA Says"),
    ],
)
def test_real_front_pages_give_exactly_their_posts(shared, name, entry, first):
    text, entries = real(shared, f"autodiscovery-{name}")
    assert [one.url for one in entries] == [url.replace("&amp;", "&") for url in re.findall(entry, text)]
    assert entries[0].title.startswith(first) and all(one.text for one in entries)


@pytest.mark.parametrize(
    "name", ["github-blog", "long-blog-post", "nhk-ruby", "table-layout", "xinhua-gb2312", "xinhua-utf8"]
)
def test_real_articles_are_no_lists_whatever_they_link_to(shared, name):
    assert real(shared, name)[1] == []


def test_a_card_gives_its_details_and_its_other_links_are_not_entries():
    entries = found(f"{MENU}{cards(TITLES)}")
    assert tuple(entry.title for entry in entries) == TITLES
    assert entries[1] == Entry(
        f"{HOME}posts/2", TITLES[1], "What number 2 is about.", f"{HOME}2.jpg", published_s=day(2026, 9, 2)
    )


def test_a_notice_board_gives_whole_titles_and_dates_from_every_column():
    def column(*titles):
        rows = (
            f'<li><a href="n/{t}.htm" title="{t}的通知">{t}...</a><span>2026年9月3日</span></li>'
            for t in titles
        )
        return "".join(rows)

    menu = "".join(f'<td><a href="/{name}">{name}</a></td>' for name in ("学院概况", "师资队伍", "联系我们"))
    news = column("关于开放陶艺工作室", "关于举办柴烧体验课", "关于暑期窑炉检修")
    lectures = column("宋代建盏讲座改期", "釉料化学讲座报名", "青花分水讲座取消")
    entries = found(
        f"<table><tr>{menu}</tr></table><ul>{news}</ul><div><ol>{lectures}</ol></div>", '<base href="/xy/">'
    )
    assert len(entries) == 6 and {entry.published_s for entry in entries} == {day(2026, 9, 3)}
    assert (entries[0].title, entries[0].url) == (
        "关于开放陶艺工作室的通知",
        f"{HOME}xy/n/关于开放陶艺工作室.htm",
    )


def test_a_link_around_a_whole_card_is_titled_by_its_heading():
    body = "".join(
        f'<a href="/{n}"><div>Craft</div><h3>{t}</h3><p>More on it.</p></a>' for n, t in enumerate(TITLES)
    )
    assert [(entry.title, entry.text) for entry in found(body)] == [
        (title, "More on it.") for title in TITLES
    ]


def test_adverts_and_links_that_are_no_web_addresses_are_left_out():
    others = ('href="javascript:go()"', 'href="file:///notes"', 'href="#top"', 'href="/buy" rel="sponsored"')
    links = [f'href="/{number}"' for number in range(5)] + list(others)
    body = "".join(f"<li><a {link}>{TITLES[n % 3]} {'abcdefghi'[n]}</a></li>" for n, link in enumerate(links))
    assert [entry.url for entry in found(body)] == [f"{HOME}{number}" for number in range(5)]


def test_a_list_stated_in_json_ld_is_read_in_each_of_its_spellings():
    work = {"@type": "BlogPosting", "@id": "/3", "headline": "C &amp; D", "author": [{"name": "Mei"}]}
    listed = [
        {"@type": "ListItem", "url": "/1"},
        {"@type": "ListItem", "item": "/2", "name": "B"},
        {"@type": "ListItem", "item": {**work, "image": {"url": "/3.jpg"}, "datePublished": "2026-09-03"}},
    ]
    crumbs = {
        "@type": "BreadcrumbList",
        "itemListElement": [{"@type": "ListItem", "item": "/up", "name": "Up"}],
    }
    page = {"@type": "CollectionPage", "mainEntity": {"@type": "ItemList", "itemListElement": listed}}
    scripts = ("{broken", json.dumps({"@graph": [crumbs, page]}))
    head = "".join(f'<script type="application/ld+json">{script}</script>' for script in scripts)
    assert found('<a href="/1">A</a>', head) == [
        Entry(f"{HOME}1", "A"),
        Entry(f"{HOME}2", "B"),
        Entry(f"{HOME}3", "C & D", "", f"{HOME}3.jpg", "Mei", day(2026, 9, 3)),
    ]


PIECES = [
    cards(TITLES),
    "<div>" * 300,
    "</html>",
    "<nav>",
    "<a href='//['>x",
    "<?xml encoding='x'?>",
    "\x00&#1;\ud800",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=5))
def test_any_markup_gives_only_web_addresses(pieces):
    listing = Listing("".join(pieces), HOME)
    assert all(
        entry.url.startswith(HOME) for entry in (*listing.by_structure, *listing.chosen(listing.questions))
    )


class Model:
    """It also names a row that is not there."""

    def __init__(self):
        self.rows, self.is_there = [], True

    async def __call__(self, question, rows, asked_by_user):
        if not self.is_there:
            return None
        self.rows += rows
        return {index for index, row in enumerate(rows) if "/posts/" in row} | {999}


async def subscribe(link, address=HOME):
    added = await link.use(Subscribes, lambda client: client.subscribe(address, ""))
    await link.database.write(lambda db: subscriptions.add(db, added))


async def tomorrow(link):
    await trio.sleep(1.25 * DAY_S)
    browsed = await link.use(Subscribes, lambda client: client.browse())
    [stored] = await link.database.read(subscriptions.load)
    return sorted(one.item.title for one in browsed.candidates), stored.problem and stored.problem.en


async def test_a_model_is_asked_once_about_each_link_and_only_when_structure_fails(tmp_path, autojump_clock):
    site, model = StandInListing(html(TERSE)), Model()
    world = virtual_world({"kiln.example": site, "plain.example": StandInListing()})
    async with linked("pages", tmp_path, world, choose=model) as link:
        await link.use(Subscribes, lambda client: client.subscribe("plain.example", ""))
        assert model.rows == []
        await subscribe(link)
        assert await tomorrow(link) == (["Ash", "Lids"], None)
    async with linked("pages", tmp_path, world, choose=model) as link:
        site.show(html('<a href="/status">Down</a>'))
        for _ in range(2):
            assert "No list of articles" in (await tomorrow(link))[1]
        site.show(html(f"{TERSE}<p>Visitor number 7</p>"))
        assert await tomorrow(link) == (["Ash", "Lids"], None)
        site.show(html(f'{TERSE}<u><a href="/posts/3?key=secret">Feet</a></u>'))
        assert await tomorrow(link) == (["Ash", "Feet", "Lids"], None)
    assert [row.partition(" |")[0] for row in model.rows] == ["Log in", "Ash", "Lids", "Down", "Feet"]
    assert "secret" not in model.rows[-1]


async def test_links_that_came_while_the_model_was_away_are_asked_about_later(tmp_path, autojump_clock):
    site, model = StandInListing(html(TERSE)), Model()
    async with linked("pages", tmp_path, virtual_world({"kiln.example": site}), choose=model) as link:
        await subscribe(link)
        await tomorrow(link)
        site.show(html(f'{TERSE}<a href="/posts/3">Feet</a>'))
        model.is_there = False
        titles, problem = await tomorrow(link)
        assert titles == ["Ash", "Lids"] and "With a model" in problem
        model.is_there = True
        assert await tomorrow(link) == (["Ash", "Feet", "Lids"], None)


async def test_a_page_at_home_is_read_and_lends_its_links_no_password(tmp_path, autojump_clock):
    async with linked("pages", tmp_path, virtual_world({"nas.lan": StandInListing()})) as link:
        await subscribe(link, "http://me:pw@nas.lan/")
        browsed = await link.use(Subscribes, lambda client: client.browse())
    assert {one.item.identity.url for one in browsed.candidates} == {
        f"http://nas.lan/posts/{n}" for n in (1, 2, 3)
    }
    assert "pw" not in repr(browsed.candidates)


def hosts():
    blog, shy, stale, closed, lure = (
        StandInSite(),
        StandInSite(),
        StandInListing(),
        StandInDiscourse(),
        StandInSite(),
    )
    shy.pages = {"/mei/kiln": redirect(302, "/mei/kiln"), "/mei/kiln/releases.atom": Answer(blog.rss(HOME))}
    stale.show(html(cards(TITLES), '<link rel="alternate" type="application/rss+xml" href="/feed.xml">'))
    closed.pages = dict.fromkeys(("/latest.json", "/latest.rss"), as_json({}, 403))
    lure.pages["/"] = redirect(302, "http://nas.lan/")
    named = {
        "forum": StandInDiscourse(),
        "blog": blog,
        "kiln": StandInListing(),
        "stale": stale,
        "closed": closed,
    }
    named |= {"bare": StandInListing(html(TERSE)), "pdf": StandInListing(as_json({})), "lure": lure}
    return {f"{name}.example": site for name, site in named.items()} | {"github.com": shy}


async def test_each_address_goes_to_the_source_that_suits_it(tmp_path, autojump_clock):
    expected = {
        "forum.example/t/topic/1": ("discourse", "Potters", "https://forum.example"),
        "forum.example/latest.rss": ("feeds", "Potters", "https://forum.example/latest.rss"),
        "blog.example": ("feeds", "A blog", "https://blog.example/feed.xml"),
        "github.com/mei/kiln": ("feeds", "A blog", "https://github.com/mei/kiln/releases.atom"),
        "kiln.example": ("pages", "The Kiln", "https://kiln.example"),
        "stale.example": ("pages", "The Kiln", "https://stale.example"),
    }
    async with product(tmp_path, hosts()) as app:
        added = {address: await app(table.SUBSCRIBE, address=address) for address in expected}
        assert {
            typed: (one["source"], one["title"], one["address"]) for typed, one in added.items()
        } == expected
        assert app.tree.importer.feed_source == "feeds"


async def test_a_listing_page_alone_is_enough_for_cards(tmp_path, autojump_clock):
    async with product(tmp_path, hosts()) as app:
        await app(table.SUBSCRIBE, address="kiln.example")
        await app(table.DISCOVER)
        assert app.tree.is_set_up and {card["title"] for card in await app.cards()} == set(TITLES)


async def test_an_address_that_suits_none_is_refused_with_the_cause(tmp_path, autojump_clock):
    causes = {
        "bare.example": "no feed was found.* No list of articles.*model.*use_program",
        "pdf.example": "no feed was found.* not a web page",
        "closed.example": "may need a login",
        "lure.example": "^nas.lan is a private address, so it was not fetched.$",
        "down.example": "^Could not reach",
        "blog.example/nothing": r"^\S+ was not found \(HTTP 404\).$",
        "my favourite blog": "^That is not a web address",
    }
    async with product(tmp_path, hosts()) as app:
        for address, cause in causes.items():
            with pytest.raises(Refusal, match=cause):
                await app(table.SUBSCRIBE, address=address)
        assert await app.rows("SELECT * FROM subscriptions") == []


async def test_a_parked_source_does_not_keep_a_feed_from_being_added(tmp_path, autojump_clock):
    async with product(tmp_path, hosts()) as app:
        app.tree.supplies["discourse"].link.mailbox.close()
        assert (await app(table.SUBSCRIBE, address="blog.example"))["source"] == "feeds"
