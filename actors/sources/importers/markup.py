"""A flat scan of HTML. Exports leave tags open and ampersands bare, which misleads tree builders."""

import html
import re
from collections.abc import Iterator
from html.entities import html5
from typing import NamedTuple

COMMENT = r"<!--.*?(?:-->|\Z)"
# Possessive and bounded, so that damaged markup is not scanned over and over.
_TAG = re.compile(
    COMMENT + r"""|<(/?[a-zA-Z]\w*+)((?:[^<>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=){0,200}+)>""", re.DOTALL
)
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_REFERENCE = re.compile(r"&(#\d{1,8};|#[xX][0-9a-fA-F]{1,8};|\w{1,32};)")


# A tuple is much quicker to make than a frozen class, and a history has millions of tags.
class Tag(NamedTuple):
    # In lower case, with the slash of a closing tag.
    name: str
    written_attributes: str
    text_before: str
    end: int

    @property
    def attributes(self) -> dict[str, str]:
        found = _ATTRIBUTE.findall(self.written_attributes)
        return {name.lower(): unescape("".join(value)) for name, *value in found}


def tags(text: str) -> Iterator[Tag]:
    before, position = "", 0
    for found in _TAG.finditer(text):
        before += text[position : found.start()]
        position = found.end()
        if found[1]:
            yield Tag(found[1].lower(), found[2], unescape(before), position)
            before = ""


def unescape(text: str) -> str:
    """Only whole references count: `html.unescape` would find a ® in a link's `&region=`."""
    return _REFERENCE.sub(_character, text) if "&" in text else text


def _character(reference: re.Match[str]) -> str:
    if reference[1].startswith("#"):
        return html.unescape(reference[0])
    return html5.get(reference[1], reference[0])
