"""A page's title, date and body. As a program, it reads an address and a page, and writes them as JSON."""

import re
import signal
import sys
from copy import deepcopy
from datetime import UTC, datetime, timedelta
from typing import Any

import lxml.html
import trafilatura
from lxml import etree
from trafilatura.settings import Extractor

from actors.library.archive.extracted import Extracted
from actors.library.archive.tidying import tidied
from actors.library.archive.titles import own_title
from actors.library.archive.transcribing import transcribed
from actors.sources.markup import absolute
from actors.sources.platforms.pages.document import HEADINGS, Element, words
from storage.packing import pack
from storage.records import clean_text

LONGEST_PAGE = 8_000_000
FEW_WORDS = 1500
ARTICLE_CHARACTERS = 500

_UNSPOKEN = ("script", "style", "template", "svg", "rt", "rp", "rtc")
# lxml holds no text with these in it.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NUMBERED = re.compile(r"&#(?:x0*([0-9a-f]{1,4})(?![0-9a-f])|0*([0-9]{1,5})(?![0-9]));?", re.IGNORECASE)
_WECHAT_TIME = re.compile(r"""\b(?:ct|create_time)\s*=\s*["'](\d{10})["']""")


def read_page(html: str, url: str) -> Extracted:
    page = _parsed(html)
    base = absolute(url, _first(page, "//base/@href")) or url
    has_scripts = any("json" not in script.get("type", "") for script in page.iter("script"))
    etree.strip_elements(page, "rt", "rp", "rtc", with_tail=False)
    stated = trafilatura.extract_metadata(_without_links(page), url)
    etree.strip_elements(page, *_UNSPOKEN, with_tail=False)
    headings = [words(heading) for heading in page.iter(*HEADINGS[:3])]
    title = own_title(_first(page, "//title/text()"), stated.title or "", headings, stated.sitename or "")
    all_words = " ".join(map(words, page.iter("body")))
    asks_for_password = any(one.get("type", "").lower() == "password" for one in page.iter("input"))
    refresh = _first(
        page, "//meta[translate(@http-equiv, 'REFSH', 'refsh') = 'refresh'][not(ancestor::noscript)]/@content"
    )
    onward = re.match(r"""\s*\d\s*;\s*url\s*=\s*['"]?([^'"]+)""", refresh, re.IGNORECASE)
    is_one_article = "article" in (stated.pagetype or "") or len(page.findall(".//article")) == 1
    wechat_author = _first(page, "//*[@id='js_name']/text()")
    text, markdown = transcribed(_body(tidied(page, base)), title)
    is_home_page = url.rstrip("/").count("/") < 3
    is_article = not is_home_page and (is_one_article or len(text) >= ARTICLE_CHARACTERS)
    return Extracted(
        title,
        text,
        markdown,
        clean_text(stated.description or "", 1000),
        wechat_author or stated.author or "",
        _wechat_day(html) or stated.date or "",
        tuple(clean_text(tag, 60) for tag in (*(stated.categories or ()), *(stated.tags or ()))[:10]),
        "article" if is_article else "webpage",
        all_words if len(all_words) <= FEW_WORDS else "",
        has_scripts,
        asks_for_password,
        absolute(base, onward[1]) if onward else "",
    )


def _parsed(html: str) -> Any:
    # Old sites go on after they have closed the document, and browsers show that.
    unclosed = re.sub(r"</(?:body|html)\s*>", "", html[:LONGEST_PAGE], flags=re.IGNORECASE)
    printable = _NUMBERED.sub(_unless_unprintable, _UNPRINTABLE.sub("", unclosed))
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(printable.encode(errors="replace") or b" ", parser)
    return lxml.html.document_fromstring("<p></p>") if root is None else root


def _unless_unprintable(reference: re.Match[str]) -> str:
    """A space, since what stands on either side could otherwise join into another reference."""
    character = chr(int(reference[1], 16) if reference[1] else int(reference[2]))
    return " " if _UNPRINTABLE.match(character) else reference[0]


def _first(page: Any, path: str) -> str:
    return next((" ".join(found.split()) for found in page.xpath(path) if found.strip()), "")


def _without_links(page: Any) -> Any:
    """A date in the address of another page would be taken for this one's."""
    copy = deepcopy(page)
    for anchor in copy.iter("a"):
        if re.search(r"20\d\d", anchor.get("href", "")):
            del anchor.attrib["href"]
    return copy


def _body(page: Any) -> Element | None:
    # WeChat hides its article until a script has run.
    for article in page.xpath("//*[@id='js_content']"):
        page = lxml.html.document_fromstring("<article></article>")
        article.attrib.clear()
        article.tail = None
        page.find(".//article").append(article)
    options = Extractor(comments=False, formatting=True, images=True, links=True)
    body: Element | None = getattr(trafilatura.bare_extraction(deepcopy(page), options=options), "body", None)
    if body is not None and len(words(body)) < options.min_extracted_size:
        # It takes so short a text for a failure, and falls back on every word in one lump.
        options.min_extracted_size = 1
        body = getattr(trafilatura.bare_extraction(page, options=options), "body", body)
    return body


def _wechat_day(html: str) -> str:
    """Only a script knows it, and it is Beijing's."""
    found = _WECHAT_TIME.search(html) if "js_content" in html else None
    return (
        (datetime.fromtimestamp(int(found[1]), UTC) + timedelta(hours=8)).date().isoformat() if found else ""
    )


if __name__ == "__main__":
    # Ctrl+C reaches every process of the terminal, and the parent decides when this one ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    address, _, document = sys.stdin.buffer.read().decode().partition("\n")
    sys.stdout.buffer.write(pack(read_page(document, address)).encode())
