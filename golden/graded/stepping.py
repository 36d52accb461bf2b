"""Integrates many trajectories of one network at once, each with its own step size.

A negative diagonal or a high gain makes the equations stiff. Runge-Kutta-Chebyshev steps meet that
with matrix products alone, which a batch shares: s stages are stable for a step that grows as s².
Where they would cost more than inverting the Jacobian, a Rosenbrock step is taken. Both are of
second order.
"""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.continuous.model import ContinuousModel
from hopfab.golden.fixed import Reals

Rows = NDArray[np.intp]
Rates = Callable[[Reals], Reals]
Step = tuple[Reals, Reals, Reals]
"""The potentials and rates at a step's end, and its estimated error."""

# Few stage counts are used, so that many rows have the same.
_STAGES = np.unique(np.geomspace(2, 1024, 19).round().astype(int))
_DAMPING = 2 / 13
_STABLE_SPANS = 0.65 * (_STAGES**2 - 1)  # the step times the spectral radius, at most
_ROUNDING = 1e-12


class Batch:
    """Trajectories under way, one a row, of a model with R = C = 1.

    Attributes:
        potentials: Where each is.
        times: How long it has run.
        speeds: How fast it moved in its last step, by `ContinuousModel.distance`.
    """

    def __init__(
        self, model: ContinuousModel, starts: Reals, held: NDArray[np.bool_] | None, accuracy: float
    ) -> None:
        self._model, self._held, self._accuracy = model, held, accuracy
        self._norm = _spectral_norm(model)
        most_stages = 2 * starts.shape[1] + 4  # about the cost of an inversion
        self._ladder = _STABLE_SPANS[: _STAGES.searchsorted(most_stages, "right")]
        self.potentials = starts.copy()
        self.times = np.zeros(len(starts))
        self._rates = self._rates_of(np.arange(len(starts)))(starts)
        self.speeds = model.distance(self._rates, starts)
        self._steps = np.cbrt(accuracy) / np.maximum(self._radii(starts), self.speeds)

    def step(self, rows: Rows, until: float) -> None:
        """Tries one step in each of ``rows``, which ends no later than ``until``."""
        steps = np.minimum(self._steps[rows], until - self.times[rows])
        rungs = self._ladder.searchsorted(steps * self._radii(self.potentials[rows]))
        for rung in set(rungs.tolist()):
            self._attempt(rows[rungs == rung], steps[rungs == rung], rung, until)

    def _attempt(self, rows: Rows, steps: Reals, rung: int, until: float) -> None:
        start = self.potentials[rows]
        problem = self._rates_of(rows), start, self._rates[rows], steps[:, None]
        if rung < len(self._ladder):
            end, rates, error = _chebyshev(*problem, int(_STAGES[rung]))
        else:
            end, rates, error = _rosenbrock(*problem, self._jacobians(rows))

        moved = self._model.distance(end - start, start)
        # Motion too small for the accuracy to notice still decides how a saddle is left.
        allowed = np.minimum(self._accuracy, moved / 20 + _ROUNDING)
        excess = self._model.distance(error, start) / allowed
        self._steps[rows] = steps * (0.85 / np.cbrt(excess + _ROUNDING)).clip(0.2, 5)
        if not (good := excess <= 1).all():
            rows = rows[good]
            steps, end, rates, moved = (x[good] for x in (steps, end, rates, moved))
        self.potentials[rows], self._rates[rows], self.speeds[rows] = end, rates, moved / steps
        times = self.times[rows]
        self.times[rows] = np.where(steps < until - times, times + steps, until)

    def _rates_of(self, rows: Rows) -> Rates:
        if self._held is None:
            return self._model.rates
        free = ~self._held[rows]
        return lambda potentials: self._model.rates(potentials) * free

    def _jacobians(self, rows: Rows) -> Reals:
        jacobians = self._model.jacobian(self.potentials[rows])
        if self._held is not None:
            jacobians[self._held[rows]] = 0
        return jacobians

    def _radii(self, potentials: Reals) -> Reals:
        """For each row, a bound on the Jacobian's spectral radius."""
        return 1 + self._norm * self._model.slopes(np.abs(potentials).min(axis=1))


def _chebyshev(rates: Rates, start: Reals, first: Reals, step: Reals, stages: int) -> Step:
    """Sommeijer, Shampine and Verwer's RKC, written for the change since ``start``."""
    opening, recurrence = _chebyshev_coefficients(stages)
    euler = step * first
    earlier, change = np.zeros_like(start), opening * euler
    for of_last, of_earlier, of_rates, of_euler in recurrence:
        following = rates(start + change)
        following *= of_rates * step
        following += of_last * change
        following += of_earlier * earlier
        following += of_euler * euler
        earlier, change = change, following
    last = rates(end := start + change)
    return end, last, 0.4 * (euler + step * last) - 0.8 * change


@functools.cache
def _chebyshev_coefficients(stages: int) -> tuple[float, list[list[float]]]:
    shift = 1 + _DAMPING / stages**2
    angle, j = np.arccosh(shift), np.arange(stages + 1)
    value = np.cosh(j * angle)  # Chebyshev's T_j at the shift, and its two derivatives
    slope = j * np.sinh(j * angle) / np.sinh(angle)
    bend = (j**2 * value - shift * slope) / np.sinh(angle) ** 2
    stretch = slope[-1] / bend[-1]
    b = bend[j.clip(2)] / slope[j.clip(2)] ** 2
    ratio = 2 * b[2:] / b[1:-1]
    of_euler = stretch * ratio * (b * value - 1)[1:-1]
    rows = np.column_stack([shift * ratio, -b[2:] / b[:-2], stretch * ratio, of_euler])
    return float(b[1] * stretch), rows.tolist()


def _rosenbrock(rates: Rates, start: Reals, first: Reals, step: Reals, jacobians: Reals) -> Step:
    """Shampine and Reichelt's L-stable pair."""
    jacobians *= step[..., None] / (2 + np.sqrt(2))
    solve = functools.partial(np.matvec, np.linalg.inv(np.eye(start.shape[1]) - jacobians))
    k1 = solve(first)
    middle = rates(start + step / 2 * k1)
    k2 = solve(middle - k1) + k1
    last = rates(end := start + step * k2)
    k3 = solve(last - (6 + np.sqrt(2)) * (k2 - middle) - 2 * (k1 - first))
    return end, last, step / 6 * (k1 - 2 * k2 + k3)


@functools.lru_cache(maxsize=1)
def _spectral_norm(model: ContinuousModel) -> float:
    """T's largest singular value by the power method, which falls short, and a tenth more."""
    vector = np.random.default_rng(0).normal(size=len(model.weights))
    for _ in range(30):
        vector = model.weights @ vector @ model.weights
        if not (square := np.linalg.norm(vector)):
            break
        vector /= square
    return 1.1 * float(np.sqrt(square))
