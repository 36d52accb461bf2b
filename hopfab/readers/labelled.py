"""Labelled tables: rows of real features, with the label in the last column."""

import math
import unicodedata
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.readers import headings
from hopfab.readers.arrays import read_array
from hopfab.readers.cells import Row, Values, filled, number, split
from hopfab.readers.sheet import Sheet, check_size
from hopfab.readers.sources import Source, content_of, paths_in

_MOST_HEADINGS = 20
_MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})
_LABEL_HEADINGS = frozenset({"class", "digit", "label", "target"})


@dataclass(frozen=True, eq=False)
class Table(Sheet):
    """A sheet whose ``values`` are all given. If they are sequences, ``shape`` is that of one.

    Attributes:
        labels: One for each row, or none if they were not asked for.
    """

    labels: Sequence[str] = ()

    def row(self, row: int) -> str:
        """Where a row stands, for a message."""
        return f"{self.origin}, " + (f"line {self.lines[row]}" if self.lines else f"row {row}")


def read_labelled(source: Source, what: str, labels: Any = None) -> Table:
    """Features and labels. If the ``labels`` are given apart, every column is a feature."""
    table, last = _read(source, what, lambda width: width - (labels is None))
    if labels is not None:
        last = np.ravel(np.asarray(labels, object)).tolist()
        if len(last) != len(table.values):
            raise InputError(f"{what}: {len(table.values):,} rows cannot have {len(last):,} labels")
    spellings = {cell: spelled(cell) for cell in set(last)}
    named = [spellings[cell] for cell in last]
    if "" in spellings.values():
        raise InputError(
            f"{table.row(named.index(''))}: the label is missing; give it, or delete the row"
        )
    return replace(table, labels=named)


def read_rows(source: Source, what: str, inputs: int) -> Table:
    """Rows of so many features. A label after them is passed over."""
    table, _ = _read(source, what, lambda width: width - (width == inputs + 1))
    if table.values.shape[1] != inputs:
        raise InputError(
            f"{table.origin}: a row has {table.size}, but the network has {inputs:,} inputs, "
            "which a label may follow"
        )
    return table


def in_order(labels: Sequence[str]) -> list[str]:
    """Each label once: numbers by size, and then words."""
    sizes = {label: number(label) for label in set(labels)}
    return sorted(
        sizes, key=lambda label: (math.inf if sizes[label] is None else sizes[label], label)
    )


def spelled(cell: object) -> str:
    """One spelling for each label, such as ``1`` for ``1.0``; and none for a missing one."""
    text = cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
    text = unicodedata.normalize("NFC", text.strip())
    if cell is None or text.lower() in ("", "?", "nan", "<na>"):
        return ""
    value = number(text) if "." in text else None
    return str(int(value)) if value is not None and value.is_integer() else text


def _read(source: Source, what: str, features: Callable[[int], int]) -> tuple[Table, list[Any]]:
    """The features, whose number follows from a row's width; and the last column."""
    paths = paths_in(source)
    if len(paths) > 1:
        raise InputError(f"{what} must be in one file, not {len(paths)}")
    content = content_of(paths[0]) if paths else None
    if isinstance(content, bytes):
        return _of_text(str(paths[0]), content, features)
    origin = content.origin if content else what
    try:
        given = np.atleast_2d(content.values if content else np.asarray(source))
    except ValueError as error:
        raise InputError(f"{origin}: the rows differ in length; all must be as long") from error
    if content and content.shape:
        given = given.reshape(-1, *content.shape)
    if given.ndim > 3 or not given.size:
        raise InputError(f"{origin}: the shape {given.shape} is not rows, or sequences of rows")
    steps = given.shape[1] if given.ndim == 3 else 0
    given = given.reshape(-1, given.shape[-1])
    count = _counted(origin, features(given.shape[1]))
    sheet = read_array(origin, given[:, :count], nan_is_gap=True)
    values = np.asarray(sheet.values, np.float64)
    if (gaps := np.isnan(values)).any():
        raise _missing(f"{origin}, {sheet.first(gaps)[1]}")
    return Table(origin, values, shape=(steps, count) if steps else None), given[:, -1].tolist()


def _of_text(
    origin: str, content: bytes, features: Callable[[int], int]
) -> tuple[Table, list[str]]:
    delimiter, rows = split(origin, content)
    header, top, rows = _below_headings(origin, rows)
    width = len(top[1])
    header = [""] * (len(header) == width - 1 and top[1][0] == "1") + header  # R has no corner
    skipped = int(len(header) == width > 2 and _numbers_rows(origin, header))
    trailing = (
        not top[1][-1].strip()
        and not (header and header[-1].strip())
        and content.rstrip(b"\r\n").endswith(delimiter.encode())
    )
    stop = skipped + _counted(origin, features(width - skipped - trailing))
    check_size(origin, content.count(b"\n"), stop - skipped)

    values, numbers, lines, last = _Features(delimiter), array("d"), [], []
    for line, cells in chain([top], rows):
        if len(cells) != width:
            raise InputError(
                f"{origin}, line {line}: a row of {len(cells)}, but line {top[0]} has {width} "
                "cells; every row must be as long. Is a value missing, or the file cut off?"
            )
        try:
            numbers.fromlist(list(map(values.__getitem__, cells[skipped:stop])))
        except KeyError as error:
            column = cells.index(error.args[0], skipped)
            name = f" ({header[column][:40]!r})" if len(header) == width else ""
            raise _unusable(
                f"{origin}, line {line}, column {column + 1}{name}", *error.args
            ) from None
        lines.append(line)
        last.append(cells[-1 - trailing])
    return Table(origin, np.frombuffer(numbers).reshape(len(lines), -1), lines=lines), last


class _Features(Values):
    """Takes no gaps."""

    def __missing__(self, cell: str) -> float:
        if cell.strip().lower() in _MISSING:
            raise KeyError(cell, "is missing")
        return super().__missing__(cell)


def _below_headings(origin: str, rows: Iterator[Row]) -> tuple[list[str], Row, Iterator[Row]]:
    """The header if there is one, the first row of data, and the rest."""
    start = list(islice(rows, _MOST_HEADINGS + 1))
    if not start:
        raise InputError(f"{origin}: holds no rows")
    data = start[-1][1]
    above = next(
        (row for row, (_, cells) in enumerate(start) if not _is_heading(cells, data)), None
    )
    if above is None:  # there are only words, which is for the first row of them to tell
        above = min(1, len(start) - 1)
    elif _numbers_columns(start[above][1], [cells for _, cells in start[above + 1 :]]):
        above += 1
    return start[above - 1][1] if above else [], start[above], chain(start[above + 1 :], rows)


def _is_heading(cells: list[str], data: list[str]) -> bool:
    """Whether a row is a title or a header, in a table that has ``data`` further down."""
    words = [number(cell) is None for cell in filled(cells)]
    if len(cells) != len(data):
        return 2 * sum(words) >= len(words)
    features = [number(cell) for cell in filled(cells[:-1] or cells)]
    if all(value is None for value in features):
        return any(words) and not _MISSING.issuperset(map(str.lower, filled(cells[:-1])))
    # scikit-learn's title is the numbers of rows and of features, and then the labels' names.
    return features[1:2] == [len(data) - 1] and len(words) > 3 and all(words[2:])


def _numbers_columns(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row is 0, 1, 2…, as pandas heads columns, over labels that are unlike its last."""
    counted = cells[not cells[0].strip() : -1]
    if len(counted) < 2 or counted != list(map(str, range(len(counted)))) or not below:
        return False
    last = cells[-1].strip()
    if last in {row[-1].strip() for row in below}:
        return False
    if last == str(len(counted)):  # and 0, 1, 2 alone may well be data
        return len(counted) > 2 or not all(cell.isdigit() for cell in below[0])
    return last.lower() in _LABEL_HEADINGS or (
        number(last) is None and number(below[0][-1]) is not None
    )


def _numbers_rows(origin: str, header: list[str]) -> bool:
    """Whether the header says that the first column only names or numbers the rows."""
    first, last = (cell.strip().lower() for cell in (header[0], header[-1]))
    if first in _LABEL_HEADINGS and last not in _LABEL_HEADINGS:
        raise InputError(
            f"{origin}: the column {header[0]!r} comes first, but the label must be last"
        )
    return first not in _LABEL_HEADINGS and headings.heads_names(first)


def _counted(origin: str, features: int) -> int:
    if features < 1:
        raise InputError(f"{origin}: has one column, but a row is its features and then its label")
    return features


def _missing(place: str) -> InputError:
    return InputError(f"{place}: a value is missing; fill it in, or delete the row")


def _unusable(place: str, cell: str, reason: str) -> InputError:
    if cell.strip().lower() in _MISSING:
        return _missing(place)
    if number(cell) is None:
        reason = (
            "is text, and only the label in the last column may be; "
            "make a column of 0 and 1 for each word, or delete this one"
        )
    return InputError(f"{place}: {cell[:40]!r} {reason}")
