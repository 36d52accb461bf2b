"""The tidy table: a row for each point, a column for each setting and each figure."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

Row: TypeAlias = dict[str, Any]

_LAST = "pareto", "passed", "failure"
_FORMULA = "=", "+", "-", "@", "\t", "\r"


def squared(rows: Sequence[Row]) -> list[Row]:
    """Every row with every column, and None where it has no figure."""
    columns = dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row)
    order = sorted(columns, key=lambda name: _LAST.index(name) if name in _LAST else -1)
    return [{name: row.get(name) for name in order} for row in rows]


def grouped(rows: Iterable[Row], columns: Sequence[str]) -> dict[tuple[Any, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[column] for column in columns)].append(row)
    return groups


def is_seed(column: str) -> bool:
    return column.rpartition(".")[2] == "seed"


def as_csv(rows: Sequence[Row]) -> bytes:
    table = csv.writer(text := io.StringIO())
    table.writerow(rows[0])
    table.writerows(map(_cell, row.values()) for row in rows)
    return text.getvalue().encode(errors="backslashreplace")


def _cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA) else value
