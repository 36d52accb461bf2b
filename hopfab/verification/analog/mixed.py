"""The controller and the array together against the golden model.

The probes, the tolerance and the rule on undecided probes are those of the circuit's own check.
But probes arrive through the switches, and what is judged includes the answer on the stream.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab import outputs
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.frontend import FrontEnd
from hopfab.analog.ngspice.pool import SimulationError
from hopfab.analog.waveforms import Waveforms
from hopfab.backends.mixed import System, Trace
from hopfab.golden.outcome import Status
from hopfab.verification.analog.trajectory import Comparison, Reference
from hopfab.verification.analog.trial import Trial


class MixedTrial(Trial):
    """One subcircuit behind the controller."""

    on = "mixed"
    what = "the controller in lock-step with {file} in ngspice, and the deck"

    @contextmanager
    def simulate(
        self, crossbar: Crossbar, probes: NDArray[Any]
    ) -> Iterator[Iterator[Waveforms | SimulationError]]:
        # The first probe follows its opposite, so that a second look at a mismatch cannot excuse
        # what an earlier recall left behind.
        system = System.around(self.network, crossbar, self.subcircuit)
        with system.simulate(np.vstack([-probes[:1], probes])) as traces:
            next(traces)
            yield traces

    def compare(self, reference: Reference, run: Waveforms) -> Comparison:
        assert isinstance(run, Trace)
        comparison, golden = reference.compare(run), self.crossbar.status(reference.golden)
        # A model that is still drifting, or is balanced, gives no answer to hold the controller to.
        if comparison.undecided or golden is Status.LIMIT:
            return replace(comparison, undecided=True)
        wrong = _wrong_answer(run, golden, reference.golden)
        return replace(comparison, difference=wrong or comparison.difference)

    def status(self, run: Waveforms) -> Status:
        assert isinstance(run, Trace)
        return run.status

    def leave(
        self, name: str, where: str, probe: NDArray[Any], run: Waveforms | None, folder: Path
    ) -> None:
        from hopfab.report.timing import png

        super().leave(name, where, probe, run, folder)
        if isinstance(run, Trace):
            outputs.write({folder / "signals.png": png(run, FrontEnd(self.crossbar))})


def _wrong_answer(trace: Trace, ending: Status, golden: Waveforms) -> str | None:
    """The controller cannot tell an oscillation, which must therefore run to the limit."""
    if trace.status is not (Status.SETTLED if ending is Status.SETTLED else Status.LIMIT):
        return f"the status is {trace.status}, and in the golden model {ending}"
    wrong = np.flatnonzero(trace.state != golden.rails())
    if ending is Status.CYCLE or not len(wrong):
        return None
    sent = trace.state[wrong[0]]
    return f"the result has unit {wrong[0]} at {sent:+d}, and the golden model at {-sent:+d}"
