"""An amplifier of three op-amps: a first stage, then a true and an inverting one side by side.

Two stages share the gain, so each keeps far more of its op-amp's bandwidth than one would.
"""

import math
from pathlib import Path

from hopfab.analog.neurons import Neuron
from hopfab.analog.neurons.amplifier import Amplifier, Part, include, read_cards
from hopfab.golden.errors import InputError

_OPEN_LOOP_GAIN = 1e5
_BANDWIDTH_HERTZ = 100e6
_SLEW_VOLTS_PER_SECOND = 100e6
_HEADROOM_VOLTS = 0.02
_OUTPUT_OHMS = 20.0
_QUIESCENT_AMPERES = 1e-3

_POLE_FARADS = 1e-12
_SLEW_AMPERES = _SLEW_VOLTS_PER_SECOND * _POLE_FARADS
_SIEMENS = 2 * math.pi * _BANDWIDTH_HERTZ * _POLE_FARADS
_CLAMP_SIEMENS = 2 * _SLEW_AMPERES / _HEADROOM_VOLTS  # full drive takes half of the headroom

# A transconductance of limited current charges the pole, which is clamped short of the rails. The
# output follows through its resistance, and takes its current from the rail that would give it.
_GENERIC = f"""\
.subckt opamp plus minus vdd vss out
Bdrive 0 pole i={_SLEW_AMPERES:g}*tanh({_SIEMENS / _SLEW_AMPERES:.6g}*v(plus,minus))
Rpole pole 0 {_OPEN_LOOP_GAIN / _SIEMENS:.6g}
Cpole pole 0 {_POLE_FARADS:g}
Bclamp pole 0 i={_CLAMP_SIEMENS:g}*\
(uramp(v(pole,vdd)+{_HEADROOM_VOLTS:g})-uramp(v(vss,pole)+{_HEADROOM_VOLTS:g}))
Bsource vdd out i=uramp(v(pole,out))/{_OUTPUT_OHMS:g}
Bsink out vss i=uramp(v(out,pole))/{_OUTPUT_OHMS:g}
Iquiescent vdd vss {_QUIESCENT_AMPERES:g}
.ends opamp
"""
_PINS = 5
_LEAST_STAGE_GAIN = 2.0


def design(neuron: Neuron, gain: float, r_min: float) -> Amplifier:
    """The amplifier of this ``gain``, whose smallest resistor is ``r_min``."""
    stage = max(math.sqrt(gain), _LEAST_STAGE_GAIN)
    model = _model_in(neuron.models) if neuron.models else "opamp"
    parts = (
        Part("Xfirst", ("in", "tap1", "vdd", "vss", "mid"), model),
        Part("Rf1", ("mid", "tap1"), (stage - 1) * r_min),
        Part("Rg1", ("tap1", "0"), r_min),
        Part("Xtrue", ("mid", "tap2", "vdd", "vss", "out"), model),
        Part("Rf2", ("out", "tap2"), (stage - 1) * r_min),
        Part("Rg2", ("tap2", "0"), r_min),
        Part("Xinvert", ("0", "tap3", "vdd", "vss", "inv"), model),
        Part("Rf3", ("inv", "tap3"), stage * r_min),
        Part("Rg3", ("tap3", "mid"), r_min),
    )
    generic = f"generic op-amps of {_BANDWIDTH_HERTZ / 1e6:g} MHz"
    return Amplifier(
        neuron=neuron,
        parts=parts,
        models=include(neuron.models) if neuron.models else _GENERIC,
        about=f"three {f'op-amps {model}' if neuron.models else generic}",
    )


def _model_in(path: Path) -> str:
    """The first subcircuit with an op-amp's five pins."""
    for words in read_cards(path):
        header = " ".join(words[2:]).partition("params:")[0].split()
        if words[0] == ".subckt" and sum("=" not in word for word in header) == _PINS:
            return words[1]
    raise InputError(f"{path} has no op-amp: a .subckt with the pins in+, in-, V+, V- and out")
