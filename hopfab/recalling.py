"""Recall, on any back end."""

import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hopfab import outputs
from hopfab.analog.scale import Scale
from hopfab.arguments import PathLike, Paths, as_paths, refuse_unless
from hopfab.golden import binary
from hopfab.golden.binary import Schedule, Update
from hopfab.golden.errors import InputError
from hopfab.golden.network import Network
from hopfab.golden.outcome import Recall
from hopfab.golden.patterns import UNKNOWN, States
from hopfab.readers import Source, read_probes

BACK_ENDS = "golden", "rtl", "spice"


def recall(
    network: Network,
    probes: Source,
    on: str = "golden",
    *,
    update: Update = "async",
    limit: int = Schedule().limit,
    held: Source | bool = True,
    lanes: int | None = None,
    simulator: str | None = None,
    verilog: Paths = (),
    load: bool = False,
    vcd: PathLike | None = None,
    scale: Scale = Scale(),
) -> Recall:
    """Runs each probe to its end.

    Args:
        network: What to run.
        probes: Files, folders, or rows in ±1 or 0/1. ``?`` or None is an unknown unit.
        on: ``golden``, ``rtl`` or ``spice``.
        update: ``async`` sweeps the units in order; ``sync`` updates all at once.
        limit: The most steps that a probe may take.
        held: Which units keep their values. True: the known ones of a probe that has unknown
            ones. False: none. Or rows with a 1 for each such unit: one row, or one a probe.
        lanes: On rtl, the weights added in a clock. Left out, the core is the fastest.
        simulator: On rtl, ``amaranth``, ``icarus`` or ``verilator``. Left out, the quickest.
        verilog: On rtl, files to run in place of the core that hopfab would write.
        load: On rtl, write the network over the bus first.
        vcd: On rtl, where to save the waveforms.
        scale: On spice, the circuit's supply, smallest resistor and time constant.
    """
    if on not in BACK_ENDS:
        raise InputError(f"The back end is one of {', '.join(BACK_ENDS)}, not {on!r}")
    refuse_unless(
        "rtl", [on], lanes=lanes, simulator=simulator, verilog=verilog, load=load, vcd=vcd
    )
    schedule = Schedule(update=update, limit=limit)
    states, holds = _starts(network, read_probes(probes, network).values, held)

    if on == "golden":
        return binary.recall(network, states, schedule, holds)
    if on == "spice":
        from hopfab.backends import spice

        if schedule != Schedule():
            raise InputError("A circuit runs in continuous time, so it has no --update or --limit")
        if holds is not None:
            raise InputError("The circuit cannot hold units; --release lets all of them move")
        return spice.recall(network, states, scale=scale)

    from hopfab.backends.rtl import Design

    design = Design(network, lanes=lanes, simulator=simulator, verilog=as_paths(verilog))
    if vcd is None:
        return design.recall(states, schedule, holds, load=load)
    outputs.check_replaceable([Path(vcd)])
    with tempfile.TemporaryDirectory() as scratch:
        waves = Path(scratch, "waves.vcd")
        result = design.recall(states, schedule, holds, load=load, vcd=waves)
        outputs.write({Path(vcd): f"$comment {outputs.MARK} $end\n{waves.read_text()}"})
    return result


def _starts(
    network: Network, probes: States, held: Source | bool
) -> tuple[States, NDArray[np.bool_] | None]:
    """The probes with a value for every unit, and the units to hold if there are any."""
    holds = None
    if not isinstance(held, bool):
        holds = read_probes(held, network).values > 0
        if len(holds) not in (1, len(probes)):
            raise InputError(f"{len(holds)} rows of units to hold do not fit {len(probes)} probes")
        holds = np.broadcast_to(holds, probes.shape)
    if np.count_nonzero(probes) == probes.size:
        return probes, holds
    if held is True:
        known = probes != UNKNOWN
        holds = known & ~known.all(axis=1, keepdims=True)
    return binary.fill_in(network, probes), holds
