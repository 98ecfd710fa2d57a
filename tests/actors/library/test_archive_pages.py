"""What is read out of pages, real and hostile, and how it is written down."""

import io
import re

import lxml.html
import pytest
from attrs import evolve
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

from actors.contracts.platforms import Platforms
from actors.contracts.world import real_world
from actors.library.archive import extracting, folders
from actors.library.archive.reading import read_page
from actors.library.archive.showing import as_html
from actors.library.archive.tasks import asked_in
from actors.library.archive.titles import own_title
from actors.library.markdown import as_text, link
from actors.sources.platforms import built_in_sources
from gateway.operations import table
from storage.archives import Archive, Status
from storage.records import clean_text
from storage.wording import Refusal
from tests.actors.library.archiving import SITE, Archiving, archiving
from tests.actors.soul.people import LOCAL
from tests.actors.sources.test_rendering import needs_chromium
from tests.in_process import product
from tests.standins.articles import PARAGRAPHS, RED, TITLE, article, library_site
from tests.standins.feeds import Answer
from tests.standins.network import InProcessNetwork

HOSTILE = (
    "../../../escaped",
    "..\\..\\C:\\escaped",
    "CON",
    "nul.txt. . ",
    "<script>alert(1)</script><img src=x onerror=alert(1)>",
    "](javascript:alert(1)) ![x](https://blog.example/x) [y]: z",
    "a\n\n---\n\n# b `c` **d** | e #",
    "𠮷" * 300,
    "\u202egpj.exe",
)
MARKUP = st.lists(
    st.sampled_from([*"\\`*_[]()<>#&!|~-+=.:; \n1a字/", "amp;", "http://a.example", "<b>"])
).map("".join)


def shown(markdown):
    """By a reader that lets HTML through, as most editors do."""
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    return lxml.html.fragment_fromstring(html, create_parent="div")


def tags(element):
    return [one.tag for one in element.iterdescendants()]


async def test_the_real_pages_archive_with_their_title_date_and_body(tmp_path, shared, autojump_clock):
    folder = shared / "samples" / "web"
    expected = re.findall(
        r"^\| `(.+?)` .* (?:title “(.+?)”, date (\S+);|UTF-8;) text has “(.+?)” and lacks “(.+?)”",
        (folder / "SOURCES.md").read_text(encoding="utf-8").replace("UTF-8; title", "title"),
        re.MULTILINE,
    )
    assert len(expected) == 6
    async with archiving(tmp_path) as app:
        for name, title, date, has, lacks in expected:
            answer = Answer((folder / name).read_bytes(), headers={"content-type": "text/html"})
            task = await app.of(answer, f"/{name}")
            stated = (title, date) if title else ("Leader spotlight: Erin Spiceland", "2019-03-29")
            assert (task["title"], task["date"]) == stated
            assert has in app.markdown(task)
            assert lacks not in app.markdown(task)
            assert app.file(task, "page.html").read_bytes() == answer.body


async def test_a_hostile_title_stays_in_its_folder_and_stays_text(tmp_path, autojump_clock):
    (home := tmp_path / "deep" / "home").mkdir(parents=True)
    async with archiving(home) as app:
        for number, title in enumerate(HOSTILE):
            task = await app.of(article(title, f"前面 {title} 后面"), f"/{number}")
            document = shown(app.markdown(task))
            assert document[0].text == task["title"] == clean_text(title.replace("\u202e", ""), 300)
            assert set(tags(document)) == {"h1", "ul", "li", "a", "hr", "p"}
            assert [one.get("href") for one in document.iter("a")] == [task["url"]]
            assert set(re.findall(r"<(\w+)", (await app(table.ARCHIVED, id=task["id"]))["html"])) == {"p"}
    assert [path.parent.parent for path in tmp_path.rglob("page.*")] == [home / "archive"] * 2 * len(HOSTILE)


@pytest.mark.parametrize("title", [*HOSTILE, "", " . ", "".join(map(chr, range(160)))], ids=len)
def test_a_folders_name_is_one_that_windows_accepts(title):
    name = folders.name_for(Archive(7, 1, SITE, Status.PENDING, 1.8e9), title)
    assert re.fullmatch(r'\d{4}-\d\d-\d\d[^\x00-\x1f<>:"/\\|?*.]* \(7\)', name)
    assert len(name.encode()) <= 255


@settings(max_examples=150)
@given(MARKUP)
@example("1. a")
def test_words_stay_words_wherever_they_are_written(words):
    plain = " ".join(words.split())
    for frame, made in (("{}", ["p"]), ("# {}", ["h1"]), ("- {}", ["ul", "li"])):
        element = shown(frame.format(as_text(words)))
        assert (tags(element), element.text_content().strip()) == (made, plain) or not plain
    linked = shown(link(words, f"{SITE}/{words}"))
    assert tags(linked) == ["p", "a"]
    assert linked[0][0].get("href").startswith(SITE)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from(["code", "pre", "b", "span", "li", "td", "blockquote", "h2"]), MARKUP))
)
@example(
    [
        ("code", "a`"),
        ("code", "<b>"),
        ("pre", "a\n```\n<b>"),
        ("td", "\\|<b>"),
        ("code", "a"),
        ("code", "[x](y)"),
    ]
)
def test_no_arrangement_of_a_pages_words_becomes_a_tag_or_a_link(pieces):
    markup = "".join(f"<{tag}>{words.replace('<', '&lt;')}</{tag}>" for tag, words in pieces)
    html = article(markup=f"<p>前{markup}后</p>{markup}").body
    assert not {"b", "a", "img"} & set(tags(shown(read_page(html, SITE).markdown)))


def test_lists_tables_code_and_links_keep_their_shape():
    markup = (
        '<h2>步骤</h2><ol><li>先<a href="/grind">研磨</a></li><li>再<a href="javascript:void(0)">注水</a></li></ol>'
        "<table><tr><th>豆</th><th>温度</th></tr><tr><td>浅 | 中</td><td>92</td></tr></table>"
        "<pre>if a &lt; b:\n    brew()</pre><p>用 <code>brew()</code> 冲<ruby>泡<rt>pào</rt></ruby>。</p>"
    )
    assert read_page(article(markup=markup).body, f"{SITE}/a").markdown.split("\n\n")[len(PARAGRAPHS) :] == [
        "## 步骤",
        f"1. 先[研磨]({SITE}/grind)\n2. 再注水",
        "| 豆 | 温度 |\n| --- | --- |\n| 浅 \\| 中 | 92 |",
        "```\nif a < b:\n    brew()\n```",
        "用 `brew()` 冲泡。",
    ]


def test_a_very_short_article_keeps_its_paragraphs_and_loses_its_menu():
    html = (
        "<title>Hi</title><nav><a href='/'>Home</a></nav><article><h1>Hi</h1><p>One.</p><p>Two.</p></article>"
    )
    assert read_page(html, f"{SITE}/a").markdown == "One.\n\nTwo."


@pytest.mark.parametrize(
    ("pasted", "url", "title"),
    [
        ("看example.io/a 这个", "https://example.io/a", ""),
        ("<blog.example/文章>", "https://blog.example/文章", ""),
        ("blog.example.", "https://blog.example", ""),
        ("see (blog.example/a), thanks ...", "https://blog.example/a", ""),
        ("看 https://blog.example/wiki/Köln 吧", "https://blog.example/wiki/Köln", ""),
        ("https://blog.example/笔记/咖啡2 看看", "https://blog.example/笔记/咖啡2", ""),
        ("看 https://blog.example/咖啡.html不错", "https://blog.example/咖啡.html", ""),
        ("看 https://blog.example/a/不错", "https://blog.example/a/", ""),
        ("localhost:8000", "http://localhost:8000", ""),
        ("https://name:word@blog.example/#/route", "https://blog.example/#/route", ""),
        ("https://b23.tv/aB3dE5f不错", "https://b23.tv/aB3dE5f", ""),
        ("【手冲咖啡入门-哔哩哔哩】 https://b23.tv/aB3dE5f，不错", "https://b23.tv/aB3dE5f", TITLE),
    ],
)
def test_the_link_in_what_was_pasted(pasted, url, title):
    asked = asked_in(Platforms(built_in_sources()), pasted, public_only=False)
    assert (asked.identity.url, asked.title) == (url, title)


@pytest.mark.parametrize("reference", ["&#11;", "&#x1B;", "&#0008", "&#xFFFF;"])
def test_a_reference_to_a_control_character_does_not_lose_the_page(reference):
    markup = f"<pre>one{reference}\ntwo</pre><div>three{reference} <b>four</b> five &#20845;</div>"
    text = read_page(article(markup=markup).body, f"{SITE}/a").text
    assert PARAGRAPHS[0] in text
    assert text.split()[-6:] == ["one", "two", "three", "four", "five", "六"]


def test_markdown_that_was_edited_on_disk_is_still_shown_harmlessly():
    html = as_html(
        f"<script>x</script> [a](javascript:x) [b](/api/stop) ![c]({SITE}/c.png) [![d]({SITE}/d)]({SITE})"
    )
    element = lxml.html.fragment_fromstring(html)
    assert [(one.tag, one.get("href")) for one in element.iterdescendants()] == [
        ("a", f"{SITE}/c.png"),
        ("a", SITE),
        ("span", None),
    ]


@pytest.mark.parametrize(
    ("in_tab", "headings", "site", "title"),
    [
        ("Kilns | The Pottery", ["The Pottery", "Kilns"], "", "Kilns"),
        ("The Pottery - Kilns", [], "The Pottery", "Kilns"),
        ("柴窑_文化频道_某某网", [], "", "柴窑"),
        ("Wood ash - a second look", ["Wood ash - a second look"], "", "Wood ash - a second look"),
        ("北京-上海的慢车", [], "", "北京-上海的慢车"),
    ],
)
def test_a_title_loses_its_sites_name_and_nothing_else(in_tab, headings, site, title):
    assert own_title(in_tab, in_tab, headings, site) == title


async def test_a_reading_that_takes_too_long_is_stopped(monkeypatch):
    real, started = real_world(), []

    async def spawn(command, variables):
        started.append(await real.spawn(command, variables))
        monkeypatch.undo()
        return started[-1]

    monkeypatch.setattr(extracting, "TIMEOUT_S", 0.1)
    with pytest.raises(Refusal, match="too large or too tangled"):
        await extracting.extracted(evolve(real, spawn=spawn), article().body, SITE)
    assert [process.returncode not in (None, 0) for process in started] == [True]


@needs_chromium
async def test_chromium_draws_scripted_pages_and_photographs_lazy_pictures(tmp_path):
    site, real = library_site(), real_world()
    network = InProcessNetwork(dict.fromkeys(("blog.example", "mp.weixin.qq.com"), site))
    world = evolve(real, transport=network, resolve=network.resolve)
    async with (
        real.transport,
        product(tmp_path, settings=f"{LOCAL}library.use_chromium = true\n", world=world) as running,
    ):
        app = Archiving(running.tree, site)
        for address in (f"{SITE}/shell", "https://mp.weixin.qq.com/s/wechat"):
            task = await app.archive(address)
            assert (task["status"], task["source"], task["title"], task["note"]) == (
                "archived",
                "browser",
                TITLE,
                "",
            )
            assert PARAGRAPHS[1] in app.markdown(task)
        picture = Image.open(io.BytesIO(app.file(task, "screenshot.jpg").read_bytes()))
        assert 2900 < picture.height < 4000
        assert picture.getpixel((600, picture.height - 200)) == pytest.approx(RED, abs=12)
