"""Standard input from a pipe or a file. Windows' shells send GBK or UTF-8, whatever Python's locale says."""

import io
from typing import BinaryIO


class PipedInput(io.TextIOWrapper):
    """Decodes each read by what it holds. Sizes count bytes."""

    def __init__(self, pipe: BinaryIO) -> None:
        super().__init__(pipe, encoding="utf-8")
        self._pipe = pipe

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return _text_of(self._pipe.readline(size))

    def read(self, size: int | None = -1, /) -> str:
        return _text_of(self._pipe.read(-1 if size is None else size))


def _text_of(data: bytes) -> str:
    from storage.decoding import decode

    return decode(data).replace("\r\n", "\n")
