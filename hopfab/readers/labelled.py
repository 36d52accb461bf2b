"""Labelled tables: rows of real features, with the label in the last column."""

import logging
import math
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.readers.arrays import read_array
from hopfab.readers.cells import number
from hopfab.readers.features import missing, read_features
from hopfab.readers.sheet import Sheet
from hopfab.readers.sources import Source, content_of, only_path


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
    if (
        labels is None
        and table.lines
        and named.count(named[0]) == 1
        and len(named) > 2 * len(spellings)
    ):
        logging.getLogger(__name__).warning(
            "%s: no other row has the label %r; if this is a header, delete it",
            table.row(0),
            named[0],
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
    text = unicodedata.normalize("NFC", text.strip().replace("\xa0", " "))
    if cell is None or text.lower() in ("", "?", "nan", "<na>"):
        return ""
    value = number(text) if "." in text else None
    return str(int(value)) if value is not None and value.is_integer() else text


def _read(source: Source, what: str, features: Callable[[int], int]) -> tuple[Table, list[Any]]:
    """The features, whose number follows from a row's width; and the last column."""
    path = only_path(source, what)
    content = content_of(path) if path else None
    if isinstance(content, bytes):
        origin = str(path)
        sheet, last = read_features(
            origin, content, lambda width: _counted(origin, features(width))
        )
        return Table(**vars(sheet)), last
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
        raise missing(f"{origin}, {sheet.first(gaps)[1]}")
    return Table(origin, values, shape=(steps, count) if steps else None), given[:, -1].tolist()


def _counted(origin: str, features: int) -> int:
    if features < 1:
        raise InputError(f"{origin}: has one column, but a row is its features and then its label")
    return features
