"""One unit's amplifier as parts, and the models that they need."""

import re
from dataclasses import dataclass
from pathlib import Path

from hopfab.analog.neurons import Neuron
from hopfab.golden.errors import InputError

PINS = "in", "out", "inv", "vdd", "vss"


@dataclass(frozen=True)
class Part:
    """One card: a name whose first letter is its kind, its nodes, and its value or model."""

    name: str
    nodes: tuple[str, ...]
    value: float | str

    def __str__(self) -> str:
        value = self.value if isinstance(self.value, str) else f"{self.value:.4g}"
        return f"{self.name} {' '.join(self.nodes)} {value}"


@dataclass(frozen=True, kw_only=True)
class Amplifier:
    """From a capacitor to a true and an inverted output, between the `PINS`.

    Attributes:
        neuron: The choice that it was designed for.
        parts: What it is made of.
        models: The cards that define its op-amp or its transistors, or that include the user's.
        about: What it is, in a few words.
    """

    neuron: Neuron
    parts: tuple[Part, ...]
    models: str
    about: str

    def __getitem__(self, name: str) -> Part:
        return {part.name: part for part in self.parts}[name]

    def definition(self, name: str) -> str:
        """The cards that make it the subcircuit ``name``.

        Generic models are local to it, so that they clash with nothing in the user's design.
        """
        outside, inside = (self.models, "") if self.neuron.models else ("", self.models)
        cards = "".join(f"{part}\n" for part in self.parts)
        return f"{outside}.subckt {name} {' '.join(PINS)}\n{inside}{cards}.ends {name}\n"


def include(path: Path) -> str:
    """The card that reads a user's models where they lie, since they may not be free to copy."""
    if '"' in str(path) or not str(path).isprintable():
        raise InputError(f"ngspice cannot include a file named {str(path)!r}; rename it")
    return f'.include "{path}"\n'


def cards(text: str) -> list[list[str]]:
    """The words of each card of a netlist, without comments and with continuations joined."""
    bare = re.sub(r"^[ \t]*\*.*|(;|[ \t]\$ ).*", "", text, flags=re.MULTILINE)
    return [words for line in re.sub(r"\n\s*\+", " ", bare).splitlines() if (words := line.split())]


def read_cards(path: Path) -> list[list[str]]:
    """Those of a user's file, in lower case as ngspice reads them."""
    try:
        return cards(path.read_text(encoding="utf-8-sig", errors="replace").lower())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
