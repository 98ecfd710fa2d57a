"""Every feed format, and the ways in which real feeds depart from it."""

import codecs
import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.contracts.platforms import Platforms
from actors.sources.dates import read_date
from actors.sources.platforms import built_in_sources
from actors.sources.platforms.feeds.document import BrokenFeed
from actors.sources.platforms.feeds.items import items_of
from actors.sources.platforms.feeds.parsing import parse_feed
from storage.packing import pack
from tests.standins.network import EPOCH_S

ADDRESS = "https://blog.example/notes/feed.xml"
PLATFORMS = Platforms(built_in_sources())

RSS = """<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/"
     xmlns:content="http://purl.org/rss/1.0/modules/content/">
  <channel>
    <title>Kiln notes</title>
    <link>https://blog.example/</link>
    <item>
      <title>Glaze &amp; fire 青瓷</title>
      <link>https://blog.example/glaze?utm_source=rss</link>
      <description>A teaser.</description>
      <content:encoded><![CDATA[<p>Ash makes <b>glass</b>.</p><img src="/pot.jpg">]]></content:encoded>
      <dc:creator>Mei</dc:creator>
      <category>pottery</category>
      <pubDate>Tue, 05 Mar 2024 18:00:00 +0800</pubDate>
    </item>
  </channel>
</rss>
"""
RDF = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
     xmlns:dc="http://purl.org/dc/elements/1.1/">
  <channel rdf:about="https://blog.example/"><title>Kiln notes</title></channel>
  <item rdf:about="https://blog.example/glaze">
    <title>Glaze &amp; fire 青瓷</title><link>https://blog.example/glaze</link>
    <description>Ash makes glass. &lt;img src="../pot.jpg"&gt;</description>
    <dc:creator>Mei</dc:creator><dc:subject>pottery</dc:subject><dc:date>2024-03-05T10:00:00Z</dc:date>
  </item>
</rdf:RDF>
"""
ATOM = """<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://blog.example/">
  <title>Kiln notes</title>
  <author><name>Mei</name></author>
  <entry>
    <id>tag:blog.example,2024:1</id>
    <title type="html">Glaze &amp;amp; &lt;em&gt;fire&lt;/em&gt; 青瓷</title>
    <link rel="replies" href="glaze/comments"/>
    <link href="glaze"/>
    <category term="pottery"/>
    <updated>2024-03-05T05:00:00-05:00</updated>
    <content type="xhtml">
      <div xmlns="http://www.w3.org/1999/xhtml"><p>Ash makes glass.</p><img src="pot.jpg"/></div>
    </content>
  </entry>
</feed>
"""
JSON_ITEM = {
    "id": 1,
    "url": "/glaze",
    "title": "Glaze & fire 青瓷",
    "content_html": "<p>Ash makes glass.</p>",
    "image": "/pot.jpg",
    "tags": ["pottery"],
    "date_published": "2024-03-05T10:00:00Z",
}


def json_feed(*items, version="https://jsonfeed.org/version/1.1", **head):
    return json.dumps({"version": version, "title": "Kiln notes", "items": items, **head})


JSON_1_1 = json_feed(JSON_ITEM, authors=[{"name": "Mei"}])
JSON_1 = json_feed({**JSON_ITEM, "author": {"name": "Mei"}}, version="http://jsonfeed.org/version/1")


def rss(*items):
    return (
        '<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/" '
        'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd">'
        "<channel><title>Kiln notes</title><link>https://blog.example/</link>"
        f"{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"
    )


def read(document, content_type="", address=ADDRESS):
    feed = parse_feed(document.encode() if isinstance(document, str) else document, content_type)
    return items_of(feed, address, address, PLATFORMS, EPOCH_S)


def at(moment):
    return datetime.fromisoformat(f"{moment}Z").timestamp()


@pytest.mark.parametrize(
    "document", [RSS, RDF, ATOM, JSON_1_1, JSON_1], ids=["rss", "rdf", "atom", "json1.1", "json1"]
)
def test_every_format_gives_the_same_item(document):
    [item] = read(document, "text/html")
    assert parse_feed(document.encode()).title == "Kiln notes"
    assert item.identity == PLATFORMS.identify("https://blog.example/glaze")
    assert (item.title, item.text, item.author) == ("Glaze & fire 青瓷", "Ash makes glass.", "Mei")
    assert (item.tags, item.cover_url) == (("pottery",), "https://blog.example/pot.jpg")
    assert item.published_s == at("2024-03-05T10:00")
    assert item.from_source


@pytest.mark.parametrize(
    ("title", "encoding", "declared", "content_type"),
    [
        ("朱镕基谈经济", "gb18030", "gb2312", ""),
        ("朱镕基谈经济", "gb18030", "gb2312", "text/xml; charset=ISO-8859-1"),
        ("今天的天气很好", "gb18030", None, ""),
        ("今天的天气很好", "utf-8", "gb2312", ""),
        ("今天的天气很好", "utf-16", "utf-16", ""),
        ("臺灣的陶藝", "big5", "big5", ""),
        ("Grüße “aus” Köln", "cp1252", "iso-8859-1", ""),
        ("Grüße aus Köln", "latin-1", None, ""),
        ("Привет", "koi8-r", None, 'text/xml; charset="KOI8-R"'),
    ],
)
def test_encodings(title, encoding, declared, content_type):
    prolog = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    assert read((prolog + rss(f"<title>{title}</title>")).encode(encoding), content_type)[0].title == title


@pytest.mark.parametrize(
    "before",
    [
        codecs.BOM_UTF8,
        b"\r\n\r\n ",
        b"<?phpxml v?>",
        b"<br /><b>Warning</b>: line 3\n",
        b"<!-- not <html> or <rss> -->",
    ],
)
def test_whatever_comes_before_the_root_is_skipped(before):
    assert read(before + RSS.encode()) == read(RSS)


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("<![CDATA[Tea &amp; <i>cake</i>]]>", "Tea & cake"),
        ("It&amp;#8217;s tea", "It’s tea"),
        ("Tea & cake", "Tea & cake"),
        ("Tea&nbsp;&mdash; cake", "Tea — cake"),
        ("Why Vec&lt;T&gt; grows", "Why Vec<T> grows"),
        ("Tea\x08 time&#xD83D;&#99999999999;", "Tea time"),
    ],
)
def test_titles_are_plain_text(written, title):
    assert read(rss(f"<title>{written}</title>"))[0].title == title


def test_text_leaves_out_scripts_and_parts_paragraphs():
    body = (
        "<style>p{}</style><p>One</p><p>t<b>w</b>o</p><script>go()</script><iframe>no</iframe><![odd]>three"
    )
    assert read(json_feed({"id": "1", "content_html": body}))[0].text == "One two three"


def test_an_untitled_post_borrows_the_start_of_its_text_and_the_feeds_name():
    [item] = read(rss(f"<description>{'word ' * 50}</description>", "<guid>nothing to show</guid>"))
    assert item.title.startswith("word word") and item.title.endswith("…") and len(item.title) <= 80
    assert item.author == "Kiln notes"


@pytest.mark.parametrize(
    ("markup", "cover"),
    [
        ('<media:thumbnail url="//img.example/a.jpg"/>', "https://img.example/a.jpg"),
        ('<media:content medium="image" url="/a.jpg"/>', "https://blog.example/a.jpg"),
        ('<enclosure type="image/png" url="/a.png"/>', "https://blog.example/a.png"),
        (
            '<enclosure type="audio/mpeg" url="/a.mp3"/><itunes:image href="/a.jpg"/>',
            "https://blog.example/a.jpg",
        ),
        (
            "<description><![CDATA[<img width=1 src=/spy><img src=/a.jpg>]]></description>",
            "https://blog.example/a.jpg",
        ),
        ('<media:thumbnail url="javascript:alert(1)"/>', ""),
        ('<media:thumbnail url="http://[broken"/>', ""),
    ],
)
def test_covers(markup, cover):
    assert read(rss(f"<title>A</title>{markup}"))[0].cover_url == cover


@pytest.mark.parametrize(
    "written",
    [
        "Tue, 05 Mar 2024 10:00:00 GMT",
        "Tue, 5 Mar 24 02:00 PST",
        "周二, 05 Mar 2024 18:00:00 +0800",
        "Tue Mar 05 2024 18:00:00 GMT+0800 (China Standard Time)",
        "2024-03-05T18:00:00.000+08:00",
        "2024/3/5 10:00:00",
        "2024年3月5日 10:00",
    ],
)
def test_dates(written):
    assert read_date(written) == at("2024-03-05T10:00")


@pytest.mark.parametrize(
    "written",
    ["", "soon", "Thu, 01 Jan 1970 00:00:00 GMT", "0001-01-01T00:00:00Z", "9" * 40, "2024-03-05 10:00 +9999"],
)
def test_a_date_that_says_nothing_is_missing(written):
    assert read_date(written) is None


def test_items_come_newest_first():
    posts = (f"<title>{year}</title><pubDate>{year}-01-01</pubDate>" for year in (2021, 2023, 2022))
    assert [item.title for item in read(rss(*posts))] == ["2023", "2022", "2021"]


def test_a_link_to_a_known_platform_takes_its_identity():
    [item] = read(rss("<title>A</title><link>https://youtu.be/abcdefghijk</link>"))
    assert item.key == "youtube:abcdefghijk"


@pytest.mark.parametrize(
    ("markup", "link"),
    [
        ("<link>next</link>", "https://blog.example/notes/next"),
        ("<guid>https://blog.example/p/7</guid>", "https://blog.example/p/7"),
        ('<guid isPermaLink="false">https://blog.example/p/7</guid>', "https://blog.example/"),
        ("<guid>7</guid>", "https://blog.example/"),
        ("<link>javascript:alert(1)</link>", "https://blog.example/"),
    ],
)
def test_links(markup, link):
    assert read(rss(f"<title>A</title>{markup}"))[0].identity.url == link


@pytest.mark.parametrize(
    "markup",
    [
        "",
        "<guid>{n}</guid>",
        "<guid>same</guid>",
        "<link>https://blog.example/</link>",
        "<link>https://blog.example/changes#v{n}</link>",
        "<guid>{n}</guid><link>https://blog.example/status</link>",
    ],
)
def test_posts_without_a_link_of_their_own_stay_distinct_and_keep_their_keys(markup):
    def keys(*numbers):
        return [
            item.key for item in read(rss(*(f"<title>Post {n}</title>{markup.format(n=n)}" for n in numbers)))
        ]

    assert len(set(keys(3, 2, 1))) == 3
    assert keys(4, 3, 2)[1:] == keys(3, 2, 1)[:2]


def test_two_feeds_may_use_the_same_ids():
    document = rss("<title>A</title><guid>1</guid>")
    assert read(document)[0].key != read(document, address="https://blog.example/other.xml")[0].key


def test_a_repeated_post_is_one_item():
    [item] = read(rss(*["<title>A</title><link>https://blog.example/a</link>"] * 2))
    assert item.identity == PLATFORMS.identify("https://blog.example/a")


def test_items_do_not_inherit_the_feeds_password_or_key():
    document = json_feed({"title": "A", "url": "#a", "image": "a.jpg"}, {"title": "B"})
    items = read(document, address="https://me:hunter2@blog.example/feed?key=hunter2")
    assert len(items) == 2 and "hunter2" not in repr(items)


def test_json_values_of_the_wrong_type_count_as_missing():
    odd = {"id": [], "title": 3, "content_text": "Kept \ud83d", "tags": "a", "authors": [None], "url": {}}
    [item] = read(json_feed(odd, None, "text"))
    assert (item.title, item.tags, item.author) == ("Kept", (), "Kiln notes")


def test_a_feed_cut_short_keeps_the_posts_before_the_cut():
    assert read(rss("<title>Whole</title>", "<title>Cut</title>")[:-35])[0].title == "Whole"


@pytest.mark.parametrize("document", [rss()[:-20], JSON_1[:-20], json_feed().replace("[]", "1")])
def test_a_broken_feed_is_not_an_empty_one(document):
    with pytest.raises(BrokenFeed):
        parse_feed(document.encode())


@pytest.mark.parametrize(
    "document", [rss(), json_feed(), '<feed xmlns="http://www.w3.org/2005/Atom"></feed>']
)
def test_a_feed_may_be_empty(document):
    assert read(document) == []


@pytest.mark.parametrize(
    "body",
    [b"", b"\x00\xff", b"<html><body><rss >", b'{"items": []}', b'{"a":' * 100_000, b"<opml><body/></opml>"],
    ids=["empty", "binary", "page", "other json", "deep json", "opml"],
)
def test_other_documents_are_not_feeds(body):
    assert parse_feed(body) is None


def test_a_body_cannot_make_the_parser_open_a_file(tmp_path):
    path = tmp_path / "private.xml"
    path.write_text(rss("<title>Private</title>"), encoding="utf-8")
    assert parse_feed(bytes(path)) is None
    assert parse_feed(path.as_uri().encode()) is None
    doctype = f'<!DOCTYPE rss [<!ENTITY file SYSTEM "{path.as_uri()}"><!ENTITY grown "Private">]>'
    [item] = read(doctype + rss("<title>A &file; &grown;</title>"))
    assert "Private" not in item.title


DAMAGE = [
    "<",
    ">",
    "&",
    "&#",
    '"',
    "<![",
    "]]>",
    "</item>",
    "<title>",
    "<author>",
    "<link/>",
    "\x00",
    "<tags>a</tags>",
    "",
]


@given(
    st.sampled_from([RSS, RDF, ATOM, JSON_1]),
    st.lists(st.tuples(st.integers(0, 700), st.sampled_from(DAMAGE))),
)
def test_a_damaged_feed_is_refused_or_gives_items_that_can_be_stored(document, edits):
    for place, damage in edits:
        document = document[:place] + damage + document[place + 1 :]
    try:
        items = read(document) if parse_feed(document.encode()) else []
    except BrokenFeed:
        items = []
    assert all(pack(item).encode() and item.identity.url.startswith("http") for item in items)


@pytest.mark.parametrize(
    ("name", "count", "title", "moment"),
    [
        ("feeds/forum-gb2312.rss", 20, "建国35周年纪念", "2020-01-10T14:33"),
        ("feeds/ruanyifeng.atom", 3, "科技爱好者周刊（第 255 期）", "2023-05-19T00:12:46"),
        ("feeds/rsshub-twitter.rss", 8, "【#統合戦略】 引き続き", "2023-05-18T07:00:21"),
        ("feeds/qemu-relative-links.atom", 10, "QEMU version 10.1.0", "2025-08-26T23:25"),
        ("feeds/microblog-no-titles.rss", 10, "This week’s", "2015-09-25T14:26:40"),
        ("feeds/biorxiv.rdf", 30, "Wheat inositol", "2019-08-27T00:00"),
        ("feeds/podcast.rss", 4, "Andrea McVittie", "2017-12-06T14:00"),
        ("feeds/inessential.json", 20, "James Dempsey", "2017-06-03T05:05:47"),
        ("feeds/bom-cr.rss", 10, "Skipping Around", "2019-05-24T07:00"),
        ("feeds/bad-prolog.rss", 20, "Serdar Gözübüyük", "2021-09-06T10:17"),
        ("feeds/golem-latin1.rss", 40, "Red Dead Redemption 2", "2018-10-28T12:48"),
        ("feeds/github-commits.atom", 20, "Parse podcast", "2024-03-12T05:30:27"),
        ("youtube/channel-feed.xml", 15, "Jupiter Made Earth", "2026-01-22T15:01:42"),
        ("reddit/subreddit-feed.xml", 25, "Any reason to keep", "2023-07-23T17:38:30"),
    ],
)
def test_real_feeds(shared, name, count, title, moment):
    items = read((shared / "samples" / name).read_bytes())
    assert len({item.key for item in items}) == count
    assert items[0].title.startswith(title)
    assert items[0].published_s == at(moment)
    assert all(item.title and item.identity == PLATFORMS.identify(item.identity.url) for item in items)


def test_a_real_feed_that_was_cut_short_is_broken(shared):
    with pytest.raises(BrokenFeed):
        parse_feed((shared / "samples/feeds/truncated.rss").read_bytes())
