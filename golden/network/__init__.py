"""The networks that back ends run, and their saved file."""

import os
from pathlib import Path
from typing import TypeAlias, get_args

from hopfab.golden.errors import InputError
from hopfab.golden.network import archive
from hopfab.golden.network.base import check_shapes, check_units
from hopfab.golden.network.binary import BinaryNetwork
from hopfab.golden.network.dense import DenseNetwork
from hopfab.golden.network.encoding import of_energy, of_problem
from hopfab.golden.network.graded import GradedNetwork
from hopfab.golden.network.layered import LayeredNetwork
from hopfab.golden.network.layers import Layer, Scaling
from hopfab.golden.network.sparse import SparseNetwork
from hopfab.golden.network.stochastic import StochasticNetwork

__all__ = [
    "BinaryNetwork",
    "DenseNetwork",
    "GradedNetwork",
    "Layer",
    "LayeredNetwork",
    "Network",
    "Scaling",
    "SparseNetwork",
    "StochasticNetwork",
    "check_shapes",
    "check_units",
    "load",
    "of_energy",
    "of_problem",
]

Network: TypeAlias = BinaryNetwork | DenseNetwork | GradedNetwork | LayeredNetwork

_KINDS: dict[str, type[Network | SparseNetwork]] = {
    network.kind: network for network in (*get_args(Network), StochasticNetwork, SparseNetwork)
}


def load(path: str | os.PathLike[str]) -> Network | SparseNetwork:
    """Opens a saved network."""
    arrays, meta = archive.read(Path(path))
    if meta["kind"] not in _KINDS:
        raise InputError(f"{path}: this hopfab knows no network of kind {meta['kind']!r}")
    try:
        return _KINDS[meta["kind"]].from_saved(meta | arrays)
    except KeyError as error:
        raise InputError(f"{path}: the network is damaged: {error} is missing") from error
    except (ValueError, TypeError, IndexError, OverflowError) as error:
        raise InputError(f"{path}: the network is damaged: {error}") from error
