"""Problems given as a table, a sparse matrix or a dict."""

import logging
from collections.abc import Hashable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.golden.ising.problems import MaxCut, Problem, Quadratic, Qubo, Spins, Tour
from hopfab.golden.ising.problems.base import LARGEST
from hopfab.golden.ising.problems.quadratic import check_variables

_log = logging.getLogger(__name__)
_QUADRATIC: dict[str | None, type[Quadratic]] = {
    None: Qubo,
    "maxcut": MaxCut,
    "qubo": Qubo,
    "ising": Spins,
}


def of_table(table: Reals, kind: str | None) -> Problem:
    """A square is a QUBO and two columns are cities, unless ``kind`` says otherwise."""
    rows, columns = table.shape
    if rows == columns:
        if kind is None and (table >= 0).all():
            _log.warning(
                "This matrix has no negative entry, so as a QUBO its least value is 0. For "
                "distances give --format tour, and for a graph --format maxcut"
            )
        return Tour(table) if kind == "tour" else of_sparse(sparse.coo_array(table), kind)
    if kind in (None, "tour") and (columns == 2 or (columns == 3 and kind)):
        return Tour.through(table)
    raise InputError(
        f"a table of {rows:,} by {columns:,} is no {kind or 'problem'}; give a square matrix, two "
        "columns of coordinates, or a line `N E` and then E lines `i j w`"
    )


def of_sparse(matrix: Any, kind: str | None) -> Quadratic:
    if kind == "tour":
        raise InputError("a tour needs coordinates, or every distance in a dense array")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(f"it must be square and real, not {matrix.shape} of {matrix.dtype}")
    terms = sparse.coo_array(matrix, dtype=np.float64)
    if kind == "maxcut" and not (terms != terms.T).nnz:
        terms = sparse.triu(terms)  # an adjacency matrix shows each edge twice
    return _QUADRATIC[kind](terms.shape[0], terms.row, terms.col, terms.data)


def of_mapping(terms: Mapping[Any, Any], kind: str | None) -> tuple[Quadratic, list[Hashable]]:
    """The problem, and its labels: 0, 1, 2… if they are indices, or else in order of arrival."""
    if kind == "tour":
        raise InputError("a tour needs coordinates, or every distance in a dense array")
    for pair, weight in terms.items():
        if not (isinstance(pair, tuple) and len(pair) == 2 and isinstance(weight, Real)):
            raise InputError(f"{pair!r}: {weight!r} should be a pair and a number, as (0, 1): -2.5")
        if not abs(terms[pair]) <= LARGEST:
            raise InputError(f"the weight of {pair!r} is not a number within ±{LARGEST:g}")
    labels = list(dict.fromkeys(label for pair in terms for label in pair))
    if labels and all(isinstance(label, Integral) and int(label) >= 0 for label in labels):
        check_variables(max(labels) + 1)
        labels = list(range(max(labels) + 1))
    index = {label: place for place, label in enumerate(labels)}
    ends = np.array([(index[one], index[other]) for one, other in terms], np.int64).reshape(-1, 2)
    weights = np.array(list(terms.values()), np.float64)
    return _QUADRATIC[kind](len(labels), ends[:, 0], ends[:, 1], weights), labels
