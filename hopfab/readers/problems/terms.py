"""Lists of terms under a header: G-set and Biq Mac files, and qbsolv's."""

import logging

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.ising.problems import MaxCut, Quadratic, Qubo, Spins
from hopfab.golden.ising.problems.quadratic import check_variables
from hopfab.readers.cells import number
from hopfab.readers.problems.lines import COUNT, HEAD, Lines, blaming

_log = logging.getLogger(__name__)


def header_row(lines: Lines) -> int | None:
    """Where a header that no table has stands below any titles: qbsolv's, or ``N E`` over terms."""
    for row in range(min(len(lines) - 1, HEAD)):
        cells, term = lines.cells(row), lines.cells(row + 1)
        if is_qbsolv(lines[row : row + 1]):
            return row
        if all(number(cell) is not None for cell in cells):
            counts = len(cells) == 2 and all(map(COUNT.fullmatch, cells + term[:2]))
            return row if counts and len(term) == 3 else None
    return None


def is_qbsolv(lines: Lines) -> bool:
    return lines.texts[0].lower().split()[:2] == ["p", "qubo"]


def read_qbsolv(lines: Lines) -> Qubo:
    """``p qubo topology variables diagonals couplers``, then ``i j w`` counted from 0."""
    if len(header := lines.cells(0)) != 6:
        raise lines.error(0, "the header should be `p qubo 0 variables diagonals couplers`")
    variables, diagonals, couplers = (lines.count(0, cell) for cell in header[3:])
    return Qubo(variables, *_terms(lines, variables, diagonals + couplers, "i j w", first=0))


def is_listed(lines: Lines, *, surely: bool) -> bool:
    """Whether the first line is ``N E``, and not a table's first row.

    Edges without weights look like coordinates. Unless they ``surely`` are not those, they are
    known by being whole numbers, and either E in number or all from 1 to N.
    """
    if header_row(lines) == 0:
        return True
    header = lines.cells(0)
    if len(header) < 2 or not (header[0].isdecimal() and header[1].isdecimal()):
        return False
    if len(header) > 2:
        return header[2].isalpha()  # a stray word
    if len(lines) == 1 or len(lines.cells(1)) != 2:
        return True
    if len(lines) == 2 and header[1] != "1":
        return False  # a 2 by 2 matrix
    nodes, counted = float(header[0]), float(header[1]) == len(lines) - 1
    cells = (cell for row in range(1, len(lines)) for cell in lines.cells(row))
    return surely or all(
        cell.isdecimal() and (counted or 1 <= float(cell) <= nodes) for cell in cells
    )


def read_listed(lines: Lines, kind: str | None) -> Quadratic:
    """``N E``, then ``i j w`` counted from 1. It is Max-Cut unless ``kind`` is another."""
    if kind == "tour":
        raise InputError(f"{lines.origin}: a list of edges, but a tour needs TSPLIB or a table")
    variables, count = (lines.count(0, cell) for cell in lines.cells(0)[:2])
    plain = kind in (None, "maxcut") and all(
        len(lines.cells(row)) == 2 for row in range(len(lines))[1:3]
    )
    layout = "i j" if plain else "i j w"
    try:
        rows, columns, weights = _terms(lines, variables, count, layout, first=1)
    except InputError as error:
        if plain and kind is None and len(lines) > 3:
            raise InputError(f"{error} (If these are coordinates, give --format tour.)") from None
        raise
    if kind == "qubo":  # Biq Mac lists one triangle of a symmetric Q
        return Qubo(variables, rows, columns, np.where(rows == columns, weights, 2 * weights))
    if kind == "ising":
        return Spins(variables, rows, columns, weights)
    if kind is None and (loops := np.flatnonzero(rows == columns)).size:
        _log.warning(
            "%s: a node is joined to itself, which no cut parts. If this is not Max-Cut, give "
            "--format qubo or --format ising",
            lines.place(loops[0] + 1),
        )
    return MaxCut(variables, rows, columns, weights)


def _terms(
    lines: Lines, variables: int, count: int, layout: str, *, first: int
) -> tuple[Integers, Integers, Reals]:
    with blaming(lines.place(0)):
        check_variables(variables)
    table = lines[1:].table(layout)
    ends = table[:, :2] - first
    if (bad := (ends < 0) | (ends >= variables) | (ends != np.floor(ends))).any():
        row, column = np.argwhere(bad)[0]
        raise lines.error(
            row + 1,
            f"the index {table[row, column]:.15g} is not one of {first} to {variables + first - 1}",
        )
    lines.check_count(len(table), count, "terms")
    rows, columns = ends.T.astype(np.int64, order="C")
    return rows, columns, table[:, 2].copy() if table.shape[1] == 3 else np.ones(count)
