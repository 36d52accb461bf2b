"""Solves a problem on any back end, and answers in the problem's own terms."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from hopfab import outputs
from hopfab.analog.neurons import Neuron
from hopfab.analog.scale import Scale
from hopfab.arguments import PathLike, changed, refuse, refuse_unless
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers
from hopfab.golden.ising.problems import Problem, Tour
from hopfab.golden.ising.search import Budget, Found
from hopfab.golden.network import StochasticNetwork, archive, of_problem
from hopfab.golden.patterns import States
from hopfab.readers.problems import network_of, read_problem

_ROUNDING = 1e-12  # the share by which a sum of reals may miss a target


@dataclass(frozen=True, eq=False, kw_only=True)
class Solution:
    """The best that a search found.

    Attributes:
        solution: For each variable ±1, or 0 or 1 in a QUBO; or a tour's cities, counted from 1.
            None if no state was a tour.
        value: Its cut, value, energy or length, from the numbers that were given.
        target: The value that was asked for.
        found: The search: its time, its history, and the budget that repeats it.
        labels: Those of the variables, if a dict gave the problem.
    """

    problem: Problem
    on: str
    solution: Integers | None
    value: float | None
    found: Found
    target: float | None = None
    labels: Sequence[Hashable] = ()
    files: tuple[Path, ...] = ()

    @classmethod
    def of(cls, problem: Problem, found: Found, **rest: Any) -> Self:
        solution = problem.decode(found.state)
        value = None if solution is None else problem.value(solution)
        return cls(problem=problem, found=found, solution=solution, value=value, **rest)

    @property
    def reached(self) -> bool | None:
        """Whether the value is as good as the target, if there is one."""
        if self.target is None:
            return None
        slack = _ROUNDING * abs(self.target)
        return self.value is not None and self.problem.sign * (self.value - self.target) <= slack

    @property
    def passed(self) -> bool:
        return self.solution is not None and self.reached is not False

    @property
    def repeat(self) -> str:
        """The flags that find the same again, in place of ``--seconds`` and any other limit."""
        budget = self.found.repeat
        flags = {"sweeps": budget.sweeps, "runs": budget.runs, "seed": budget.seed}
        return " ".join(f"--{name} {value}" for name, value in flags.items() if value)

    def __repr__(self) -> str:
        return f"<Solution: {self.problem}: {self.problem.measure} {self.value}>"

    def __str__(self) -> str:
        if self.value is None:
            return f"{self.problem}: no state was a valid tour; let the search run for longer"
        missed = f", short of the target {self.target:.12g}" if self.reached is False else ""
        clock = "" if self.on == "golden" else f" of simulated time on {self.on}"
        return (
            f"{self.problem}: {self.problem.measure} {self.value:.15g}{missed}\n"
            f"{'Interrupted' if self.found.interrupted else 'Stopped'} after "
            f"{self.found.seconds:.3g} s{clock}; {self.repeat}, with no other limit, finds it again"
        )


def solve(
    problem: Any,
    *,
    format: str | None = None,
    on: str = "golden",
    seconds: float | None = None,
    sweeps: int | None = None,
    runs: int | None = None,
    target: float | None = None,
    seed: int = 0,
    output: PathLike | None = None,
    report: PathLike | None = None,
    bits: int | None = None,
    scale: Scale = Scale(),
    neuron: str = "ideal",
    models: PathLike | None = None,
) -> Solution:
    """Anneals a problem until the first limit is reached. With none, the back end chooses.

    Args:
        problem: A file, a saved network, an array, a sparse matrix, or a dict of pairs' weights.
        format: ``maxcut``, ``qubo``, ``ising`` or ``tour``, where the problem does not show which.
        on: ``golden``, ``rtl`` or ``spice``.
        seconds: For the search, without reading the problem.
        sweeps: Visits to each unit.
        runs: Anneals, on hardware.
        target: A cut, value, energy or length that is good enough.
        output: Where to save the network.
        report: Where to write a page that plots the search and draws the answer.
        bits: The width of a weight, on ``rtl`` and in the saved network. A network keeps its own.
    """
    if on not in ("golden", "rtl", "spice"):
        raise InputError(f"--on is golden, rtl or spice, not {on!r}")
    amplifier = Neuron.of(neuron, models)
    refuse_unless("spice", [on], neuron=not amplifier.ideal, **changed(scale))
    if on == "golden":
        refuse("is for --on rtl or spice; give --sweeps or --seconds", runs=runs)
    if on != "rtl" and output is None:
        refuse("is for --on rtl, and for -o", bits=bits)
    budget = Budget(seconds=seconds, sweeps=sweeps, runs=runs, target=target, seed=seed)
    if output is not None:
        archive.check_replaceable(Path(output))
    if report is not None:
        if output is not None and Path(report).resolve() == Path(output).resolve():
            raise InputError(f"-o and --report both name {report}; give each its own file")
        outputs.check_replaceable([Path(report)])

    network = network_of(problem)
    posed, labels = read_problem(network or problem, format)
    if bits is None and isinstance(network, StochasticNetwork):
        bits = network.bits
    if target is not None:
        budget = replace(budget, target=posed.sign * target)
    saved = output and of_problem(posed, bits)

    def valid(state: States) -> bool:
        return posed.decode(state) is not None

    if on == "rtl":
        from hopfab.backends import rtl_annealing

        found = rtl_annealing.anneal(
            posed.ising, budget, bits=bits, temperatures=posed.temperatures, valid=valid
        )
    elif on == "spice":
        from hopfab.backends import spice_annealing

        found = spice_annealing.anneal(
            posed.ising, budget, scale=scale, neuron=amplifier, valid=valid
        )
    else:
        found = _in_software(posed, budget)
    solved = Solution.of(posed, found, on=on, target=target, labels=labels)

    files = []
    if output and saved:
        saved.save(output)
        files.append(Path(output))
    if report is not None:
        from hopfab.report.page import render_solution

        name = Path(problem).name if isinstance(problem, str | os.PathLike) else "Problem"
        files += outputs.write({Path(report): render_solution(solved, name)})
    return replace(solved, files=tuple(files))


def _in_software(problem: Problem, budget: Budget) -> Found:
    from hopfab.golden.ising.annealing import anneal
    from hopfab.golden.ising.problems.touring import anneal_tour

    if isinstance(problem, Tour):
        return anneal_tour(problem, budget)
    return anneal(problem.ising, budget)
