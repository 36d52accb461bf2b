"""Text that is read line by line, with errors that name the line."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.golden.ising.problems.base import LARGEST
from hopfab.readers.cells import check_commas

COUNT = re.compile(r"[0-9]{1,15}(\.0*)?")
HEAD = 8  # lines, among which a header must be

_BLANKS = ',;"\xa0\u202f\x1a'
_DECIMAL_COMMA = re.compile(r"(?m)^[\t ;]*+(?:-?[\d.]++[\t ;]++)++-?\d++,\d")


@dataclass(frozen=True)
class Lines:
    """The lines of a file that are neither blank nor comments, with spaces between their cells."""

    origin: str
    numbers: list[int]
    texts: list[str]

    @classmethod
    def of(cls, origin: str, content: bytes) -> Self:
        # Only comments and names may be in another encoding, and neither is used.
        text = content.decode(json.detect_encoding(content), "replace").replace("−", "-")
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if "," in text and _DECIMAL_COMMA.search(text):
            check_commas(origin, text)
            text = text.replace(",", ".")
        for blank in _BLANKS:
            text = text.replace(blank, " ")
        every = list(map(str.strip, text.split("\n")))
        numbers = [
            number
            for number, line in enumerate(every, 1)
            if line and line[0] not in "#%" and line[:2] not in ("c", "c ", "c\t")
        ]
        if not numbers:
            raise InputError(f"{origin}: holds nothing but blank lines and comments")
        return cls(origin, numbers, [every[number - 1] for number in numbers])

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: slice) -> "Lines":
        return Lines(self.origin, self.numbers[rows], self.texts[rows])

    def cells(self, row: int) -> list[str]:
        return self.texts[row].partition("#")[0].split()

    def place(self, row: int) -> str:
        return f"{self.origin}, line {self.numbers[row]}"

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.place(row)}: {message}")

    def count(self, row: int, cell: str) -> int:
        if not COUNT.fullmatch(cell):
            raise self.error(row, f"{cell[:40]!r} is not a count, such as 12")
        return int(float(cell))

    def values(self, row: int) -> list[float]:
        """The numbers on one line."""
        values = []
        for cell in self.cells(row):
            try:
                values.append(float(cell))
            except ValueError:
                raise self.error(row, f"{cell[:40]!r} is not a number, such as -1 or 0.5") from None
            if not abs(values[-1]) <= LARGEST:
                raise self.error(row, f"{cell[:40]!r} is not a number within ±{LARGEST:g}")
        return values

    def table(self, layout: str) -> Reals:
        """A row for each line, which has a number for each word of ``layout``."""
        width = len(layout.split())
        with contextlib.suppress(ValueError):
            table = np.loadtxt(self.texts, ndmin=2) if self.texts else np.empty((0, width))
            if table.shape == (len(self), width) and (np.abs(table) <= LARGEST).all():
                return table
        # NumPy is quick, but does not say where the fault is.
        rows = []
        for row, text in enumerate(self.texts):
            rows.append(self.values(row))
            if len(rows[-1]) != width:
                hint = ". Is the file cut off?" * (row == len(self) - 1 and len(rows[-1]) < width)
                raise self.error(row, f"{text[:40]!r} should be {width} numbers, `{layout}`{hint}")
        return np.array(rows)

    def check_count(self, found: int, promised: int, what: str) -> None:
        """Refuses a section, which ends with these lines, that is too short or too long."""
        if found != promised:
            hint = "Is the file cut off?" if found < promised else "Mend the header"
            raise self.error(
                -1, f"the {what} end after {found:,}, but {promised:,} are announced. {hint}"
            )


@contextlib.contextmanager
def blaming(place: str) -> Iterator[None]:
    """Puts ``place`` before an error that does not know where its input came from."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
