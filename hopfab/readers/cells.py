"""From the bytes of a text table to rows of cells, and from a cell to a number."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator

from hopfab.golden.errors import InputError
from hopfab.golden.limits import MAX_UNITS
from hopfab.readers.sheet import check_size

Row = tuple[int, list[str]]
"""A line's number, and its cells."""

_DELIMITERS = "\t;, "
_LONGEST_LINE = 64 * MAX_UNITS
_SAMPLE_LINES, _SAMPLE_LENGTH = 8, 2000
_WORDS = {"": math.nan, "?": math.nan, "true": 1.0, "false": 0.0}
_SPELLINGS = str.maketrans("−–－＋,．_", "---+.. ")
_THOUSANDS = re.compile(r"\D?[1-9]\d{0,2},\d{3}")
_WITH_COMMA = re.compile(r"(?<![^\s\"])[-+−]?\d++,\d++(?![^\s\"])")


def number(cell: str) -> float | None:
    """What a cell spells, finite or not; NaN for a gap, and None for text."""
    try:
        return float(cell.translate(_SPELLINGS))
    except ValueError:
        return _WORDS.get(cell.strip().lower())


def is_gap(cell: str) -> bool:
    return cell.strip() in ("", "?")


def filled(cells: Iterable[str]) -> list[str]:
    """The cells that are not empty, without the spaces around them."""
    return [cell.strip() for cell in cells if cell.strip()]


class Values(dict[str, float]):
    """Looks up a cell's value: finite, or NaN for a gap. Any other cell raises `KeyError`.

    Patterns have only a few spellings, so remembering them leaves no Python to run for a cell.
    """

    _REMEMBERED = 4096

    def __init__(self, delimiter: str = "") -> None:
        self._points = delimiter == ","  # whether decimals are known to take a point
        self._grouped = ""  # a cell such as 1,200

    def __missing__(self, cell: str) -> float:
        value = number(cell)
        if value is None:
            raise KeyError(cell, "is not a plain number, such as -1 or 0.5")
        if not (math.isfinite(value) or is_gap(cell)):
            raise KeyError(cell, "is not a finite number")
        self._points |= "." in cell
        if "," in cell and _THOUSANDS.fullmatch(cell.strip()):
            self._grouped = cell
        if self._points and self._grouped:
            other = f"has a point, so {self._grouped!r} " * (cell != self._grouped)
            raise KeyError(
                cell, f"{other}may be thousands or a decimal; write it without the comma"
            )
        if len(self) < self._REMEMBERED:
            self[cell] = value
        return value


def split(origin: str, content: bytes) -> tuple[str, Iterator[Row]]:
    """The delimiter, and the rows that are not blank."""
    check_size(origin, max(map(content.count, (b"\n", b"\r"))), 0)
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{origin}, line {line}: not Unicode text, an image or a .npy array; "
            "save a table as CSV in UTF-8"
        ) from error
    lines = io.StringIO(text, newline=None).readlines()
    if max(map(len, lines), default=0) > _LONGEST_LINE:
        raise InputError(
            f"{origin}: a line is longer than {_LONGEST_LINE:,} characters; "
            f"a row has at most {MAX_UNITS:,} values"
        )
    sample = [line for line in lines if line.strip("\n" + _DELIMITERS)][-_SAMPLE_LINES:]
    delimiter = max(_DELIMITERS, key=lambda delimiter: _merit(origin, sample, delimiter))
    if delimiter.isspace() and "," in text:
        check_commas(origin, "".join(lines))
    return delimiter, _rows(origin, lines, delimiter, strict=True)


def check_commas(origin: str, text: str) -> None:
    """Refuses cells between blanks whose commas may all mark thousands as well as decimals."""
    first = _WITH_COMMA.search(text)
    if first and all(_THOUSANDS.fullmatch(cell[0]) for cell in _WITH_COMMA.finditer(text)):
        line = text.count("\n", 0, first.start()) + 1
        raise InputError(
            f"{origin}, line {line}: {first[0]!r} may be thousands or a decimal; "
            "write it without the comma"
        )


def ragged(origin: str, first: Row, row: Row) -> InputError:
    """The error for a row that is not as long as the first."""
    (start, top), (line, cells) = first, row
    if {len(top), len(cells)} == {1, 2} and all(
        number(",".join(each)) is not None for each in (top, cells)
    ):
        hint = "In a single column, decimals need a point"
    else:
        hint = f"Is a value missing, the file cut off, or line {start} a title to delete?"
    return InputError(
        f"{origin}, line {line}: a row of {len(cells)}, but line {start} has {len(top)} cells; "
        f"every row must be as long. {hint}"
    )


def _merit(origin: str, sample: list[str], delimiter: str) -> tuple[int, int]:
    """The right delimiter uncovers the most numbers, and then cuts the fewest names apart."""
    starts = [line[:_SAMPLE_LENGTH] for line in sample]
    cells = [cell for _, row in _rows(origin, starts, delimiter, strict=False) for cell in row]
    return sum(bool(cell.strip()) and number(cell) is not None for cell in cells), -len(cells)


def _rows(origin: str, lines: Iterable[str], delimiter: str, *, strict: bool) -> Iterator[Row]:
    if delimiter == " ":
        lines = (" ".join(line.split()) + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(
            f"{origin}, line {reader.line_num}: not a table, or a quotation is left open ({error})"
        ) from error
