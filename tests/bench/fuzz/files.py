"""Every format that can be imported, and feeds."""

import gzip
import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from actors.sources.platforms.feeds.document import BrokenFeed
from actors.sources.platforms.feeds.items import items_of
from actors.sources.platforms.feeds.parsing import parse_feed
from storage.wording import Refusal
from tests.actors.sources.importers import exports
from tests.actors.sources.importers.test_browser_history import BROWSERS
from tests.bench.fuzz.capped import Target
from tests.standins.network import EPOCH_S

# Enough for a quadratic pass to take seconds.
LONGEST = 64_000
IN_A_THREAD_S = 1.0

_RSS = """<?xml version="1.0" encoding="utf-8"?><!DOCTYPE rss [<!ENTITY tea "茶">]>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:media="http://search.yahoo.com/mrss/">
<channel><title>Moss &amp; 茶</title><link>https://moss.example/</link><ttl>60</ttl>
<item><title>苔藓&#33;</title><link>/a</link><guid>1</guid><dc:creator>Ann</dc:creator><category>garden</category>
<pubDate>Tue, 05 Mar 2024 13:45:00 +0800</pubDate><media:thumbnail url="https://moss.example/a.png" width="64"/>
<description><![CDATA[<p>Soft <b>and</b> green<img src="/b.png"></p>]]></description></item></channel></rss>"""
_ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://moss.example/"><title>Moss</title>
<entry><id>tag:1</id><title type="html">A &lt;b&gt;lawn</title><link rel="alternate" href="a"/>
<updated>2024-03-05T13:45:00Z</updated><author><name>Ann</name></author><category term="garden"/>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>Green</p></div></content></entry></feed>"""
_POST = {
    "id": 1,
    "url": "https://moss.example/a",
    "title": "苔藓",
    "content_html": '<p>Soft<img src="/b.png"></p>',
    "date_published": "2024-03-05T13:45:00+08:00",
    "authors": [{"name": "Ann"}],
    "tags": ["garden"],
    "image": "/a.png",
}
_JSON_FEED = json.dumps(
    {"version": "https://jsonfeed.org/version/1.1", "title": "Moss", "home_page_url": "/", "items": [_POST]}
)
_TAKEOUT = {
    "Takeout/YouTube/history/watch-history.json": exports.HISTORY_JSON,
    "Takeout/YouTube/subscriptions/subscriptions.csv": exports.SUBSCRIPTIONS,
}


def _import(data):
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        imported = exports.read_path(Path(file.name))
    return (imported.events or imported.feeds) and imported.records


def _database(script):
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(f"PRAGMA page_size = 512; {script}")
        return db.serialize()


def _import_rows(script):
    """Damage to the bytes seldom leaves a readable database with odd values, so the script is changed too."""
    try:
        data = _database(script.decode(errors="ignore").replace("\0", ""))
    except sqlite3.Error:
        return None
    return _import(data)


def _read_feed(body):
    feed, address = parse_feed(body), "https://moss.example/feed"
    return feed and items_of(feed, address, address, exports.PLATFORMS, EPOCH_S)


def _on_file(parse, *samples, expected=Refusal):
    texts = (one if isinstance(one, str) else one.decode(errors="surrogateescape") for one in samples)
    return Target(parse, tuple(texts), LONGEST, IN_A_THREAD_S, (expected,))


TARGETS = {
    **{f"import.{form}": _on_file(_import, text) for form, text in exports.DOCUMENTS.items()},
    "import.links": _on_file(_import, exports.LINKS),
    "import.packed": _on_file(
        _import, exports.zipped(_TAKEOUT), gzip.compress(exports.BOOKMARKS.encode(), mtime=0)
    ),
    "import.browser_bytes": _on_file(_import, *map(_database, BROWSERS.values())),
    "import.browser_rows": _on_file(_import_rows, *BROWSERS.values()),
    "feed.xml": _on_file(_read_feed, _RSS, _ATOM, expected=BrokenFeed),
    "feed.json": _on_file(_read_feed, _JSON_FEED, expected=BrokenFeed),
}
