"""A text file, read a piece at a time so that its size does not matter."""

import codecs
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from typing import TypeAlias

from actors.sources.importers import contents
from storage.decoding import SAMPLE_BYTES, encoding_of

Opener: TypeAlias = Callable[[], AbstractContextManager[io.BufferedIOBase]]

# Takeout's HTML has some 140 kB of styles before its first record.
OPENING_BYTES = 512 * 1024
BLANKS = "\ufeff \t\r\n"
# No record is this long. More text without the start of another is handed over as it is.
_LONGEST_STRETCH = 4 * contents.MEGABYTE
_LONGEST_START = 500
_LINE_START = re.compile(r"(?<=[\r\n])")


class Document:
    """Making one looks the file over, so that one that is too large is refused before any of it is imported."""

    def __init__(self, opener: Opener, name: str) -> None:
        self.name = name
        # False if unpacking meets damage. The text is then what comes before it.
        self.whole = False
        # The fraction that has been read.
        self.done = 0.0
        self._opener, self._size = opener, 0
        opening, sample = bytearray(), bytearray()
        with opener() as stream, suppress(*contents.DAMAGE):
            for piece in contents.pieces(stream, name):
                self._size += len(piece)
                if len(opening) < OPENING_BYTES:
                    opening += piece
                # The first character that tells the encoding may come late.
                if len(sample) < SAMPLE_BYTES and not (sample and piece.isascii()):
                    sample += piece
            self.whole = True
        self._decoder = codecs.getincrementaldecoder(encoding_of(bytes(sample)))
        self.opening = self._decoder("replace").decode(opening).lstrip(BLANKS)

    def text(self) -> str:
        # Composing it all in one call would hold every thread still, for 50 ms a megabyte.
        return "".join(_composed(line) for line in "".join(self._pieces()).splitlines(keepends=True))

    def lines(self) -> Iterator[str]:
        return (line for line, _ in self.stretches(_LINE_START))

    def stretches(self, record_start: re.Pattern[str]) -> Iterator[tuple[str, bool]]:
        """The text, cut before each record, and whether that stretch is the last."""
        held = ""
        for piece in self._pieces():
            start, unsearched = 0, max(1, len(held) - _LONGEST_START)
            held += piece
            for found in record_start.finditer(held, unsearched):
                yield _composed(held[start : found.start()]), False
                start = found.start()
            held = held[start:]
            if len(held) > _LONGEST_STRETCH:
                yield held, False
                held = ""
        yield _composed(held), True

    def _pieces(self) -> Iterator[str]:
        decoder, position, begun = self._decoder("replace"), 0, False
        with self._opener() as stream, suppress(*contents.DAMAGE):
            for piece in contents.pieces(stream, self.name):
                position += len(piece)
                self.done = position / max(position, self._size)
                text = decoder.decode(piece)
                if text := text if begun else text.lstrip(BLANKS):
                    begun = True
                    yield text


def _composed(text: str) -> str:
    """A Mac may write an accent apart from its letter."""
    return unicodedata.normalize("NFC", text)
