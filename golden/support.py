"""What each sort of network cannot be used for, and why. docs/support.md shows it as a table."""

from typing import Literal

from hopfab.golden.errors import InputError
from hopfab.golden.network import LayeredNetwork, Network, SparseNetwork, StochasticNetwork

Use = Literal["run", "wired", "circuit", "neurons", "mixed", "yield", "analyze", "solve"]
"""``run`` is recall on the golden model or on an array core; ``neurons`` are real amplifiers."""

_LAYERS = "layered", "exact", "recurrent"

_NEEDS: dict[Use, Use] = {
    "wired": "run",
    "circuit": "run",
    "neurons": "circuit",
    "mixed": "circuit",
    "yield": "circuit",
    "analyze": "run",
}
"""What stands in the way of the second stands in the way of the first."""

_OBSTACLES: dict[Use, dict[tuple[str, ...], str]] = {
    "run": {},  # a sparse network words its own refusal
    "wired": {
        ("graded", "dense", "annealing", "heated"): (
            "--core wired builds the weights of plain threshold units into adders, and a {kind} "
            "network has none; --core array runs it"
        ),
        ("layered", "recurrent"): (
            "--core wired is for threshold and linear units that feed forward; --core array runs "
            "this network"
        ),
    },
    "circuit": {
        ("dense",): (
            "A dense memory keeps patterns in place of weights, so it has no crossbar circuit; "
            "`hopfab verilog` and --on rtl give its core, and --rule trained gives a circuit"
        ),
        ("heated",): (
            "A circuit can anneal a problem, but cannot keep a temperature or recall under one; "
            "use --on golden or --on rtl"
        ),
        ("recurrent",): (
            "A recurrent network keeps its units' values from one row to the next, which a circuit "
            "without a clock cannot; `hopfab verilog` and --on rtl give its core"
        ),
    },
    "neurons": {
        ("graded",): (
            "A graded network's states are set by the exact curve of its units, which a real "
            "amplifier does not have; use --neuron ideal, or a binary rule"
        ),
        ("annealing",): (
            "Annealing needs a gain that a pin controls, which a real amplifier does not have; "
            "use --neuron ideal"
        ),
        _LAYERS: (
            "A layered network needs the exact curve of each layer's units, which a real "
            "amplifier does not have; use --neuron ideal"
        ),
    },
    "mixed": {
        ("graded", *_LAYERS): (
            "The mixed-signal controller loads and reads one bit for each unit, so it cannot run "
            "a {kind} network; use --on spice or --on rtl"
        ),
        ("annealing",): (
            "The mixed-signal controller has no ramps of gain and noise, so it cannot anneal; "
            "use --on spice or --on rtl"
        ),
    },
    "yield": {
        ("annealing",): (
            "Yield counts the circuits that hold every pattern, and one that anneals holds none; "
            "`hopfab verify --on spice` checks it"
        ),
        _LAYERS: (
            "Yield counts the circuits that hold every pattern, and a layered network holds none; "
            "`hopfab verify --on spice` checks its circuit"
        ),
    },
    "analyze": {
        _LAYERS: (
            "A layered network has no memories or basins to analyse; `hopfab build` reports its "
            "learning curve and its confusion matrix"
        ),
    },
    "solve": {
        ("binary", "graded", "dense", *_LAYERS): (
            "A {kind} network is no problem to solve; `hopfab recall` runs it, and "
            "`hopfab solve PROBLEM -o NET` saves one that is"
        ),
    },
}


def sort_of(network: Network | SparseNetwork) -> str:
    """Its kind, told more finely where hardware differs.

    A stochastic network is ``annealing`` or ``heated``. Layers are ``recurrent``, or ``exact`` if
    they have only threshold and linear units, or else just ``layered``.
    """
    if isinstance(network, StochasticNetwork):
        return "annealing" if network.best and not len(network.patterns) else "heated"
    if isinstance(network, LayeredNetwork):
        return "recurrent" if network.recurrent else "exact" if network.exact else "layered"
    return network.kind


def obstacle(network: Network | SparseNetwork, use: Use) -> str | None:
    """Why it cannot be put to that use, and what would work; or None if it can."""
    if use in _NEEDS and (reason := obstacle(network, _NEEDS[use])):
        return reason
    if use == "run" and isinstance(network, SparseNetwork):
        return str(network.refusal())
    sort = sort_of(network)
    reasons = (reason for sorts, reason in _OBSTACLES[use].items() if sort in sorts)
    return next((reason.format(kind=network.kind) for reason in reasons), None)


def require(network: Network | SparseNetwork, use: Use) -> None:
    """Refuses a network that cannot be put to that use."""
    if reason := obstacle(network, use):
        raise InputError(reason)
