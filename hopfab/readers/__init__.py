"""Patterns, probes and matrices, from files as people save them or from Python."""

from hopfab.readers.matrices import read_matrix, read_vector
from hopfab.readers.patterns import read_held, read_outputs, read_patterns, read_probes
from hopfab.readers.sources import Source

__all__ = [
    "Source",
    "read_held",
    "read_matrix",
    "read_outputs",
    "read_patterns",
    "read_probes",
    "read_vector",
]
