"""Fills the templates."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import jinja2
import numpy as np
from matplotlib.ticker import EngFormatter
from numpy.typing import NDArray

from hopfab.analog.cost import SETTLING_BAND
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.neurons import Neuron
from hopfab.analog.scale import Scale
from hopfab.api.solving import Solution
from hopfab.golden.continuous.model import is_symmetric
from hopfab.golden.errors import listing
from hopfab.golden.layered.cascade import RATE_SHIFT
from hopfab.golden.network import (
    BinaryNetwork,
    DenseNetwork,
    GradedNetwork,
    LayeredNetwork,
    Network,
    StochasticNetwork,
)
from hopfab.golden.network.graded import MATCH
from hopfab.golden.schedule import Schedule
from hopfab.report import figures, layers, pictures, plots, portrait, solutions
from hopfab.report.gathering import labelling
from hopfab.report.gathering.curves import trials
from hopfab.report.gathering.findings import Core, Findings, gather
from hopfab.report.gathering.schematic import Schematic
from hopfab.verification.analog.trajectory import tolerance
from hopfab.verification.verdict import Verdict

_MOST_PATTERNS = 60
_MOST_WEIGHTS = 256  # rows, and as many columns
_MOST_LAYERS = 12
_MOST_TABLED = 8  # rows and columns of a layer whose weights are written out
_MOST_LISTED = 4  # graded units whose values are written out too


def render(
    network: Network,
    verdict: Verdict,
    *,
    name: str,
    scale: Scale,
    rtl: Core,
    neuron: Neuron = Neuron(),
    seed: int = 0,
    flags: Sequence[str] = (),
    schedule: Schedule = Schedule(),
) -> str:
    """The report: one HTML page that needs no other file, the same for the same arguments.

    Args:
        network: What was built.
        verdict: Its verification.
        name: That of the Verilog module and the subcircuit.
        scale: That of the circuit.
        rtl: Runs rows of probes on the digital core.
        neuron: What the circuit's amplifiers are made of.
        seed: Chooses the probes that are shown.
        flags: Those with which the command line builds this core.
        schedule: How the core updates a memory's units.
    """
    rng = np.random.default_rng(seed)
    if isinstance(network, StochasticNetwork):
        template, shown = "problem.html", _of_problem(network, rng)
    elif isinstance(network, LayeredNetwork):
        found = labelling.gather(network, verdict, scale, neuron, rtl, rng)
        template, shown = "layered.html", _of_layers(network, found)
    else:
        findings = gather(network, verdict, scale, neuron, rtl, rng, schedule)
        template, shown = "report.html", _of_memory(network, findings, scale, neuron)
    return (
        _environment()
        .get_template(template)
        .render(
            name=name,
            network=network,
            verdict=verdict,
            scale=scale,
            seed=seed,
            flags=flags,
            synchronous=schedule.update == "sync",
            **shown,
        )
    )


def render_solution(solved: Solution, name: str) -> str:
    """A page on one search: its energy against time, and its answer."""
    return _environment().get_template("solved.html").render(name=name, solved=solved)


def _of_memory(
    network: BinaryNetwork | DenseNetwork | GradedNetwork,
    findings: Findings,
    scale: Scale,
    neuron: Neuron,
) -> dict[str, Any]:
    graded, held = isinstance(network, GradedNetwork), network.holds
    return {
        "graded": graded,
        "dense": isinstance(network, DenseNetwork),
        "listed": graded and network.units <= _MOST_LISTED,
        "held": held,
        "match": MATCH,
        "findings": findings,
        "sensitivity": findings.sensitivity,
        # Lost patterns come first in the queue for a place, but all are drawn in their own order.
        "shown_patterns": np.sort(np.argsort(held, kind="stable")[:_MOST_PATTERNS]).tolist(),
        **({} if isinstance(network, DenseNetwork) else _of_matrix(network, scale, neuron)),
    }


def _of_problem(network: StochasticNetwork, rng: np.random.Generator) -> dict[str, Any]:
    problem = network.as_problem()
    found = trials(network, problem, rng)
    solution = problem.decode(found.state)
    return {"problem": problem, "trials": found, "solution": solution, **_of_weights(network)}


def _of_layers(network: LayeredNetwork, findings: labelling.Labelling) -> dict[str, Any]:
    crossbar = findings.transients[0].crossbar if findings.transients else None
    return {
        "findings": findings,
        "sensitivity": None,
        "confusion": labelling.Confusion.of(network),
        "crossbar": crossbar,
        "tolerance": crossbar and tolerance(crossbar),
        "cascade_rate": f"1/{2**RATE_SHIFT}",
        "most_layers": _MOST_LAYERS,
        "most_listed": _MOST_TABLED,
        "most_weights": _MOST_WEIGHTS,
    }


def _of_matrix(
    network: BinaryNetwork | GradedNetwork, scale: Scale, neuron: Neuron
) -> dict[str, Any]:
    """What the templates show of the weights and of their circuit."""
    crossbar = Crossbar.of(network, scale, neuron)
    return {
        "crossbar": crossbar,
        "schematic": Schematic.of(crossbar),
        "tolerance": tolerance(crossbar),
        **_of_weights(network),
    }


def _of_weights(network: BinaryNetwork | GradedNetwork) -> dict[str, Any]:
    return {
        "shown_weights": network.weights[:_MOST_WEIGHTS, :_MOST_WEIGHTS],
        "peak_weight": _peak(network.weights),
        "solid_weight": _solid(network),
        "density": np.count_nonzero(network.weights) / network.weights.size,
        "symmetric": is_symmetric(network.weights.astype(np.float64)),
    }


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hopfab.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        settling_band=SETTLING_BAND,
        layers=layers,
        pictures=pictures,
        plots=plots,
        portrait=portrait,
        solutions=solutions,
    )
    environment.filters.update(
        grouped="{:,}".format,
        listing=listing,
        percent=_percent,
        png=figures.png,
        si=_si,
        of=_counted,
        peak=_peak,
        real=_real,
        fixed=_fixed,
    )
    return environment


def _solid(network: BinaryNetwork | GradedNetwork) -> float:
    """The weight that is drawn solid. A graded network's diagonal would outshine the rest."""
    weights = network.weights
    if isinstance(network, GradedNetwork) and network.units > _MOST_LISTED:
        return _peak(weights - np.diag(weights.diagonal())) or _peak(weights)
    return _peak(weights)


def _peak(values: NDArray[Any]) -> float:
    return np.abs(values).max().item()


def _real(value: float, digits: int = 3) -> str:
    """A whole number in full, and any other to so many digits."""
    text = f"{value:,}" if isinstance(value, Integral) else f"{value:z.{digits}g}"
    return text.replace("-", "−")


def _fixed(value: float, decimals: int) -> str:
    return f"{value:+z.{decimals}f}".replace("-", "−")


def _percent(share: float, digits: int = 3) -> str:
    return f"{100 * share:.{digits}g}%"


def _si(value: float, unit: str, digits: int = 6) -> str:
    return EngFormatter(unit, useMathText=False, usetex=False)(float(f"{value:.{digits}g}"))


def _counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
