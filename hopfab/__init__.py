"""Compiles memories into Hopfield hardware, and shows that the hardware does what the model does.

>>> net = hopfab.store("examples/patterns")
>>> hopfab.recall(net, probes, on="rtl").matches
>>> hopfab.verify(net).passed

Names are imported when first used, so that a job pays only for the tools that it needs.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hopfab.analog.scale import Scale as Scale
    from hopfab.api.analysing import analyze as analyze
    from hopfab.api.building import build as build
    from hopfab.api.building import spice as spice
    from hopfab.api.building import verilog as verilog
    from hopfab.api.estimators import from_sklearn as from_sklearn
    from hopfab.api.fitting import fit as fit
    from hopfab.api.gating import gate as gate
    from hopfab.api.networks import import_weights as import_weights
    from hopfab.api.networks import store as store
    from hopfab.api.recalling import recall as recall
    from hopfab.api.sampler import Sampler as Sampler
    from hopfab.api.solving import solve as solve
    from hopfab.api.sweeping import sweep as sweep
    from hopfab.api.training import train as train
    from hopfab.api.yielding import estimate_yield as estimate_yield
    from hopfab.backends.rtl import driver as driver
    from hopfab.golden.census import census as census
    from hopfab.golden.errors import InputError as InputError
    from hopfab.golden.graded.systems import CohenGrossberg as CohenGrossberg
    from hopfab.golden.graded.systems import MichelLiPorod as MichelLiPorod
    from hopfab.golden.network import BinaryNetwork as BinaryNetwork
    from hopfab.golden.network import DenseNetwork as DenseNetwork
    from hopfab.golden.network import GradedNetwork as GradedNetwork
    from hopfab.golden.network import LayeredNetwork as LayeredNetwork
    from hopfab.golden.network import StochasticNetwork as StochasticNetwork
    from hopfab.golden.network import load as load
    from hopfab.golden.stochastic.learning import BoltzmannMachine as BoltzmannMachine
    from hopfab.hdl.binary.core import BinaryCore as BinaryCore
    from hopfab.hdl.graded.core import GradedCore as GradedCore
    from hopfab.toolchain import ToolError as ToolError
    from hopfab.verification.verifying import verify as verify

_HOMES = {
    "BinaryCore": "hdl.binary.core",
    "BinaryNetwork": "golden.network",
    "BoltzmannMachine": "golden.stochastic.learning",
    "CohenGrossberg": "golden.graded.systems",
    "DenseNetwork": "golden.network",
    "GradedCore": "hdl.graded.core",
    "GradedNetwork": "golden.network",
    "InputError": "golden.errors",
    "LayeredNetwork": "golden.network",
    "MichelLiPorod": "golden.graded.systems",
    "Sampler": "api.sampler",
    "Scale": "analog.scale",
    "StochasticNetwork": "golden.network",
    "ToolError": "toolchain",
    "analyze": "api.analysing",
    "build": "api.building",
    "census": "golden.census",
    "driver": "backends.rtl",
    "estimate_yield": "api.yielding",
    "fit": "api.fitting",
    "from_sklearn": "api.estimators",
    "gate": "api.gating",
    "import_weights": "api.networks",
    "load": "golden.network",
    "recall": "api.recalling",
    "solve": "api.solving",
    "spice": "api.building",
    "store": "api.networks",
    "sweep": "api.sweeping",
    "train": "api.training",
    "verify": "verification.verifying",
    "verilog": "api.building",
}
__all__ = [name for name in _HOMES if name != "Sampler"]  # which needs the extra `dimod`


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hopfab' has no attribute {name!r}")
    return getattr(importlib.import_module(f"hopfab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(_HOMES)
