"""Optimisation problems, from files or from Python. The format is known by name and content."""

import os
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from hopfab.golden import support
from hopfab.golden.errors import InputError, listing
from hopfab.golden.ising.problems import KINDS, Problem
from hopfab.golden.network import Network, load
from hopfab.golden.network.archive import is_network
from hopfab.golden.network.posed import PosedNetwork
from hopfab.readers.arrays import read_array
from hopfab.readers.headings import is_count, pass_over
from hopfab.readers.matrices import complete
from hopfab.readers.problems import terms, tsplib, values
from hopfab.readers.problems.lines import Lines, blaming
from hopfab.readers.sheet import Sheet
from hopfab.readers.sources import content_of
from hopfab.readers.tables import read_table

__all__ = ["announces_problem", "network_of", "read_problem"]

_SUFFIXES = {".sparse": "qubo", ".qubo": "qubo", ".ising": "ising", ".tsp": "tour", ".atsp": "tour"}


def read_problem(source: Any, kind: str | None = None) -> tuple[Problem, Sequence[Hashable]]:
    """The problem, and the labels of its variables if a dict gave it."""
    if kind is not None and kind not in KINDS:
        raise InputError(f"--format is one of {listing(list(KINDS))}, not {kind!r}")
    if isinstance(source, Problem):
        return _as(kind, source, "The problem"), ()
    if network := network_of(source):
        return _as(kind, network.as_problem(), "The network"), ()
    if isinstance(source, str | os.PathLike):
        return _read_file(Path(source), kind), ()
    if isinstance(source, Mapping):
        with blaming("The dict"):
            return values.of_mapping(source, kind)
    if sparse.issparse(source):
        with blaming("The matrix"):
            return values.of_sparse(source, kind), ()
    return _of_sheet(read_array("The problem", source), kind), ()


def network_of(source: Any) -> PosedNetwork | None:
    """The network that ``source`` is or names, if any."""
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if path.is_file() and (is_network(path) or path.suffix.lower() == ".npz"):
            source = load(path)
    if isinstance(source, PosedNetwork):
        return source
    if isinstance(source, Network):
        support.require(source, "solve")
    return None


def announces_problem(content: bytes) -> bool:
    """Whether a file has a header that only problems have."""
    lines = Lines.of("", content)
    return tsplib.is_tsplib(lines) or terms.header_row(lines) is not None


def _read_file(path: Path, kind: str | None) -> Problem:
    origin = str(path)
    content = content_of(path)
    if isinstance(content, Sheet):
        return _of_sheet(content, kind)
    lines = Lines.of(origin, content)
    if tsplib.is_tsplib(lines):
        return _as(kind, tsplib.read_tsplib(lines), origin)
    if titles := terms.header_row(lines):
        pass_over(origin, [(lines.numbers[row], lines.cells(row)) for row in range(titles)])
        lines = lines[titles:]
    if terms.is_qbsolv(lines):
        return _as(kind, terms.read_qbsolv(lines), origin)
    suffix = path.suffix.lower()
    kind = kind or _SUFFIXES.get(suffix)
    if terms.is_listed(lines, surely=kind == "maxcut") and (
        kind != "tour" or len(lines) < 2 or len(lines.cells(1)) != 2
    ):
        return terms.read_listed(lines, kind)
    return _of_sheet(read_table(origin, content, binary=False), kind)


def _of_sheet(sheet: Sheet, kind: str | None) -> Problem:
    table = complete(sheet).values.astype(np.float64)
    if len(table) > table.shape[1] > 2 and is_count(table[:, 0]):
        table = table[:, 1:]  # the cities' numbers
    with blaming(sheet.origin):
        return values.of_table(table, kind)


def _as(kind: str | None, problem: Problem, origin: str) -> Problem:
    if kind not in (None, problem.kind):
        raise InputError(f"{origin}: says that it is a {problem.kind}; leave out --format {kind}")
    return problem
