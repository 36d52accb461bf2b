"""What is particular to the circuit of each kind of network: one `Kind` a module."""

from typing import Any

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.kinds.annealing import Annealing
from hopfab.analog.kinds.base import Kind
from hopfab.analog.kinds.binary import Binary
from hopfab.analog.kinds.graded import Graded
from hopfab.analog.kinds.layered import Layered

KINDS: dict[str, type[Kind[Any]]] = {
    "binary": Binary,
    "graded": Graded,
    "layered": Layered,
    "stochastic": Annealing,
}
"""By the network's kind."""


def kind_of(crossbar: Crossbar) -> Kind[Any]:
    return KINDS[crossbar.kind](crossbar)
