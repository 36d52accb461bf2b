"""The physical scale of a circuit."""

from dataclasses import dataclass
from numbers import Real

from hopfab.golden.errors import InputError

_RANGES = {
    "supply": (1e-3, 1e3, "volts"),
    "r_min": (1.0, 1e9, "ohms"),
    "tau": (1e-12, 1.0, "seconds"),
}


@dataclass(frozen=True)
class Scale:
    """Three values that fix every part of a circuit, and change nothing in what it recalls.

    Attributes:
        supply: In volts. The rails, and so the outputs, are at plus and minus this.
        r_min: In ohms. The smallest resistor.
        tau: In seconds. The time constant RC of every unit.
    """

    supply: float = 1.0
    r_min: float = 10e3
    tau: float = 1e-6

    def __post_init__(self) -> None:
        for name, (least, most, unit) in _RANGES.items():
            value = getattr(self, name)
            if not isinstance(value, Real) or not least <= float(value) <= most:
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} is from {least:g} to {most:g} {unit}, not {value!r}")
