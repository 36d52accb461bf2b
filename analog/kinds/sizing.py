"""From equations to the values of parts.

Weight T_ij is a conductance to capacitor i from amplifier j's true output, or from its inverted
output if the weight is negative. A bias is a conductance from one of the rails. All of them load
the capacitor, so each unit's leak is what is left of one common load 1/R. The capacitors then
carry the model's potentials divided by that load, and the amplifiers make it up in gain.
"""

from typing import Any, TypeVar

import numpy as np

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.scale import Scale
from hopfab.golden.continuous.model import ContinuousModel
from hopfab.golden.fixed import Reals

C = TypeVar("C", bound=Crossbar)

_LEAST_LEAK = 0.1  # of the heaviest row's conductance


def sized(
    cls: type[C],
    model: ContinuousModel,
    feeds: Reals,
    levels: Reals,
    scale: Scale,
    *,
    precharged: bool = False,
    **rest: Any,
) -> C:
    """Resistors for the weights ``feeds``, with room for the potentials ``levels``.

    If it is ``precharged``, those are the ones from which its units start.
    """
    weights, bias = np.abs(feeds), np.abs(model.bias)
    rows = weights.sum(axis=1) + bias
    load = (1 + _LEAST_LEAK) * max(rows.max(), levels.max())
    leaks = load - rows
    siemens = 1 / (scale.r_min * max(weights.max(), bias.max(), leaks.max()))
    return cls(
        model=model,
        scale=scale,
        weight_siemens=siemens * feeds,
        bias_siemens=siemens * model.bias,
        leak_siemens=siemens * leaks,
        farads=scale.tau * siemens * load,
        gain=model.gain * load,
        potential_volts=scale.supply / load,
        signal_volts=levels.min() * scale.supply / load,
        probe_volts=levels * scale.supply / load if precharged else None,
        **rest,
    )
