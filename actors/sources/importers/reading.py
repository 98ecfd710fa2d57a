"""What every importer yields."""

from collections.abc import Iterator
from typing import TypeAlias

from attrs import frozen

from storage.records import Event
from storage.wording import Text


@frozen
class Feed:
    url: str
    title: str


@frozen
class Skipped:
    """A record that was left out. Equal reasons are counted together."""

    reason: Text


@frozen
class Unfinished:
    """Part of the file could not be read. What came before still counts, and the import is partial."""

    reason: Text


Record: TypeAlias = Event | Feed | Skipped | Unfinished
# Each record with the fraction of the file that is done.
Reading: TypeAlias = Iterator[tuple[Record, float]]

UNREADABLE = Skipped(Text("无法读取的记录", "unreadable record"))
NOT_WEB = Skipped(Text("不是网页链接", "not a web link"))
REPEATED_LINK = Skipped(Text("重复的链接", "repeated link"))
CUT_SHORT = Unfinished(
    Text(
        "文件不完整，只导入了中断之前的部分。",
        "The file is cut short, so only what came before the break was imported.",
    )
)
