import pytest

from tests.actors.sources.importers.exports import CHANNEL, LINKS, OWL_CHANNEL, POCKET, seconds

MOSS, CAFE = "https://moss.example/a", "https://cafe.example/b"


def links(imported):
    return [(event.item.identity.url, event.item.title) for event in imported.events]


def test_pockets_two_forms_give_the_same_favourites(read):
    as_html = f"""<title>Pocket Export</title><ul>
        <li><a href="{MOSS}" time_added="1700000000" tags="garden,园艺">Moss, not lawns</a></li>
        <li><a href="{CAFE}" time_added="1700000060" tags="">{CAFE}</a></li></ul>"""
    imported = read(POCKET)
    assert [(e.kind, e.origin, e.item.title, e.item.tags, e.at_s) for e in imported.records] == [
        ("favorite", "pocket", "Moss, not lawns", ("garden", "园艺"), 1_700_000_000),
        ("favorite", "pocket", "", (), 1_700_000_060),
    ]
    assert read(as_html).records == imported.records


def test_links_are_found_in_lines_as_people_write_them(read):
    imported = read(f"My links\n\n{LINKS}1. www.a.example/Owl_(bird) - Birds\nlater\n{MOSS}, {CAFE}.")
    assert links(imported) == [
        (MOSS, ""),
        ("https://b23.tv/aB3dE5f", "【手冲咖啡入门】"),
        ("https://www.youtube.com/watch?v=owl00000001", "Owls"),
        ("https://www.a.example/Owl_(bird)", "Birds"),
        (CAFE, ""),
    ]
    assert imported.skipped == {"not a web link": 1, "repeated link": 1}


@pytest.mark.parametrize(
    "table",
    [
        f"url,title,date\n{MOSS},Moss,2024-03-25\n{CAFE},咖啡,2024-01-02\n",
        f"我的收藏\n\n序号，标题，链接，日期\n1，Moss，{MOSS}，2024年3月25日\n2，咖啡，{CAFE}，2024/1/2\n",
        f"sep=;\nCover;Title;URL;Time\n{CAFE}.jpg;Moss;{MOSS};25.03.2024\n;;;\n;咖啡;{CAFE};02.01.2024\n",
        f"Nro\tOsoite\tNimi\tPäivä\n1\t{MOSS}\tMoss\tMar 25, 2024\n2\t{CAFE}\t咖啡\t2 Jan 2024\n",
        f"{MOSS},Moss,1711324800\n{CAFE},咖啡,1704153600000\n",
    ],
    ids=["plain", "chinese", "two columns of links", "other headings", "no headings"],
)
def test_a_table_of_links_however_it_is_laid_out(read, table):
    imported = read(table)
    assert links(imported) == [(MOSS, "Moss"), (CAFE, "咖啡")]
    assert [e.at_s for e in imported.records] == [seconds("2024-03-25T00:00Z"), seconds("2024-01-02T00:00Z")]


@pytest.mark.parametrize("date", ["01/02/2024", "45366", "1.7E+09", "3月25日", "2024-03-25 10:00 CST"])
def test_an_unclear_date_is_named_and_loses_no_link(read, date):
    event, note = read(f"url,date\n{MOSS},{date}\n").records
    assert (event.item.identity.url, event.at_s) == (MOSS, None)
    assert date in note.reason.en


def test_a_channel_among_links_does_not_make_them_subscriptions(read):
    imported = read(f"{CHANNEL}{OWL_CHANNEL}\n{MOSS}\n")
    assert [event.kind for event in imported.records] == ["favorite", "favorite"]


@pytest.mark.parametrize(
    "text",
    [f"Hi\nHow are you?\nWell\nSee {MOSS}\nBye\n", f'{{"url": "{MOSS}"}}', f'<p><a href="{MOSS}">A</a>'],
)
def test_text_that_merely_holds_a_link_is_no_list(refusal, text):
    assert "not recognised" in refusal(text).text.en
