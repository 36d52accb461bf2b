"""Optimisation: problems as energies, and annealing to find their lowest states."""
