import zipfile

import pytest

from storage.records import Verdict
from tests.actors.sources.importers.exports import LIKES, POSTS, VOTES, seconds, zipped


@pytest.fixture
def opened(monkeypatch):
    """The members of any zip that are opened for reading."""
    names, really_open = set(), zipfile.ZipFile.open

    def watched(archive, member, mode="r"):
        if mode == "r":
            names.add(member.filename)
        return really_open(archive, member, mode)

    monkeypatch.setattr(zipfile.ZipFile, "open", watched)
    return names


def test_votes_take_their_words_and_topic_from_the_link(read):
    imported = read(VOTES)
    assert [(e.kind, e.verdict, e.item.key, e.item.title, e.item.topic, e.at_s) for e in imported.events] == [
        ("like", None, "reddit:t3_a1", "barn owl at dusk", "Owls", None),
        ("feedback", Verdict.DISLIKE, "reddit:t3_a2", "猫头鹰", "Owls", None),
    ]
    assert imported.skipped == {"withdrawn vote": 1}


def test_reddits_archive_gives_acts_and_nothing_private(read, opened):
    wanted = {
        "saved_comments.csv": f"id,permalink\nc1,{POSTS}/b1/nests/c1/\n",
        "saved_posts.csv": "id,permalink\n",
        "subscribed_subreddits.csv": "subreddit\nOwls\nu_someone\n",
        "posts.csv": "id,permalink,date,ip,subreddit,gildings,title,url,body\n"
        f"b2,{POSTS}/b2/my/,2024-03-05 13:45:00 UTC,192.0.2.7,Owls,0,My owl,,Psst\n",
        "comments.csv": "id,permalink,date,ip,subreddit,gildings,link,parent,body\n"
        f"c3,{POSTS}/b3/eggs/c3/,2024-03-05 13:46:00 UTC,192.0.2.7,Owls,0,,,Psst\n",
    }
    others = dict.fromkeys(["messages.csv", "chat_history.csv", "ip_logs.csv", "hidden_posts.csv"], VOTES)
    imported = read(zipped(wanted | others))
    assert [(e.kind, e.item.title if e.item else e.text, e.at_s) for e in imported.events] == [
        ("favorite", "nests", None),
        ("follow", "r/Owls", None),
        ("publish", "My owl", seconds("2024-03-05T13:45:00Z")),
        ("comment", "eggs", seconds("2024-03-05T13:46:00Z")),
    ]
    assert opened == set(wanted)
    assert "192.0.2.7" not in repr(imported)
    assert "Psst" not in repr(imported)


def test_hidden_posts_are_not_taken_for_saved_ones(read):
    (event,) = read(f"id,permalink\nb1,{POSTS}/b1/nests/\n", "hidden_posts.csv").events
    assert event.verdict is Verdict.DISMISS


def test_xs_archive_gives_undated_likes_and_opens_nothing_else(read, opened):
    wanted = {
        "data/like.js": LIKES,
        "data/like-part1.js": LIKES.replace("part0", "part1").replace('"20"', '"x"'),
    }
    others = dict.fromkeys(["Your archive.html", "data/direct-messages.js", "assets/a.json"], LIKES)
    imported = read(zipped(wanted | others))
    assert [
        (e.kind, e.item.key, e.item.title, e.at_s, bool(e.item.published_s)) for e in imported.events[:2]
    ] == [
        ("like", "twitter:1403079689309016067", "夜里的猫头鹰 & owls", None, True),
        ("like", "twitter:20", "", None, False),
    ]
    assert imported.skipped == {"unreadable record": 1}
    assert opened == set(wanted)
