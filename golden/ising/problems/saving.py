"""A problem's own numbers, kept in the file of its network."""

import io
import json
import math
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.ising.problems import KINDS, MaxCut, Problem, Spins
from hopfab.golden.network import Network, SparseNetwork, StochasticNetwork, archive, load

_PREFIX = "problem_"


def to_bytes(network: StochasticNetwork | SparseNetwork, problem: Any) -> bytes:
    """The network's file, with an array more for each of the problem's fields."""
    given = {field.name: getattr(problem, field.name) for field in fields(problem)}
    extra = {_PREFIX + name: np.asarray(each) for name, each in given.items() if each is not None}
    with np.load(io.BytesIO(network.to_bytes())) as file:
        arrays = {name: file[name] for name in file if name not in ("format", "meta")}
        meta = json.loads(str(file["meta"]))
    return archive.pack(arrays | extra, meta | {"problem": problem.kind})


def load_problem(path: Path) -> Problem:
    """The problem that a saved network was made from; failing that, its energy."""
    arrays, meta = archive.read(path)
    if "problem" not in meta:
        return of_network(load(path))
    try:
        saved = {
            name.removeprefix(_PREFIX): each if each.ndim else each.item()
            for name, each in arrays.items()
            if name.startswith(_PREFIX)
        }
        return KINDS[meta["problem"]](**saved)
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: the network's problem is damaged: {error}") from error


def of_network(network: Network | SparseNetwork) -> Problem:
    """Its energy as a problem: a Max-Cut, if it is that of one."""
    if not isinstance(network, StochasticNetwork | SparseNetwork):
        raise InputError(
            f"A {network.kind} network is no problem to solve; `hopfab recall` runs it, and "
            "`hopfab solve PROBLEM -o NET` saves one that is"
        )
    spins = Spins.of(network.ising)
    if network.bias.any() or not math.isclose(spins.offset, -spins.weights.sum()):
        return spins
    return MaxCut(spins.variables, spins.rows, spins.columns, 2 * spins.weights)
