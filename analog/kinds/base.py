"""What a kind of circuit must say for itself, and what most have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.cards import capacitor_pins, fold, number, output_pins
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.neurons import Neuron
from hopfab.analog.scale import Scale

N = TypeVar("N")
Probe = NDArray[Any]

STEP_ERROR = 1e-4
FIRST_STEP_TAUS = 1 / 10

_STATE = """\
echo state:
let shown = 0
foreach pin {outputs}
  let volts = $pin
{show}
  let shown = shown + 1
  if shown % {width} = 0
    echo
  end
end
"""


@dataclass(frozen=True)
class Kind(ABC, Generic[N]):
    """Designs the circuit of a network, and gives the cards and words in which its files differ.

    Attributes:
        run: What its deck does.
        holder: Where in the deck the probe stands.
        advice: Any more that the deck's header has to say.
    """

    run: ClassVar[str] = "recall"
    holder: ClassVar[str] = "the .ic card holds it"
    advice: ClassVar[str] = ""

    crossbar: Crossbar

    @staticmethod
    @abstractmethod
    def design(network: N, scale: Scale, neuron: Neuron) -> Crossbar:
        """Of a network and a neuron that `hopfab.golden.support` allows."""

    @staticmethod
    @abstractmethod
    def example(network: N, rng: np.random.Generator) -> tuple[Probe, str]:
        """The probe of the deck that ships, and a few words on it."""

    @abstractmethod
    def header_words(self) -> dict[str, str]:
        """The subcircuit's, on how voltages stand for probes and outputs."""

    @abstractmethod
    def probe_cards(self, probe: Probe) -> str:
        """Those that present a probe in a deck."""

    @abstractmethod
    def answer(self, width: int) -> str:
        """The commands that print where a run ended, as a picture of that ``width``."""

    def driven_pins(self) -> list[str]:
        """The subcircuit's pins after the rails."""
        return []

    def pins(self) -> list[str]:
        """The subcircuit's pins, in order."""
        units = self.crossbar.units
        return [*capacitor_pins(units), *output_pins(units), "vdd", "vss", *self.driven_pins()]

    def probe_sources(self, probe: Probe | None = None) -> dict[str, str]:
        """The volts on each pin that a probe sets; without one, zero."""
        return {}

    def ramps(self) -> dict[str, str]:
        """The waveform on each pin that is driven the same way in every run."""
        return {}

    def slope(self, value: float) -> str:
        """The factor on an ideal amplifier's input."""
        return number(value)

    def noise(self, unit: int) -> str | None:
        """The current into a capacitor, if it has such a source."""
        return None

    def first_step_taus(self, least: float) -> float:
        """ngspice's first step is a hundredth of this one, and is taken whatever its error."""
        return FIRST_STEP_TAUS


def hopfield_words(probes: str, outputs: str) -> dict[str, str]:
    """The header's words for units that start from a charge."""
    use = f"To present a probe, charge it and let go:\n*       {probes}"
    return {"what": "Hopfield", "use": use, "outputs": outputs, "controls": "", "sources": ""}


def charges(values: Iterable[str]) -> str:
    """The card that starts each capacitor from its value."""
    return fold(".ic " + " ".join(f"v(cap{unit})={value}" for unit, value in enumerate(values)))


def state_in_rows(units: int, show: str, width: int) -> str:
    """The commands that ``show`` each output in turn."""
    return _STATE.format(outputs=" ".join(output_pins(units)), show=show, width=width)
