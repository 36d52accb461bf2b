"""Which cores each kind of network has, and the options that each takes."""

import inspect
from collections.abc import Callable, Collection
from typing import Unpack

from hopfab.arguments import CoreOptions, check_keywords, refuse
from hopfab.golden.errors import InputError
from hopfab.golden.graded.sizing import DEFAULT_ACCURACY, fixed_point
from hopfab.golden.network import GradedNetwork, LayeredNetwork, Network, StochasticNetwork
from hopfab.hdl.binary.driver import BinaryDriver
from hopfab.hdl.dense.driver import DenseDriver
from hopfab.hdl.driver import Driver
from hopfab.hdl.graded.driver import GradedDriver
from hopfab.hdl.graded.layered import LayeredDriver
from hopfab.hdl.wired.driver import MemoryDriver, PipelineDriver, obstacle


def _graded(
    network: GradedNetwork, *, lanes: int | None = None, accuracy: float = DEFAULT_ACCURACY
) -> Driver:
    return GradedDriver.of(network, fixed_point(network, accuracy), lanes=lanes)


def _stochastic(network: StochasticNetwork) -> Driver:
    from hopfab.hdl.stochastic.driver import StochasticDriver

    return StochasticDriver.holding(network)


_CORES: dict[tuple[str, str], Callable[..., Driver]] = {
    ("binary", "array"): BinaryDriver.of,
    ("binary", "wired"): MemoryDriver.of,
    ("dense", "array"): DenseDriver.of,
    ("graded", "array"): _graded,
    ("layered", "array"): LayeredDriver.of,
    ("layered", "wired"): PipelineDriver.of,
    ("stochastic", "array"): _stochastic,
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
    styles = [each for kind, each in _CORES if kind == network.kind]
    if style not in styles:
        raise InputError(
            f"The core of a {network.kind} network is {' or '.join(styles)}, not {style!r}"
        )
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
