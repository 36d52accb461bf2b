"""The text of a labelled table: which rows are headings, which columns are features."""

from array import array
from collections.abc import Callable, Sequence
from itertools import chain, islice

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.readers import headings
from hopfab.readers.cells import Row, Values, filled, number, ragged, split
from hopfab.readers.sheet import Sheet, check_size

_SAMPLE_ROWS = 24
_MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})
_LABEL_HEADINGS = frozenset({"class", "digit", "label", "target"})


class _Features(Values):
    """Takes no gaps."""

    def __missing__(self, cell: str) -> float:
        if cell.strip().lower() in _MISSING:
            raise KeyError(cell, "is missing")
        return super().__missing__(cell)


def read_features(
    origin: str, content: bytes, count: Callable[[int], int]
) -> tuple[Sheet, list[str]]:
    """The features, whose ``count`` follows from the number of columns; and the last column."""
    delimiter, rows = split(origin, content)
    sample = list(islice(rows, _SAMPLE_ROWS))
    header, data = _below_headings(origin, sample)
    start, top = data[0]
    header = [""] * (len(header) == len(top) - 1 and top[0] == "1") + header  # R has no corner
    header = header if len(header) == len(top) else []
    used = _used([header, *(cells for _, cells in data)], len(top))
    blank = sorted(set(range(len(top))) - set(used))
    if header and len(used) > 2 and _numbers_rows(origin, header[used[0]], header[used[-1]]):
        del used[0]
    features = used[: count(len(used))]
    check_size(origin, content.count(b"\n"), len(features))

    def place(line: int, column: int) -> str:
        name = f" ({header[column][:40]!r})" if header and header[column] else ""
        return f"{origin}, line {line}, column {column + 1}{name}"

    values, numbers, lines, last = _Features(delimiter), array("d"), [], []
    for line, cells in chain(data, rows):
        if len(cells) != len(top):
            raise ragged(origin, data[0], (line, cells))
        for column in blank:
            if cells[column].strip():
                raise missing(place(start, column))
        try:
            numbers.fromlist([values[cells[column]] for column in features])
        except KeyError as error:
            column = next(column for column in features if cells[column] == error.args[0])
            raise _unusable(place(line, column), *error.args) from None
        lines.append(line)
        last.append(cells[used[-1]])
    return Sheet(origin, np.frombuffer(numbers).reshape(len(lines), -1), lines=lines), last


def _below_headings(origin: str, sample: list[Row]) -> tuple[list[str], list[Row]]:
    """The last row above the data, if there is one, and the data."""
    rows = [cells for _, cells in sample]
    if all(number(word) is None for cells in rows for word in filled(cells)):
        raise InputError(
            f"{origin}: holds only text, but features are numbers, as in 5.1,3.5,setosa; "
            "make a column of 0 and 1 for each word"
        )
    used = _used(rows, len(rows[-1]))
    alike = [
        [cells[each] for each in used] if len(cells) == len(rows[-1]) else cells for cells in rows
    ]
    above = next(
        (row for row, cells in enumerate(alike) if not _is_heading(cells, len(used))), None
    )
    if above is None:  # the features are all words, which is for the first row of them to tell
        above = min(1, len(rows) - 1)
    else:
        below = alike[above:]
        headings.pass_over(origin, sample[:above], lambda cells: _may_be_data(cells, below))
        if _numbers_columns(below[0], below[1:]):
            headings.pass_over(origin, [sample[above]])
            above += 1
    return rows[above - 1] if above else [], sample[above:]


def _used(rows: Sequence[list[str]], width: int) -> list[int]:
    """The columns that are not empty in all the rows of this width."""
    columns = zip(*(cells for cells in rows if len(cells) == width), strict=True)
    return [place for place, column in enumerate(columns) if filled(column)]


def _is_heading(cells: list[str], width: int) -> bool:
    """Whether a row is a title or a header, above data of this width."""
    if _is_scikit_title(cells, width):
        return True
    if len(cells) != width:
        words = [number(cell) is None for cell in filled(cells)]
        return 2 * sum(words) >= len(words)
    features = filled(cells[:-1] or cells)
    named = all(number(cell) is None for cell in features)
    return named and not _MISSING.issuperset(map(str.lower, features))


def _is_scikit_title(cells: list[str], width: int) -> bool:
    """Whether a row is the numbers of rows and of features, and then the labels' names."""
    words = filled(cells)
    named = all(number(word) is None for word in words[2:])
    return len(words) > 3 and named and words[1] == str(width - 1)


def _may_be_data(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row above the data ends as the data do, or has spoilt numbers for features."""
    words, width = filled(cells), len(below[0])
    if len(words) == 1:
        return headings.is_delimited_otherwise(cells)
    if _is_scikit_title(cells, width) or words[-1].lower() in _LABEL_HEADINGS:
        return False
    if len(words) == width and (number(words[-1]) is not None or headings.are_spoilt(words)):
        return True
    if words[-1] in {row[-1].strip() for row in below}:
        return len(words) == width or headings.are_spoilt(words[:-1])
    return "." in words[0] and all(number(word) is not None for word in words[:-1])


def _numbers_columns(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row is numbers that head columns, such as 0, 1, 2…, by its unlike last cell."""
    counted, last = cells[not cells[0].strip() : -1], cells[-1].strip()
    if not below or last in {row[-1].strip() for row in below}:
        return False
    if last.lower() in _LABEL_HEADINGS - {"digit"}:  # which may well be a label
        return True
    if len(counted) < 2 or counted != list(map(str, range(len(counted)))):
        return False
    if last == str(len(counted)):  # and 0, 1, 2 alone may well be data
        return len(counted) > 2 or not all(cell.isdigit() for cell in below[0])
    return number(last) is None and number(below[0][-1]) is not None


def _numbers_rows(origin: str, first: str, last: str) -> bool:
    """Whether a header with these ends says that the first column only names the rows."""
    if first.strip().lower() not in _LABEL_HEADINGS:
        return headings.heads_names(first)
    if last.strip().lower() not in _LABEL_HEADINGS:
        raise InputError(f"{origin}: the column {first!r} comes first, but the label must be last")
    return False


def missing(place: str) -> InputError:
    return InputError(f"{place}: a value is missing; fill it in, or delete the row")


def _unusable(place: str, cell: str, reason: str) -> InputError:
    if cell.strip().lower() in _MISSING:
        return missing(place)
    if number(cell) is None:
        reason = (
            "is text, and only the label in the last column may be; "
            "mend it, delete its column, or make a column of 0 and 1 for each word"
        )
    return InputError(f"{place}: {cell[:40]!r} {reason}")
