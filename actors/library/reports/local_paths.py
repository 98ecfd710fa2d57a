"""Takes paths on this computer out of other people's words, since a report may be passed on."""

import re
from pathlib import Path
from urllib.parse import unquote

from actors.contracts.platforms import web_url

_STARTS = r"file:[/\\]|[a-z]:[/\\]|\\\\(?=\w)|~[/\\]|/(?:home|users|root|tmp|mnt|media|volumes|private|var/folders)/"
_PLAIN = r"""[^\s/\\"<>|，。；）”]"""
# A space belongs to a path if another folder follows, or a file's ending.
_REST = (
    rf"(?:(?:{_PLAIN}+(?: {_PLAIN}+){{0,4}})?[/\\])*(?:(?:{_PLAIN}+ ){{1,4}}{_PLAIN}+\.\w{{2,5}}\b|{_PLAIN}*)"
)


class LocalPaths:
    def __init__(self, home: Path) -> None:
        own = "|".join(re.escape(spelling) for spelling in (str(home), home.as_posix()))
        self._path = re.compile(rf"(?<![a-z0-9])(?:{_STARTS}|{own}){_REST}", re.IGNORECASE | re.ASCII)

    def hidden_in(self, words: str) -> str:
        return self._path.sub("…", words)

    def link(self, url: str) -> str:
        """A viewer's address can hold the path of the file that it shows."""
        return "" if self._path.search(unquote(url)) else web_url(url)
