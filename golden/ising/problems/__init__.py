"""Problems in their own terms: each gives an energy, and reads a state as a solution."""

from hopfab.golden.ising.problems.base import Problem
from hopfab.golden.ising.problems.quadratic import MaxCut, Quadratic, Qubo, Spins
from hopfab.golden.ising.problems.tours import Tour

__all__ = ["KINDS", "MaxCut", "Problem", "Quadratic", "Qubo", "Spins", "Tour"]

KINDS: dict[str, type[Problem]] = {each.kind: each for each in (MaxCut, Qubo, Spins, Tour)}
