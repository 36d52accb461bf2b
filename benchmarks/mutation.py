"""Injects faults into the core's netlist, and counts what `hopfab.verify` catches.

python benchmarks/mutation.py [--mutants 50] [--seed 0] [--keep DIR]

The exit status is 1 if a mutant is neither caught nor proved equivalent.
"""

import argparse
import enum
import re
import tempfile
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from equivalence import FAULT_BITS, Environment, Graph, proved_equivalent

import hopfab
from hopfab.backends.rtl import Design
from hopfab.golden.patterns import random_states
from hopfab.hdl.export.verilog import convert
from hopfab.hdl.fpga.flow import yowasp
from hopfab.verification.verdict import Verdict

MANY_PROBES = 20_000
QUICK_PROOF, LONG_PROOF = 100, 2000  # milliseconds for each claim

# A register loses its first value when its output is mutated. `zinit` has made them all 0.
_RESTORE = "setundef -zero -init"


class Fate(enum.StrEnum):
    WRONG = "Caught by a wrong answer"
    LATE = "Caught only by `--cycle-exact`"
    WRONG_LATER = f"Caught with `--probes {MANY_PROBES}`, by a wrong answer"
    LATE_LATER = f"Caught with `--probes {MANY_PROBES}`, only by `--cycle-exact`"
    EQUIVALENT = "Survived, and proved equivalent"
    UNEXPLAINED = "Survived, and not proved equivalent"


@dataclass(frozen=True)
class Core:
    units: int
    bits: int
    lanes: int | None = None
    learn: bool = False

    @cached_property
    def design(self) -> Design:
        patterns = random_states(np.random.default_rng(0), 3, self.units)
        network = hopfab.store(patterns, bits=self.bits)
        return Design(hopfab.driver(network, lanes=self.lanes, learn=self.learn))


# Between them: both engines, several passes with spare lanes, one beat and two, and learning.
CORES = Core(10, 4), Core(34, 3, lanes=8, learn=True)


class Mutants:
    """Mutants of one core, numbered from 1, as files in ``folder``. Number 0 has no fault."""

    def __init__(self, core: Core, count: int, seed: int, folder: Path) -> None:
        self._core, self._seed, self._folder = core, seed, folder
        (folder / "core.v").write_bytes(*core.design.sources.values())
        self._yosys(
            "read_verilog core.v; hierarchy -auto-top; proc -norom; flatten",
            "opt -full; wreduce; opt -full; memory_collect",
            # With nothing left undefined, the simulators and the proof see the same logic.
            "pmuxtree; zinit -all; setundef -zero; opt_clean -purge",
            "write_rtlil netlist.il; write_verilog -noattr mutant_0.v",
            f"mutate -list {2 * count} -seed {seed + 1} -o faults.ys t:$mem_v2 %n",
        )
        drawn = re.sub(r" -src \S+", "", (folder / "faults.ys").read_text()).splitlines()
        # A proof that counts clocks cannot judge a fault in the clock itself.
        kept = [fault for fault in drawn if " -port CLK " not in fault][:count]
        self.faults = dict(enumerate(kept, 1))
        self._yosys(
            "read_rtlil netlist.il; design -save netlist",
            *(
                f"design -load netlist; {fault}; {_RESTORE}; write_verilog -noattr mutant_{n}.v"
                for n, fault in self.faults.items()
            ),
        )

    def verify(self, number: int, probes: int | None = None) -> Verdict:
        with tempfile.TemporaryDirectory() as evidence:
            return hopfab.verify(
                self._core.design.driver.network,
                verilog=self._folder / f"mutant_{number}.v",
                lanes=self._core.lanes,
                cycle_exact=True,
                probes=probes,
                seed=self._seed,
                evidence=evidence,
            )

    def fate(self, number: int) -> Fate:
        """Tries the cheap ways to settle it first."""
        if not (verdict := self.verify(number)):
            return Fate.LATE if _only_late(verdict) else Fate.WRONG
        if proved_equivalent(self.graph, number, milliseconds=QUICK_PROOF):
            return Fate.EQUIVALENT
        if not (verdict := self.verify(number, MANY_PROBES)):
            return Fate.LATE_LATER if _only_late(verdict) else Fate.WRONG_LATER
        if proved_equivalent(self.graph, number, milliseconds=LONG_PROOF):
            return Fate.EQUIVALENT
        return Fate.UNEXPLAINED

    @cached_property
    def graph(self) -> Graph:
        """The netlist in its environment, with every fault behind a switch."""
        design = self._core.design
        environment = Environment(design.name, design.plan.address_width)
        (self._folder / "environment.v").write_text(convert(environment, "environment"))
        self._yosys(
            "read_rtlil netlist.il",
            *(f"{fault} -ctrl fault {FAULT_BITS} {n}" for n, fault in self.faults.items()),
            "read_verilog environment.v; hierarchy -top environment; proc; flatten",
            f"memory_map; dffunmap; {_RESTORE}; techmap; setundef -zero; aigmap; opt_clean",
            "write_aiger -ascii -zinit -symbols graph.aag",
        )
        return Graph.read(self._folder / "graph.aag")

    def _yosys(self, *script: str) -> None:
        (self._folder / "script.ys").write_text("\n".join(script))
        yowasp("yosys", ["-q", "script.ys"], self._folder)


def _only_late(verdict: Verdict) -> bool:
    """Clocks are compared only once every answer has been found right."""
    (check,) = verdict.checks
    return check.first is not None and check.first.name == "the timing"


def fates(core: Core, count: int, seed: int, folder: Path) -> Counter[Fate]:
    """Tells of each mutant that the default check does not catch by a wrong answer."""
    print(f"{core.design.plan}:", flush=True)
    mutants = Mutants(core, count, seed, folder)
    for probes in None, MANY_PROBES:
        if not (verdict := mutants.verify(0, probes)):
            raise SystemExit(f"The netlist fails without a fault:\n{verdict}")
    found = {}
    for number, fault in mutants.faults.items():
        found[number] = fate = mutants.fate(number)
        if fate is not Fate.WRONG:
            print(f"  mutant_{number}.v: {fate}\n    {fault}", flush=True)

    # The proof must be able to fail.
    for number in [number for number, fate in found.items() if fate is Fate.WRONG][:1]:
        if proved_equivalent(mutants.graph, number, milliseconds=QUICK_PROOF):
            raise SystemExit(f"mutant_{number}.v gives wrong answers, yet is proved equivalent")
    return Counter(found.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--mutants", type=int, default=50, help="how many of each core")
    parser.add_argument("--seed", type=int, default=0, help="chooses the faults and the probes")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the netlists here")
    options = parser.parse_args()
    if options.mutants < 1:
        parser.error(f"--mutants is at least 1, not {options.mutants}")

    columns = []
    with tempfile.TemporaryDirectory() as scratch:
        for core in CORES:
            folder = Path(options.keep or scratch, f"{core.units}_units")
            folder.mkdir(parents=True, exist_ok=True)
            columns.append(fates(core, options.mutants, options.seed, folder))

    print("\n| Mutants |", " | ".join(str(core.design.plan) for core in CORES), "|")
    print("|---" * (1 + len(CORES)) + "|")
    for fate in Fate:
        print(f"| {fate} |", " | ".join(str(column[fate]) for column in columns), "|")
    raise SystemExit(any(column[Fate.UNEXPLAINED] for column in columns))


if __name__ == "__main__":
    main()
