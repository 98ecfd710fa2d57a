"""Other people's words and addresses, written into Markdown so that they stay words and addresses."""

import re
from urllib.parse import quote

from actors.contracts.platforms import web_url
from storage.records import clean_text

# An underscore inside a word, and a # or & that begins nothing, mean nothing to Markdown.
_MARKS = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#|&(?=#?\w+;)|\{(?=[{%])|!$")
_OPENS_A_BLOCK = re.compile(r"^\d+(?=[.)](?: |$))|^(?=[-+=:])")
# These reverse the text that follows them.
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")


def as_text(words: str) -> str:
    """One line that shows just these words, be it in a heading, a list, a table or a link."""
    line = _MARKS.sub(r"\\\g<0>", clean_text(_REORDERING.sub("", words), len(words)))
    # Not every reader of Markdown honours a backslash before a tag.
    return _OPENS_A_BLOCK.sub(r"\g<0>\\", line.replace("<", "&lt;").replace(">", "&gt;"))


def link(title: str, url: str) -> str:
    """Only the title, unless the address is a web address."""
    target = destination(url)
    return f"[{as_text(title) or as_text(url)}]({target})" if target else as_text(title)


def destination(url: str) -> str:
    """As it may stand between a link's round brackets. Nothing, unless it is a web address."""
    return quote(web_url(url), safe="%/:?#@!$&+,;=~")
