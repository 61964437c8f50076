"""Rows of text in aligned columns."""

from collections.abc import Sequence

from rich.cells import cell_len


def aligned(rows: Sequence[Sequence[str]], alignment: str) -> str:
    """`alignment` has a < or a > for each column. Chinese characters count as two cells."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        space = " " * (width - cell_len(cell))
        return cell + space if side == "<" else space + cell

    return "\n".join(
        "  ".join(padded(*each) for each in zip(row, widths, alignment, strict=True)).rstrip()
        for row in rows
    )
