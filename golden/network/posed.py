"""A network that keeps the problem that it was made from, whatever its weights have rounded."""

import math
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.network.base import TwoStateNetwork

if TYPE_CHECKING:
    from hopfab.golden.ising.energy import Ising
    from hopfab.golden.ising.problems import Problem

_PREFIX = "problem_"  # of the saved arrays, one for each of the problem's fields


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PosedNetwork(TwoStateNetwork):
    """One whose energy stands for a problem.

    Attributes:
        problem: That problem in its own numbers, if they are known.
    """

    problem: "Problem | None"

    def __post_init__(self) -> None:
        if self.problem is not None and self.problem.units != self.units:
            raise InputError(f"The problem takes {self.problem.units} units, not {self.units}")

    @property
    def ising(self) -> "Ising":
        raise NotImplementedError

    def as_problem(self) -> "Problem":
        """Its problem. Failing that, its energy: as a Max-Cut, if it is that of one."""
        from hopfab.golden.ising.problems import MaxCut, Spins

        if self.problem is not None:
            return self.problem
        spins = Spins.of(self.ising)
        if self.ising.bias.any() or not math.isclose(spins.offset, -spins.weights.sum()):
            return spins
        return MaxCut(spins.variables, spins.rows, spins.columns, 2 * spins.weights)

    def to_saved(self) -> dict[str, Any]:
        saved = super().to_saved()
        if (problem := saved.pop("problem")) is not None:
            saved["problem"] = problem.kind
            for field in fields(problem):
                if (value := getattr(problem, field.name)) is not None:
                    saved[_PREFIX + field.name] = np.asarray(value)
        return saved

    @classmethod
    def from_saved(cls, saved: dict[str, Any]) -> Self:
        problem = None
        if saved.get("problem") is not None:
            from hopfab.golden.ising.problems import KINDS

            numbers = {
                name.removeprefix(_PREFIX): each if each.ndim else each.item()
                for name, each in saved.items()
                if name.startswith(_PREFIX)
            }
            problem = KINDS[saved["problem"]](**numbers)
        return super().from_saved(saved | {"problem": problem})
