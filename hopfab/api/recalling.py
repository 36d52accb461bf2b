"""Recall, on any back end."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from hopfab import outputs
from hopfab.analog.neurons import Neuron
from hopfab.analog.scale import Scale
from hopfab.arguments import (
    CoreOptions,
    PathLike,
    Paths,
    as_circuit,
    as_network,
    as_paths,
    changed,
    check_keywords,
    refuse,
    refuse_unless,
)
from hopfab.golden import dynamics, support
from hopfab.golden.errors import InputError
from hopfab.golden.network import (
    BinaryNetwork,
    GradedNetwork,
    LayeredNetwork,
    Network,
    StochasticNetwork,
)
from hopfab.golden.outcome import Recall
from hopfab.golden.patterns import UNKNOWN
from hopfab.golden.schedule import Schedule, Update
from hopfab.readers import Source, read_held, read_probes

if TYPE_CHECKING:
    from hopfab.backends.mixed import System

BACK_ENDS = "golden", "rtl", "spice", "mixed"

_Held = NDArray[np.bool_] | None


def recall(
    network: Network | PathLike,
    probes: Source,
    on: str = "golden",
    *,
    update: Update | None = None,
    limit: int | None = None,
    temperature: float | None = None,
    seed: int = 0,
    held: Source | bool = True,
    simulator: str | None = None,
    verilog: Paths = (),
    load: bool = False,
    vcd: PathLike | None = None,
    plot: PathLike | None = None,
    scale: Scale = Scale(),
    neuron: str = "ideal",
    models: PathLike | None = None,
    **core: Unpack[CoreOptions],
) -> Recall:
    """Runs each probe to its end.

    Args:
        network: What to run, or its file.
        probes: Files, folders, or rows: in ±1 or 0/1, or of graded units' outputs. ``?`` or None
            is an unknown unit. For a layered network, raw rows, with their labels or without.
        on: ``golden``, ``rtl``, ``spice``, or ``mixed`` for the circuit behind its controller.
        update: ``async``, the default, sweeps threshold units in order; ``sync`` updates all at
            once, as a dense memory and a wired core always do.
        limit: The most steps that a probe may take; for graded units and circuits, time
            constants. Left out, 256; or 64 for a circuit of binary units.
        temperature: Makes threshold units stochastic, at this τ in the units of the weights. Each
            probe then takes ``limit`` sweeps. A saved problem anneals without it.
        seed: Fixes the noise of stochastic units, which is other for each probe.
        held: Which units keep their values. True: the known ones of a probe that has unknown
            ones. False: none. Or rows with a 1 for each such unit: one row, or one a probe.
        simulator: On rtl, ``amaranth``, ``icarus`` or ``verilator``. Left out, the quickest.
        verilog: On rtl, files to run in place of the core that hopfab would write.
        load: On rtl, write the network over the bus first.
        vcd: On rtl, where to save the waveforms.
        plot: On mixed, a PNG to write, of the first probe's signals and voltages.
        scale: On spice or mixed, the circuit's supply, smallest resistor and time constant.
        neuron: Its amplifiers: ``ideal``, ``opamp`` or ``cmos``.
        models: A SPICE file with their op-amp or transistors. Left out, generic ones.
        core: On rtl, the `CoreOptions`.
    """
    if on not in BACK_ENDS:
        raise InputError(f"The back end is one of {', '.join(BACK_ENDS)}, not {on!r}")
    check_keywords(core)
    refuse_unless("rtl", [on], **core, simulator=simulator, verilog=verilog, load=load, vcd=vcd)
    refuse_unless("mixed", [on], plot=plot)
    refuse_unless("spice", as_circuit([on]), **changed(scale))
    amplifier = Neuron.of(neuron, models)
    refuse_unless("spice", as_circuit([on]), neuron=not amplifier.ideal)
    if update == "async" and core.get("core") == "wired":
        raise InputError("A wired core updates all its units at once; leave out --update async")
    update = update or "async"
    network, schedule = as_network(network), Schedule(update=update, seed=seed)
    if limit is not None:
        schedule = replace(schedule, limit=limit)
    if update != "async" and (on in ("spice", "mixed") or isinstance(network, GradedNetwork)):
        raise InputError("Circuits and graded units move in continuous time, and have no --update")
    if update != "async" and isinstance(network, LayeredNetwork):
        raise InputError("Layers are worked out in order, and have no --update")
    if temperature is not None:
        network = _heated(network, temperature, on)
    if isinstance(network, StochasticNetwork) and update != "async":
        raise InputError("Stochastic units are swept in order, and have no --update")
    states, holds = starts(network, probes, held)

    if on == "golden":
        return dynamics.recall(network, states, schedule, holds)
    if on == "spice":
        from hopfab.backends import spice

        support.require(network, "circuit")
        if holds is not None:
            raise InputError("The circuit cannot hold units; --release lets all of them move")
        return spice.recall(network, states, scale=scale, neuron=amplifier, limit=limit)
    if on == "mixed":
        from hopfab.backends.mixed import System

        system = System.of(network, scale=scale, neuron=amplifier, limit=limit)
        if plot is not None:
            _plot(system, states, holds, Path(plot))
        return system.recall(states, holds)

    from hopfab.backends.rtl import Design, driver

    design = Design(driver(network, **core), simulator=simulator, verilog=as_paths(verilog))
    if vcd is None:
        return design.recall(states, schedule, holds, load=load)
    outputs.check_replaceable([Path(vcd)])
    with tempfile.TemporaryDirectory() as scratch:
        waves = Path(scratch, "waves.vcd")
        result = design.recall(states, schedule, holds, load=load, vcd=waves)
        outputs.write({Path(vcd): f"$comment {outputs.MARK} $end\n{waves.read_text()}"})
    return result


def starts(
    network: Network, probes: Source, held: Source | bool = True
) -> tuple[NDArray[Any], _Held]:
    """The probes with a value for every unit, and the units to hold if there are any."""
    values, holds = read_probes(probes, network).values, None
    if isinstance(network, LayeredNetwork):
        refuse(
            "is not for a layered network, whose inputs always are", held=not isinstance(held, bool)
        )
        return values, None
    if not isinstance(held, bool):
        holds = read_held(held, network)
        if len(holds) not in (1, len(values)):
            raise InputError(f"{len(holds)} rows of units to hold do not fit {len(values)} probes")
        holds = np.broadcast_to(holds, values.shape)

    graded = isinstance(network, GradedNetwork)
    if not graded and np.count_nonzero(values) == values.size:
        return values, holds
    known = ~np.isnan(values) if graded else values != UNKNOWN
    values = dynamics.fill_in(network, values)
    if held is True and not known.all():
        holds = known & ~known.all(axis=1, keepdims=True)
    return values, holds


def _heated(network: Network, temperature: float, on: str) -> StochasticNetwork:
    if on not in ("golden", "rtl"):
        raise InputError("--temperature is for --on golden or --on rtl")
    if not isinstance(network, BinaryNetwork):
        raise InputError(f"--temperature is for threshold units with weights, not {network.kind}")
    return StochasticNetwork.heated(network, temperature)


def _plot(system: "System", states: NDArray[Any], holds: _Held, path: Path) -> None:
    from hopfab.report.timing import png

    if path.suffix.lower() != ".png":
        raise InputError(f"--plot writes a PNG, so {path} must end in .png")
    outputs.check_replaceable([path])
    outputs.write({path: png(system.trace(states, holds), system.front)})
