"""Tables for a terminal."""

from collections.abc import Sequence

from rich.cells import cell_len


def aligned(rows: Sequence[Sequence[str]], text_columns: int) -> list[str]:
    """Text to the left and figures to the right. A Chinese character takes two cells."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        room = " " * (widths[column] - cell_len(cell))
        return cell + room if column < text_columns else room + cell

    return ["  ".join(padded(column, cell) for column, cell in enumerate(row)) for row in rows]
