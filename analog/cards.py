"""How pins, numbers and curves are spelt in SPICE."""

import textwrap

import numpy as np

from hopfab.golden.continuous.model import ATAN, TANH

# Each curve g as a SPICE function f and a stretch k, for which g(z) = f(k z) / k; and f's inverse.
CURVES = {TANH: ("tanh", 1.0, "atanh"), ATAN: ("atan", np.pi / 2, "tan")}


def capacitor_pins(units: int) -> list[str]:
    return [f"cap{unit}" for unit in range(units)]


def output_pins(units: int) -> list[str]:
    return [f"out{unit}" for unit in range(units)]


def input_pins(inputs: int) -> list[str]:
    return [f"in{place}" for place in range(inputs)]


def number(value: float) -> str:
    """Enough digits to tell a field of 1 from zero among 16-bit weights."""
    return f"{value:.9g}"


def fold(text: str) -> str:
    """Breaks long cards into continuation lines."""
    wrapper = textwrap.TextWrapper(100, subsequent_indent="+ ", break_on_hyphens=False)
    cards = (card if len(card) <= 100 else wrapper.fill(card) for card in text.splitlines())
    return "".join(f"{card}\n" for card in cards)
