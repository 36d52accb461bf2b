"""Which cores each kind of network has, and the options that each takes."""

import inspect
from collections.abc import Callable, Collection
from typing import Unpack

from hopfab.arguments import CoreOptions, check_keywords, refuse
from hopfab.golden import support
from hopfab.golden.errors import InputError
from hopfab.golden.graded.sizing import DEFAULT_ACCURACY, fixed_point
from hopfab.golden.network import GradedNetwork, LayeredNetwork, Network
from hopfab.hdl.binary.driver import BinaryDriver
from hopfab.hdl.dense.driver import DenseDriver
from hopfab.hdl.driver import Driver
from hopfab.hdl.graded.driver import GradedDriver
from hopfab.hdl.graded.layered import LayeredDriver
from hopfab.hdl.stochastic.driver import StochasticDriver
from hopfab.hdl.wired.driver import MemoryDriver, PipelineDriver, obstacle


def _graded(
    network: GradedNetwork, *, lanes: int | None = None, accuracy: float = DEFAULT_ACCURACY
) -> Driver:
    return GradedDriver.of(network, fixed_point(network, accuracy), lanes=lanes)


_CORES: dict[tuple[str, str], Callable[..., Driver]] = {
    ("binary", "array"): BinaryDriver.of,
    ("binary", "wired"): MemoryDriver.of,
    ("dense", "array"): DenseDriver.of,
    ("graded", "array"): _graded,
    ("layered", "array"): LayeredDriver.of,
    ("layered", "wired"): PipelineDriver.of,
    ("stochastic", "array"): StochasticDriver.holding,
}
"""By the network's kind and ``--core``. A core's options are its maker's keywords."""

_PURPOSES = {
    "lanes": "is not for stochastic units or wired cores, which have one shape",
    "learn": "is for binary networks, and dense ones, on --core array",
    "accuracy": "is for graded networks",
    "slots": "is for dense networks",
    "cascade": "is for layered networks on --core array",
}


def driver(network: Network, **options: Unpack[CoreOptions]) -> Driver:
    """A network's core as its host sees it: its load image, its beats and its right answers."""
    check_keywords(options)
    given = {key: value for key, value in options.items() if not (value is None or value is False)}
    style = given.pop("core", None) or _usual_style(network, given)
    if style not in ("array", "wired"):
        raise InputError(f"A core is array or wired, not {style!r}")
    support.require(network, "wired" if style == "wired" else "run")
    make = _CORES[network.kind, str(style)]
    for name in sorted(given.keys() - inspect.signature(make).parameters.keys()):
        refuse(
            f"{_PURPOSES[name]}; this is a {network.kind} network's {style} core", **{name: True}
        )
    return make(network, **given)


def _usual_style(network: Network, options: Collection[str]) -> str:
    """Layers are wired if they can be, unless an option was given, as only an array takes any."""
    wired = isinstance(network, LayeredNetwork) and not options and not obstacle(network)
    return "wired" if wired else "array"
