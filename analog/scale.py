"""The physical scale of a circuit."""

import re
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Self

from hopfab.golden.errors import InputError

_RANGES = {
    "supply": (1e-3, 1e3, "volts"),
    "r_min": (1.0, 1e9, "ohms"),
    "tau": (1e-12, 1.0, "seconds"),
}
_SYMBOLS = {"volts": "v", "ohms": "ohms?|Ω|r", "seconds": "s"}
_POWERS = {"f": -15, "p": -12, "n": -9, "u": -6, "μ": -6, "m": -3, "": 0, "k": 3, "meg": 6, "g": 9}
_QUANTITY = r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?) ?(%s)(?:%s)?"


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
                raise InputError(
                    f"{_flag(name)} is from {least:g} to {most:g} {unit}, not {value!r}"
                )

    @classmethod
    def parse(cls, **texts: str) -> Self:
        """From values as a schematic has them: ``Scale.parse(r_min="4.7meg", tau="100ns")``."""
        return cls(
            **{name: quantity(text, _RANGES[name][2], _flag(name)) for name, text in texts.items()}
        )


def quantity(text: str, unit: str, flag: str) -> float:
    """A value with a suffix, such as ``4.7k``, of volts, ohms or seconds."""
    found = re.fullmatch(_QUANTITY % ("|".join(_POWERS), _SYMBOLS[unit]), text.strip(), re.I)
    if not found:
        raise InputError(
            f"{flag} is a number of {unit}, with one of the suffixes "
            f"f, p, n, u, m, k, meg and g or with none, not {text!r}"
        )
    digits, suffix = found.groups()
    if suffix == "M":
        raise InputError(
            f"{flag} {text}: M is milli in SPICE and mega in SI; write {digits}m or {digits}meg"
        )
    return float(Decimal(digits).scaleb(_POWERS[suffix.casefold()]))  # so that 100n is 1e-7 exactly


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
