"""Which rows and columns of a table are labels, and which are data.

In doubt it is data: a label taken for data ends in an error, but data taken for a label is lost.
"""

import logging
import re
from collections.abc import Callable, Sequence

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.readers.cells import Row, filled, is_gap, number

_NAME_HEADINGS = frozenset(
    {"", "#", "class", "digit", "id", "index", "label", "name", "names", "pattern", "probe"}
    | {"row", "unit", "unnamed: 0"}
)
# A number with a unit or a letter for a digit, or what a spreadsheet puts in a number's place.
_SPOILT = re.compile(r"[-−+(]?(\.?\d.*|[\dOolI.,]+)|#\S+[!?]|#?[Nn]/?[Aa]")
_DECIMAL = re.compile(r"\s*[-−+]?\d*\.\d")

_log = logging.getLogger(__name__)


def pass_over(
    origin: str, rows: Sequence[Row], may_be_data: Callable[[list[str]], bool] | None = None
) -> None:
    """Tells which rows above the data are not read, and refuses one that is in doubt."""
    for line, cells in rows:
        text = " ".join(filled(cells))[:40]
        if may_be_data and may_be_data(cells):
            raise InputError(
                f"{origin}, line {line}: {text!r} may be a heading or a row of data; "
                "delete the heading, or mend the row and put its name in quotation marks"
            )
        if origin:  # a file that is only glanced at has none
            _log.info("%s, line %d: %r is taken as a heading", origin, line, text)


def are_spoilt(cells: Sequence[str]) -> bool:
    """Whether each of these may have been meant as a number."""
    return all(_SPOILT.fullmatch(cell.strip()) for cell in cells)


def is_delimited_otherwise(cells: Sequence[str]) -> bool:
    """Whether a row is one cell, which another delimiter would cut into numbers."""
    words = filled(cells)
    parts = re.split(r"[\t;, ]+", words[0])
    numbers = sum(number(part) is not None for part in parts)
    return len(words) == 1 and 2 * numbers > len(parts)


def is_heading(cells: Sequence[str]) -> bool:
    """Whether a row above the data is words: a title or a header, and not data with a typo."""
    words = filled(cells)
    bits = sum(character in "01?" for character in words[-1])
    others = sum(character.isalnum() and character not in "01" for character in words[-1])
    if len(words) <= 2 and bits > max(others, 1):
        return False  # such as 01O1, with or without a name
    return 2 * sum(number(word) is not None for word in words) < len(words)


def resembles(heading: Sequence[str], data: Sequence[str]) -> bool:
    """Whether a heading is too like the row of data below it to be passed over."""
    labels, values = filled(heading), filled(data)[1:] or filled(data)
    numbers = [number(label) is not None for label in labels]
    if is_delimited_otherwise(heading):
        return True
    if len(labels) == len(filled(data)):
        spoilt = are_spoilt(labels[-len(values) :]) and not heads_names(heading[0])
        return spoilt or any(numbers) or len(set(labels)) < len(labels)
    # A name of several words, and then values.
    ends_alike = len(values) > 1 or len(labels[-1]) == len(values[-1])
    return ends_alike and all(numbers[-len(values) :])


def heads_names(label: str) -> bool:
    """Whether a header's first cell says that names stand under it."""
    return label.strip().lower() in _NAME_HEADINGS


def is_count(values: Reals) -> bool:
    """Whether these run 0, 1, 2… or 1, 2, 3…, as labels that a program gave do."""
    return len(values) > 0 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def are_names(cells: Sequence[str], *, binary: bool) -> bool:
    """Whether a first column that no header explains holds names.

    Among ``binary`` values, whole numbers are names too, if one typo cannot account for them.
    """
    numbers = {cell: number(cell) for cell in set(cells)}
    words = sum(numbers[cell] is None and not _DECIMAL.match(cell) for cell in cells)
    if 2 * words > len(cells):
        return True
    if not binary or len(numbers) < len(cells) or any(map(is_gap, cells)):
        return False
    others = [cell for cell in cells if numbers[cell] not in (-1, 0, 1)]
    if not all(numbers[cell] is None or cell.strip().isdigit() for cell in others):
        return False
    return len(others) >= 2 or [cell.strip() for cell in cells] == ["0", "1", "2"]
