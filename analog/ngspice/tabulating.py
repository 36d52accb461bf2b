"""One analysis in the plain ``ngspice -b``, for measurements that need no loaded circuit."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hopfab.analog.ngspice.pool import SimulationError, batch, complaint
from hopfab.golden.fixed import Reals

_DECK = """\
* hopfab
{netlist}
.control
set wr_singlescale
set numdgt=12
{analysis}
wrdata table {vectors}
quit
.endc
.end
"""


def tabulate(netlist: str, analysis: str, vectors: Sequence[str], seconds: float) -> Reals:
    """Columns: what ``analysis`` sweeps, then each vector; a complex one takes two."""
    deck = _DECK.format(netlist=netlist, analysis=analysis, vectors=" ".join(vectors))
    with tempfile.TemporaryDirectory(prefix="hopfab-") as folder:
        Path(folder, "deck.cir").write_text(deck, encoding="utf-8")
        run = batch(Path(folder, "deck.cir"), seconds)
        table = Path(folder, "table")
        if not table.exists() or "aborted" in run.stderr:
            raise SimulationError(f"ngspice stopped early: {complaint(run.stderr.splitlines())}")
        return np.loadtxt(table, ndmin=2)
