"""The error that a user can put right, and the wording that its messages share."""

from collections.abc import Sequence
from numbers import Integral


class InputError(ValueError):
    """Something given cannot be used. The message says what, where, and what would work."""


def listing(names: Sequence[str], most: int = 12) -> str:
    """Names for a message, on one line: ``A, B, C and 23 more``."""
    shown = ", ".join(name if name.isprintable() else repr(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def check_seed(seed: object) -> None:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"The seed is a whole number from 0 up, not {seed!r}")


def is_within(value: object, least: int, most: float) -> bool:
    """Whether it is a whole number in that range."""
    return isinstance(value, Integral) and least <= int(value) <= most
