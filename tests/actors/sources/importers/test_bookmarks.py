from storage.records import EventKind
from tests.actors.sources.importers.exports import BOOKMARKS


def test_each_distinct_web_link_is_a_favourite_in_its_folder(read):
    imported = read(BOOKMARKS)
    assert [(event.item.title, event.text, event.at_s) for event in imported.events] == [
        ("猫头鹰", "Nature / 鸟", 1_700_000_000),
        ("Moss > lawns", "Nature", 1_700_000_000),
        ("Undated", "", None),
    ]
    assert {(event.kind, event.origin) for event in imported.events} == {(EventKind.FAVORITE, "bookmarks")}
    assert imported.skipped == {"not a web link": 1, "repeated link": 1}
    assert not imported.unfinished


def test_tags_and_notes_belong_to_their_own_link(read):
    owl, moss, _ = (event.item for event in read(BOOKMARKS).events)
    assert (owl.key, owl.tags, owl.text) == ("youtube:owl00000001", ("owls", "夜晚"), "Quiet & quick")
    assert (moss.tags, moss.text) == ((), "")


def test_a_bare_ampersand_in_a_link_is_kept(read):
    assert read(BOOKMARKS).events[1].item.identity.url == "https://moss.example/?a=1&region=north"


def test_moving_or_renaming_a_bookmark_keeps_its_id(read):
    edited = BOOKMARKS.replace("Nature", "Outside").replace("猫头鹰", "Owl").replace("17000", "16000")
    assert [e.event_id for e in read(edited).events] == [e.event_id for e in read(BOOKMARKS).events]


def test_the_doctype_and_the_outer_list_may_be_missing(read):
    imported = read('<DT><A HREF="https://a.example/" ADD_DATE="0">A</A>')
    assert [(event.item.title, event.at_s) for event in imported.events] == [("A", None)]
    assert not imported.unfinished


def test_a_link_cut_off_in_its_title_is_left_for_the_next_import(read):
    imported = read(BOOKMARKS[: BOOKMARKS.index("lawns")])
    assert [event.item.title for event in imported.events] == ["猫头鹰"]
    assert imported.unfinished
