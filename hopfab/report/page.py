"""Fills the templates."""

from collections.abc import Callable

import jinja2
import numpy as np
from matplotlib.ticker import EngFormatter

from hopfab.analog.scale import Scale
from hopfab.golden.errors import listing
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.outcome import Recall
from hopfab.golden.patterns import States
from hopfab.report import pictures, plots
from hopfab.report.findings import gather
from hopfab.verification.trajectory import TOLERANCE
from hopfab.verification.verdict import Verdict

_MOST_PATTERNS = 60
_MOST_WEIGHTS = 256  # rows, and as many columns


def render(
    network: BinaryNetwork,
    verdict: Verdict,
    *,
    name: str,
    scale: Scale,
    rtl: Callable[[States], Recall],
    seed: int = 0,
) -> str:
    """The report: one HTML page that needs no other file, the same for the same arguments.

    Args:
        network: What was built.
        verdict: Its verification.
        name: That of the Verilog module and the subcircuit.
        scale: That of the circuit.
        rtl: Runs rows of probes on the digital core.
        seed: Chooses the probes that are shown.
    """
    findings = gather(network, verdict, scale, rtl, np.random.default_rng(seed))
    # Lost patterns come first in the queue for a place, but all are drawn in their own order.
    shown = np.sort(np.argsort(network.margins >= 0, kind="stable")[:_MOST_PATTERNS])
    return (
        _environment()
        .get_template("report.html")
        .render(
            name=name,
            network=network,
            verdict=verdict,
            scale=scale,
            seed=seed,
            tolerance=TOLERANCE,
            findings=findings,
            shown_patterns=shown.tolist(),
            shown_weights=network.weights[:_MOST_WEIGHTS, :_MOST_WEIGHTS],
            peak_weight=int(np.abs(network.weights).max()),
            density=np.count_nonzero(network.weights) / network.weights.size,
            symmetric=np.array_equal(network.weights, network.weights.T),
        )
    )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hopfab.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(pictures=pictures, plots=plots)
    environment.filters.update(
        grouped="{:,}".format, listing=listing, percent=_percent, si=_si, of=_counted
    )
    return environment


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _si(value: float, unit: str) -> str:
    return EngFormatter(unit, useMathText=False, usetex=False)(value)


def _counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
