"""Trafilatura's tree as plain text and as Markdown. Its own Markdown would let a page's words be markup."""

import re
from collections.abc import Iterator
from itertools import groupby

from attrs import frozen

from actors.library.archive.extracted import LONGEST_TEXT
from actors.library.markdown import as_text, destination
from actors.sources.platforms.pages.document import Element
from storage.records import clean_text

DEEPEST = 24

_BLOCKS = ("p", "head", "list", "item", "quote", "table", "div", "body", "main", "row", "cell")
_EMPHASIS = {"#b": "**", "#i": "*"}


@frozen
class _Piece:
    text: str
    # None for words that are still to be escaped, which is done to a whole run of them.
    markdown: str | None = None


@frozen
class _Block:
    text: str
    markdown: str


_BREAK = _Piece("\n", "\n")


def transcribed(body: Element | None, title: str) -> tuple[str, str]:
    """Less a heading that only repeats the title."""
    kept, size = list[_Block](), 0
    for number, block in enumerate([] if body is None else _blocks(body, 0)):
        if size < LONGEST_TEXT and not (number < 5 and block.text and as_text(block.text) == as_text(title)):
            kept.append(block)
            size += len(block.text)
    return "\n\n".join(b.text for b in kept if b.text), "\n\n".join(b.markdown for b in kept)


def _blocks(element: Element, depth: int) -> Iterator[_Block]:
    pieces = [_Piece(element.text or "")]
    for child in element:
        if depth < DEEPEST and (child.tag in _BLOCKS or _is_listing(child)):
            yield from _paragraphs(pieces)
            yield from (block for block in _block(child, depth + 1) if block.markdown)
            pieces = []
        else:
            pieces += _inline(child, depth + 1)
        pieces.append(_Piece(child.tail or ""))
    yield from _paragraphs(pieces)


def _block(element: Element, depth: int) -> Iterator[_Block]:
    if element.tag == "code":
        code = "".join(_verbatim(element)).strip("\n")
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        yield _Block(code, f"{fence}\n{code}\n{fence}")
    elif element.tag == "head":
        level = re.fullmatch("h([2-6])", element.get("rend", ""))
        line = _one_line(element, depth)
        yield _Block(line.text, line.markdown and f"{'#' * int(level[1] if level else 2)} {line.markdown}")
    elif element.tag == "list":
        yield _list(element, depth)
    elif element.tag == "table":
        yield _table(element, depth)
    elif element.tag == "quote":
        inner = _joined(list(_blocks(element, depth)), "\n\n")
        yield _Block(inner.text, inner.markdown and _indented(inner.markdown, "> ", "> "))
    else:
        yield from _blocks(element, depth)


def _list(element: Element, depth: int) -> _Block:
    entries = list[_Block]()
    for item in element:
        if (inner := _joined(list(_blocks(item, depth)), "\n\n")).markdown:
            mark = f"{len(entries) + 1}. " if element.get("rend") == "ol" else "- "
            entries.append(_Block(inner.text, _indented(inner.markdown, mark, " " * len(mark))))
    return _joined(entries, "\n")


def _table(element: Element, depth: int) -> _Block:
    cells = ([_one_line(cell, depth) for cell in row] for row in element)
    rows = [row for row in cells if any(cell.markdown for cell in row)]
    width = max(map(len, rows), default=0)
    # Only the first row needs every column.
    lines = [
        [re.sub(r"(?<!\\)\|", r"\|", cell.markdown) for cell in row]
        + [""] * (0 if number else width - len(row))
        for number, row in enumerate(rows)
    ]
    lines[1:1] = [["---"] * width] if rows else []
    text = "\n".join(" ".join(cell.text for cell in row) for row in rows)
    return _Block(text, "\n".join(f"| {' | '.join(line)} |" for line in lines))


def _inline(element: Element, depth: int) -> list[_Piece]:
    if element.tag == "lb":
        return [_BREAK]
    if element.tag == "graphic":
        source = destination(element.get("src", ""))
        return [_Piece("", f"![{as_text(element.get('alt', ''))}]({source})")] if source else []
    if depth >= DEEPEST:
        return [_Piece("".join(_verbatim(element)))]
    pieces = [_Piece(element.text or "")]
    for child in element:
        pieces += [*_inline(child, depth + 1), _Piece(child.tail or "")]
    if element.tag in _BLOCKS:
        return [*pieces, _BREAK]
    inner = _line([_Piece(" ") if piece is _BREAK else piece for piece in pieces])
    if not inner.markdown or not (marked := _marked(element, inner)):
        return pieces
    spoken = "".join(piece.text for piece in pieces)
    return [
        _Piece(" " * spoken[:1].isspace()),
        _Piece(inner.text, marked),
        _Piece(" " * spoken[-1:].isspace()),
    ]


def _marked(element: Element, inner: _Block) -> str:
    if element.tag == "ref" and (target := destination(element.get("target", ""))):
        return f"[{inner.markdown}]({target})"
    # Beside another backtick, or a table's bar, code could end early and leave the rest as markup.
    is_code = element.tag == "code" or element.get("rend") == "#t"
    if is_code and inner.text and not re.search("[`|<]", inner.text):
        return f"`{inner.text}`"
    mark = _EMPHASIS.get(element.get("rend", ""), "")
    return f"{mark}{inner.markdown}{mark}" if mark and inner.text and _stands_alone(element) else ""


def _stands_alone(element: Element) -> bool:
    """Inside a sentence, and above all beside Chinese punctuation, Markdown would often show the stars themselves."""
    parent = element.getparent()
    if parent is None or parent.tag != "p" or len(parent) > 1:
        return False
    return not f"{parent.text or ''}{element.tail or ''}".strip()


def _paragraphs(pieces: list[_Piece]) -> Iterator[_Block]:
    lines = (_line(list(run)) for is_break, run in groupby(pieces, lambda one: one is _BREAK) if not is_break)
    return (line for line in lines if line.markdown)


def _one_line(element: Element, depth: int) -> _Block:
    return _line([_Piece(" ") if piece is _BREAK else piece for piece in _inline(element, depth)])


def _line(pieces: list[_Piece]) -> _Block:
    written = list[str]()
    for is_words, run in groupby(
        (one for one in pieces if one.text or one.markdown), lambda one: not one.markdown
    ):
        if is_words:
            spoken = "".join(piece.text for piece in run)
            written += [" " * spoken[0].isspace(), as_text(spoken), " " * spoken[-1].isspace()]
        else:
            written.append("".join(piece.markdown or "" for piece in run).replace("``", "` `"))
    text = clean_text("".join(piece.text for piece in pieces), LONGEST_TEXT)
    return _Block(text, " ".join("".join(written).split()))


def _is_listing(element: Element) -> bool:
    if element.tag != "code" or (element.tail or "").strip():
        return False
    return bool(re.search("[\n`<]", "".join(_verbatim(element)).strip()))


def _verbatim(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        yield "\n" if child.tag == "lb" else "".join(map(str, child.itertext()))
        yield child.tail or ""


def _joined(blocks: list[_Block], gap: str) -> _Block:
    return _Block(gap.join(b.text for b in blocks if b.text), gap.join(b.markdown for b in blocks))


def _indented(markdown: str, first: str, rest: str) -> str:
    return first + f"\n{rest}".join(markdown.splitlines())
