from actors.sources.importers.reading import Feed
from tests.actors.sources.importers.exports import OPML

FEEDS = [
    Feed("https://tea.example/feed?a=1&b=2", "茶 & 书"),
    Feed("http://text.example/rss", "Only text"),
    Feed("https://rd.example/", 'The "best" R&D'),
]


def test_every_feed_is_found_even_in_malformed_xml(read):
    imported = read(OPML)
    assert imported.feeds == FEEDS
    assert imported.skipped == {"repeated feed": 1, "no usable feed address": 1}
    assert not imported.unfinished


def test_half_an_address_is_not_a_feed(read):
    imported = read(OPML[: OPML.index("example/rss")])
    assert imported.feeds == FEEDS[:1]
    assert imported.unfinished


def test_declared_entities_are_not_expanded(read):
    imported = read('<!DOCTYPE opml [<!ENTITY e "expanded">]>' + OPML.replace("Only text", "&e;"))
    assert imported.feeds[1].title == "&e;"


def test_values_that_never_end_cost_no_other_feed(read):
    endless = "<outline " + '%a="' * 5000
    assert read(OPML.replace("</body>", f"{endless * 200}</body>")).feeds == FEEDS
    assert (
        read(
            OPML.replace(
                "'Only text' xmlUrl='feed://text.example/rss'", '\'Open xmlUrl="feed://text.example/rss"'
            )
        )
        .feeds[1]
        .url
        == FEEDS[1].url
    )
