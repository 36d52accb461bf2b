"""Lists as aligned text."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def table(items: Sequence[T], row: Callable[[T], dict[str, str]], most: int = 40) -> Iterator[str]:
    """A blank line, the headings and a row for each item. Empty columns are left out."""
    if not (rows := list(map(row, items[:most]))):
        return
    columns = [
        [name, *(cells[name] or "-" for cells in rows)]
        for name in rows[0]
        if any(cells[name] for cells in rows)
    ]
    widths = [max(map(len, column)) for column in columns]
    yield ""
    for line in zip(*columns, strict=True):
        yield "  ".join(map(str.ljust, line, widths)).rstrip()
    if len(items) > most:
        yield f"and {len(items) - most:,} more, which --json lists"
