"""What every format is read into, before its numbers are given a meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from hopfab.golden.errors import InputError
from hopfab.golden.limits import MAX_FILE_BYTES, MAX_ROWS, MAX_UNITS


@dataclass(frozen=True, eq=False)
class Sheet:
    """The rows of numbers in one file or array.

    Attributes:
        origin: What messages call it.
        values: Two-dimensional. NaN marks a gap: a NaN in the input never gets this far.
        names: One for each row, or none.
        shape: Height and width, if each row is a picture.
        lines: In a text file, the line of each row.
        first_column: In a text file, the column of each row's first value.
    """

    origin: str
    values: NDArray[Any]
    names: Sequence[str] = ()
    shape: tuple[int, int] | None = None
    lines: Sequence[int] = ()
    first_column: int = 1

    @property
    def size(self) -> str:
        """The size of a row, in words."""
        if self.shape:
            return f"{self.shape[1]}×{self.shape[0]} pixels"
        return f"{self.values.shape[1]:,} value{'s' * (self.values.shape[1] != 1)}"

    def place(self, row: int, column: int) -> str:
        """Where a value stands: counted from 1 in a text file, and as an index in an array."""
        if self.lines:
            return f"line {self.lines[row]}, column {column + self.first_column}"
        index = (row, *divmod(column, self.shape[1])) if self.shape else (row, column)
        return f"index {list(index)}"

    def first(self, marked: NDArray[Any]) -> tuple[Any, str]:
        """The first marked value, and its place."""
        row, column = divmod(int(marked.argmax()), marked.shape[1])
        return self.values[row, column], self.place(row, column)


def check_size(origin: str, rows: int, columns: int) -> None:
    """Refuses what is past the limits. Readers call it before they allocate."""
    if columns > MAX_UNITS:
        raise InputError(
            f"{origin}: {columns:,} values for one state, but a network has at most "
            f"{MAX_UNITS:,} units; scale the patterns down"
        )
    if rows > MAX_ROWS or rows * columns > MAX_FILE_BYTES:
        raise InputError(
            f"{origin}: too large; the limits are {MAX_ROWS:,} rows and {MAX_FILE_BYTES:,} values "
            "at a time, so split it"
        )
