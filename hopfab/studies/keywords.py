"""What each table of a study may hold. A reader gives the value to use, or raises `InputError`."""

import math
import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from hopfab.analog.neurons import KINDS
from hopfab.analog.scale import Scale, quantity
from hopfab.golden.errors import InputError
from hopfab.golden.limits import MAX_BITS, MAX_ROWS, MAX_UNITS

Reader: TypeAlias = Callable[[Any], Any]


def _such(what: str, test: Callable[[Any], bool]) -> Reader:
    def read(value: Any) -> Any:
        if not test(value):
            raise InputError(f"it is {what}, not {value!r}")
        return value

    return read


def _whole(least: int = 1, most: float = math.inf, word: str | None = None) -> Reader:
    what = f"a whole number from {least} " + ("up" if most == math.inf else f"to {most:,}")
    return _such(
        what + f", or {word!r}" * bool(word),
        lambda value: value == word or (type(value) is int and least <= value <= most),
    )


def _real(least: float = 0, most: float = math.inf) -> Reader:
    return _such(
        f"a number from {least:g} " + ("up" if most == math.inf else f"to {most:g}"),
        lambda value: type(value) in (int, float) and least <= value <= most,
    )


def _one_of(*choices: str) -> Reader:
    return _such(f"one of {', '.join(choices)}", choices.__contains__)


def _one_in(constant: str) -> Reader:
    """The choices are the library's, whose module is imported only if the keyword is used."""
    return lambda value: _one_of(*pkgutil.resolve_name(f"hopfab.{constant}"))(value)


def _several(read: Reader) -> Reader:
    return lambda value: list(map(read, value if isinstance(value, list) and value else [value]))


def _measure(unit: str) -> Reader:
    return lambda value: quantity(value, unit, "it") if isinstance(value, str) else _real()(value)


def _scale(name: str) -> Reader:
    return lambda value: getattr(Scale.parse(**{name: str(value)}), name)


def _flaw(name: str, read: Reader) -> Reader:
    def checked(value: Any) -> Any:
        from hopfab.analog.imperfections.kinds import BY_KEYWORD

        BY_KEYWORD[name](size := read(value))
        return size

    return checked


def _file(value: Any) -> Path:
    return Path(_such("a path", lambda text: isinstance(text, str) and text != "")(value))


def _held(value: Any) -> bool | Path:
    return value if isinstance(value, bool) else _file(value)


_flag = _such("true or false", lambda value: isinstance(value, bool))
_files, _share, _seed, _bits = _several(_file), _real(0, 1), _whole(0), _whole(2, MAX_BITS)

_CORE = {
    "core": _one_of("array", "wired"),
    "lanes": _whole(),
    "learn": _flag,
    "accuracy": _share,
    "slots": _whole(),
    "cascade": _flag,
}
_RTL = {**_CORE, "simulator": _one_in("backends.rtl:SIMULATORS"), "verilog": _files}
SCALE = {name: _scale(name) for name in ("supply", "r_min", "tau")}
_CIRCUIT = {**SCALE, "neuron": _one_of(*KINDS), "models": _file}
_FLAWS = {
    "series": _such("E24 or E96", lambda value: isinstance(value, str)),
    "levels": _whole(),
    "on_off": _real(),
    "offset": _measure("volts"),
    "gain_spread": _share,
    "opens": _share,
    "shorts": _share,
    "wire": _measure("ohms"),
}

SHARED: dict[str, Reader] = {"network": _file, "seed": _seed}
"""The keywords that stand before any table."""

TABLES: dict[str, dict[str, Reader]] = {
    "store": {
        "patterns": _files,
        "rule": _one_in("api.networks:RULES"),
        "bits": _whole(2, MAX_BITS, "auto"),
        "onto": _file,
        "connections": _whole(),
        "recall": _share,
        "noise": _real(0, 0.5),
        "gain": _real(),
        "alpha": _real(),
        "level": _share,
        "nearest": _flag,
        "seed": _seed,
    },
    "train": {
        "data": _file,
        "test": _file,
        "holdout": _share,
        "test_every": _whole(2),
        "rule": _one_of("backprop", "perceptron", "delta", "competitive"),
        "hidden": _several(_whole(0, MAX_UNITS)),
        "unit": _one_of("logistic", "tanh", "threshold"),
        "recurrent": _whole(2),
        "chained": _flag,
        "bits": _bits,
        "input_bits": _whole(1, MAX_BITS),
        "method": _one_of("adam", "momentum"),
        "loss": _one_of("entropy", "squared"),
        "batch": _whole(word="all"),
        "rate": _real(),
        "momentum": _share,
        "epochs": _whole(),
        "start": _file,
        "frozen": _several(_whole(0)),
        "seed": _seed,
    },
    "recall": {
        "noise": _real(0, 0.5),
        "samples": _whole(1, MAX_ROWS),
        "probes": _files,
        "on": _one_of("golden", "rtl", "spice", "mixed"),
        "update": _one_of("async", "sync"),
        "limit": _whole(),
        "temperature": _real(),
        "held": _held,
        "load": _flag,
        **_RTL,
        **_CIRCUIT,
        "seed": _seed,
    },
    "verify": {
        "on": _several(_one_of("rtl", "spice", "mixed")),
        "probes": _whole(1, MAX_ROWS),
        "name": _such("text", lambda value: isinstance(value, str)),
        "cycle_exact": _flag,
        "subckt": _file,
        **_RTL,
        **_CIRCUIT,
        "seed": _seed,
    },
    "fit": {"device": _one_in("hdl.fpga.devices:DEVICES"), **_CORE, "seed": _seed},
    "yield": {
        "tolerance": _share,
        **{name: _flaw(name, read) for name, read in _FLAWS.items()},
        "samples": _whole(),
        "noise": _real(0, 0.5),
        "wanted": _share,
        "spice": _whole(0),
        **_CIRCUIT,
        "seed": _seed,
    },
    "solve": {
        "problem": _file,
        "format": _one_of("maxcut", "qubo", "ising", "tour"),
        "on": _one_of("golden", "rtl", "spice"),
        "seconds": _real(),
        "sweeps": _whole(),
        "runs": _whole(),
        "target": _such("a number", lambda value: type(value) in (int, float)),
        "bits": _bits,
        **_CIRCUIT,
        "seed": _seed,
    },
}

NEEDED = {"store": "patterns", "train": "data", "solve": "problem"}
MAKERS = "store", "train"
ON_NETWORK = "recall", "verify", "fit", "yield"
