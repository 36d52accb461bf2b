"""Knows a problem or a labelled table by its start, when it was given in place of patterns."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.readers.cells import number
from hopfab.readers.features import read_features
from hopfab.readers.problems import announces_problem

_START = 2**16  # bytes


def advice(path: Path) -> str | None:
    """The command that takes this file, if that can be told."""
    with suppress(InputError, OSError):
        if not path.is_file():
            return None
        with path.open("rb") as file:
            start = file.read(_START)
        start = start if len(start) < _START else start.rpartition(b"\n")[0]
        if announces_problem(start):
            return "This looks like a problem: `hopfab solve FILE -o NET` makes its network"
        if _is_labelled(start):
            return "This looks like a labelled table: `hopfab train FILE -o NET` makes its network"
    return None


def _is_labelled(start: bytes) -> bool:
    """Whether the last column has few values, and the table is not just bits with a typo."""
    sheet, last = read_features("", start, lambda width: max(width - 1, 1))
    words = all(number(label) is None for label in set(last))
    return 2 * len(set(last)) <= len(last) and bool(
        words or np.isin(sheet.values, (-1, 0, 1)).mean() < 0.75
    )
