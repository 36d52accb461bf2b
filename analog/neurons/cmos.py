"""An amplifier of sixteen transistors: two like halves, with their inputs crossed.

Each half is a self-biased complementary differential pair, and an inverter that drives the
crossbar. The pair needs no reference, and balances near the inverter's own threshold, so its
offset stays small whatever the process.
"""

import math
import re
from pathlib import Path

from hopfab.analog.neurons import Neuron
from hopfab.analog.neurons.amplifier import Amplifier, Part, include, read_cards
from hopfab.golden.errors import InputError

# BSIM4's defaults and a few round values, of the order of a 0.18 µm process but of no real one.
_GENERIC = """\
.model nch nmos level=14 version=4.8 toxe=4n toxp=4n toxm=4n vth0=0.45 u0=0.035
.model pch pmos level=14 version=4.8 toxe=4n toxp=4n toxm=4n vth0=-0.45 u0=0.014
"""
_LENGTH_MICRONS = 0.18
_TAIL_MICRONS, _PAIR_MICRONS, _DRIVER_MICRONS = 0.8, 0.8, 4.0  # the widths of n-channel fingers
_WIDER = {"n": 1.0, "p": 2.5}  # makes up for the holes' lower mobility
_SIEMENS_PER_FINGER = 50e-6  # the load that pulls a generic driver 1% from a 1 V rail


def design(neuron: Neuron, load_siemens: float) -> Amplifier:
    """The amplifier, with enough fingers to hold ``load_siemens`` near a rail."""
    models = _models_in(neuron.models) if neuron.models else {"n": "nch", "p": "pch"}
    fingers = max(math.ceil(load_siemens / _SIEMENS_PER_FINGER), 1)
    parts = []
    for output, plus, minus in ("out", "in", "0"), ("inv", "0", "in"):
        bias, mid = f"{output}_bias", f"{output}_mid"
        for channel, rail in ("p", "vdd"), ("n", "vss"):
            tail = f"{output}_{channel}"
            for role, drain, gate, source, microns in (
                ("tail", tail, bias, rail, _TAIL_MICRONS),
                ("minus", bias, minus, tail, _PAIR_MICRONS),
                ("plus", mid, plus, tail, _PAIR_MICRONS),
                ("driver", output, mid, rail, _DRIVER_MICRONS),
            ):
                size = f"w={microns * _WIDER[channel]:g}u l={_LENGTH_MICRONS:g}u m={fingers}"
                name, nodes = f"M{output}_{role}_{channel}", (drain, gate, source, rail)
                parts.append(Part(name, nodes, f"{models[channel]} {size}"))
    whose = f"transistors {models['n']} and {models['p']}"
    return Amplifier(
        neuron=neuron,
        parts=tuple(parts),
        models=include(neuron.models) if neuron.models else _GENERIC,
        about=f"sixteen {whose if neuron.models else 'generic transistors'}",
    )


def _models_in(path: Path) -> dict[str, str]:
    """The first model of each channel. The bins of one, such as ``nch.1``, go by its name."""
    models: dict[str, str] = {}
    for words in read_cards(path):
        if found := re.match(r"\.model (\S+?)(?:\.\d+)? ([np])mos\b", " ".join(words)):
            models.setdefault(found[2], found[1])
    for channel in _WIDER:
        if channel not in models:
            raise InputError(f"{path} has no card `.model NAME {channel}mos`")
    return models
