"""Arguments that several of the public functions take."""

import os
import re
from collections.abc import Sequence, Sized
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypedDict

from hopfab.golden.errors import InputError

if TYPE_CHECKING:
    from hopfab.golden.network import Network, SparseNetwork

PathLike: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = PathLike | Sequence[PathLike]

DEFAULT_NAME = "hopfield"


class CoreOptions(TypedDict, total=False):
    """The keywords that shape a digital core, in every function that makes one.

    Attributes:
        core: ``array`` keeps weights in memory that can be loaded; ``wired`` builds them into
            adders. Left out, layers of threshold units are wired, and all else is an array.
        lanes: The weights added, or patterns compared, in a clock. Left out, the core is fast.
        learn: Whether it learns patterns from the stream: by Hebb's rule, or into a free slot.
        accuracy: How near a graded core is to come to the real equations.
        slots: The most patterns that a dense core holds. Left out, the next power of two.
        cascade: Whether an array lets all layers build up together, rather than pass through once.
    """

    core: str | None
    lanes: int | None
    learn: bool
    accuracy: float | None
    slots: int | None
    cascade: bool


def checked_name(name: str) -> str:
    """A name that serves as it is for a file, and in Verilog, SPICE and C."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,63}", name):
        raise InputError(
            f"The name {name!r} must be a letter and then up to 63 letters, digits or underscores"
        )
    return name


def as_network(network: "Network | SparseNetwork | PathLike") -> "Network":
    """A network that back ends can run, or the one saved at a path."""
    from hopfab.golden.network import SparseNetwork, load

    opened = load(network) if isinstance(network, str | os.PathLike) else network
    if isinstance(opened, SparseNetwork):
        raise opened.refusal()
    return opened


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def refuse(reason: str, **options: object) -> None:
    """Refuses the first option that was given, with ``reason`` after its flag."""
    for name, value in options.items():
        if not (value is None or value is False or (isinstance(value, Sized) and not len(value))):
            raise InputError(f"--{name.replace('_', '-')} {reason}")


def refuse_unless(on: str, actual: Sequence[str], **options: object) -> None:
    """Refuses options that were given although back end ``on``, which they are for, is not run."""
    if on not in actual:
        refuse(f"is for --on {on}", **options)


def check_keywords(core: CoreOptions) -> None:
    """Refuses a mistyped keyword as Python would, also where no core comes to be made."""
    if unknown := core.keys() - CoreOptions.__annotations__.keys():
        raise TypeError(f"Unexpected keyword argument {min(unknown)!r}")


def as_circuit(chosen: Sequence[str]) -> list[str]:
    """These back ends, with ``spice`` for ``mixed``, which takes all of the circuit's options."""
    return ["spice" if on == "mixed" else on for on in chosen]


def changed(options: object) -> dict[str, bool]:
    """For each field of a dataclass, whether it differs from its default."""
    return {name: value != getattr(type(options), name) for name, value in vars(options).items()}
