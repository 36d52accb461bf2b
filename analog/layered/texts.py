"""What a feed-forward circuit's files say of its inputs and its labels."""

import json
import re
from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

from hopfab.analog.layered.crossbar import LayeredCrossbar
from hopfab.golden.network import Scaling

_PINS = """\
*   in0 .. in{last}   the inputs. Hold a row's voltages on them until the outputs rest. A raw value
*       becomes (raw - offset) * gain, rounded half to even, cut to {low} .. {high},
*       times {code_volts:.9g} V. If the input has a knee, d = raw - offset is first replaced
*       by knee * asinh(d / knee).
"""
_PARTS = """\
*   Rwi_inj   the weight from input j: from inj if positive, and else from negj, its inverse.
*
* Layers:
{layers}*
* Each input's offset, gain and any knee:
{scaling}{labels}"""
_INPUTS = """\
.func volts(raw, offset, gain) {{{code_volts!r}*min({high}, max({low}, nint((raw-offset)*gain)))}}
"""
_BENT = """\
.func bent(raw, offset, gain, knee) {volts(knee*asinh((raw-offset)/knee), 0, gain)}
"""
_SCORE = """\
let score = {value}
echo score {place} = $&score
"""
_BETTER = """\
if score {beats}
  let best = score
  let winner = {place}
end
"""
_LABEL = """\
if winner = {place}
  echo label: "{label}"
end
"""
# ngspice's `echo` is a shell's: it expands, redirects and runs things. It also rewrites two words.
_UNSAFE = re.compile(r"[^A-Za-z0-9_.+\- ]|^ | $| (?= )|\b(?=gnd|temper)\w", re.ASCII | re.I)


def header_words(crossbar: LayeredCrossbar) -> dict[str, str]:
    """Those that differ from a Hopfield network's."""
    network, scaling = crossbar.network, crossbar.network.scaling
    terms = (" ".join(map(repr, each)) for each in _terms(scaling))
    first = crossbar.units - network.outputs
    rule = "the highest value wins" if network.outputs > 1 else f"out{first} low, then high"
    labels = "".join(f"*   {json.dumps(label)}\n" for label in network.labels)
    if network.outputs > 1:
        named = enumerate(network.labels, first)
        labels = "".join(f"*   out{unit} {json.dumps(label)}\n" for unit, label in named)
    return {
        "what": "feed-forward",
        "use": "Start it at 0 V; any other start ends the same",
        "outputs": "stands for its value as its layer says below",
        "amplifier": "Bouti, Binvi   its amplifier",
        "controls": _PINS.format(
            last=network.inputs - 1,
            low=scaling.low,
            high=scaling.high,
            code_volts=crossbar.code_volts,
        ),
        "sources": _PARTS.format(
            layers="".join(_layers(crossbar)),
            scaling="".join(f"*   in{pin} {text}\n" for pin, text in enumerate(terms)),
            labels=labels and f"*\n* Labels, {rule}:\n{labels}",
        ),
    }


def input_cards(crossbar: LayeredCrossbar, probe: NDArray[Any]) -> str:
    """The sources that drive the input pins. A raw row stands in them as it is."""
    scaling = crossbar.network.scaling
    cards = [_INPUTS.format(code_volts=crossbar.code_volts, low=scaling.low, high=scaling.high)]
    if scaling.knee.any():
        cards.append(_BENT)
    for pin, (raw, terms) in enumerate(zip(probe.tolist(), _terms(scaling), strict=True)):
        function = "bent" if scaling.knee[pin] else "volts"
        cards.append(f"Vin{pin} in{pin} 0 {{{function}{(raw, *terms)!r}}}\n")
    return "".join(cards)


def answer(crossbar: LayeredCrossbar) -> str:
    """The commands that print the scores, and the label that wins."""
    network, model = crossbar.network, crossbar.model
    commands = ["let winner = 0\n"]
    for place, unit in enumerate(range(crossbar.units - network.outputs, crossbar.units)):
        value = _value(crossbar, unit, f"out{unit}[last]")
        if step := float(model.steps[unit]):
            value = f"{step!r} * floor(({value}) / {step!r} + 0.5)"
        commands.append(_SCORE.format(place=place, value=value))
        if network.outputs == 1:
            commands.append(_BETTER.format(beats=f"ge {model.zeros[unit]:g}", place=1))
        else:
            better = _BETTER.format(beats="gt best", place=place)
            commands.append(better if place else "let best = score\n")
    for place, label in enumerate(network.labels):
        commands.append(_LABEL.format(place=place, label=printable(label)))
    return "".join(commands)


def printable(label: str) -> str:
    """As the deck prints it: what ngspice might act on is written as in a URL, such as ``%24``."""
    return _UNSAFE.sub(
        lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode(errors="replace")), label
    )


def _terms(scaling: Scaling) -> Iterator[tuple[float, ...]]:
    """For each input, its offset, its gain, and its knee if it has one."""
    columns = scaling.offset.tolist(), scaling.gain.tolist(), scaling.knee.tolist()
    for offset, gain, knee in zip(*columns, strict=True):
        yield (offset, gain, knee) if knee else (offset, gain)


def _value(crossbar: LayeredCrossbar, unit: int, volts: str) -> str:
    zero, span = crossbar.model.zeros[unit], crossbar.model.spans[unit] / crossbar.scale.supply
    return f"{zero:g} + " * bool(zero) + f"{span:.12g} * {volts}"


def _layers(crossbar: LayeredCrossbar) -> Iterator[str]:
    network = crossbar.network
    for layer, span in zip(network.layers, network.spans, strict=True):
        first, last = span.start - network.inputs, span.stop - network.inputs - 1
        gain, _ = crossbar.gain_and_offset(first)
        yield (
            f"*   out{first} .. out{last}   {layer.unit}, of gain {gain:.4g}; "
            f"the value is {_value(crossbar, first, 'volts')}\n"
        )
