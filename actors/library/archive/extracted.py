"""What is read out of a page. It is apart from the reading, whose imports are heavy."""

from attrs import field, frozen

from actors.library.markdown import as_text
from actors.taste.words import shortened
from storage.records import clean_text

LONGEST_TEXT = 1_000_000
TITLE_COLUMNS = 80


def _line(words: str) -> str:
    return clean_text(words, 300)


@frozen
class Extracted:
    title: str = field(default="", converter=_line)
    # The body, as plain text and as Markdown.
    text: str = ""
    markdown: str = ""
    # What the page says of itself.
    description: str = ""
    author: str = field(default="", converter=_line)
    date: str = ""
    tags: tuple[str, ...] = ()
    kind: str = "webpage"
    # All the words on a page that has few, whether or not they are its body.
    all_words: str = ""
    has_scripts: bool = False
    asks_for_password: bool = False
    # Where a <meta> refresh sends the reader.
    refresh_url: str = ""


def of_plain_text(written: str) -> Extracted:
    """Each line is a paragraph, and the first stands in for a title."""
    lines = [clean for line in written[:LONGEST_TEXT].splitlines() if (clean := clean_text(line, len(line)))]
    title = shortened(lines[0], TITLE_COLUMNS) if lines else ""
    return Extracted(title, "\n\n".join(lines), "\n\n".join(map(as_text, lines)), kind="text")
