"""Boltzmann learning: stochastic units, some of them hidden, that come to mimic their patterns.

    ΔT_ij = η (⟨x_i x_j⟩ clamped - ⟨x_i x_j⟩ free)

That is the gradient of the patterns' mean log-likelihood at a temperature of 1. A bias is a weight
from a unit that is always +1.
"""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import logsumexp, softmax

from hopfab.golden.errors import InputError, check_seed
from hopfab.golden.fixed import Reals, largest, quantise
from hopfab.golden.network import BinaryNetwork, check_units
from hopfab.golden.network.base import check_each
from hopfab.golden.threshold import corners

MOST_EXACT_UNITS = 20

_CHAINS, _LEAST_COPIES = 128, 8  # in each phase, and of each pattern
_SWEEPS = 12
_FIRST_WEIGHT = 0.1  # hidden units that start alike would stay alike
_MOMENTUM = 0.9

Gradient = tuple[Reals, Reals]
"""For the weights, and for the bias."""


@dataclass(frozen=True, eq=False, kw_only=True)
class BoltzmannMachine:
    """Its states follow exp(-E). The first ``visible`` units are the ones that patterns clamp."""

    weights: Reals
    bias: Reals
    visible: int

    @classmethod
    def learn(
        cls,
        patterns: ArrayLike,
        hidden: int,
        *,
        links: ArrayLike | None = None,
        steps: int = 1000,
        rate: float = 0.05,
        seed: int = 0,
    ) -> Self:
        """Learns rows of ±1 from sampled correlations.

        Args:
            patterns: What the visible units should show; a row that is repeated counts more.
            hidden: How many further units there are.
            links: For each pair of units, whether they may be joined. Left out, all may.
            steps: Of the weights.
            rate: η at first. It falls to zero.
            seed: Fixes the first weights and the samples.
        """
        check_seed(seed)
        rows, rng = _checked(patterns), np.random.default_rng(seed)
        if not isinstance(hidden, Integral) or hidden < 0:
            raise InputError(f"There are 0 or more hidden units, not {hidden!r}")
        check_units(units := rows.shape[1] + hidden)
        allowed = np.ones((units, units), np.bool_) if links is None else np.array(links, np.bool_)
        if allowed.shape != (units, units) or (allowed != allowed.T).any():
            raise InputError(f"The links must be a symmetric matrix of {units} x {units}")

        np.fill_diagonal(allowed, False)
        start = np.triu(allowed * rng.normal(0, _FIRST_WEIGHT, allowed.shape), 1)
        machine = cls(weights=start + start.T, bias=np.zeros(units), visible=rows.shape[1])
        weights_move, bias_move = np.zeros_like(start), np.zeros(units)
        # Steps are taken about the patterns' mean, lest hidden units go to serve as mere biases.
        mean = np.pad(rows.mean(axis=0), (0, hidden))
        for pace in np.linspace(rate, 0, steps, endpoint=False):
            weights, bias = machine.sampled_gradient(rows, rng)
            weights = allowed * (weights - np.outer(bias, mean) - np.outer(mean, bias))
            bias -= weights @ mean
            weights_move = _MOMENTUM * weights_move + pace * weights
            bias_move = _MOMENTUM * bias_move + pace * bias
            machine = replace(
                machine, weights=machine.weights + weights_move, bias=machine.bias + bias_move
            )
        return machine

    def sampled_gradient(
        self, patterns: ArrayLike, rng: np.random.Generator, chains: int = _CHAINS
    ) -> Gradient:
        """Anneals about so many chains for each phase, and compares their correlations.

        Chains that lived on from step to step would stay in whichever valley they first found. A
        quick anneal favours wide valleys instead, which each chain's importance weight puts right.
        """
        rows = _checked(patterns)
        copies = max(chains // len(rows), _LEAST_COPIES)
        half = copies * len(rows)
        states = rng.choice([-1.0, 1.0], (2 * half, len(self.bias)))
        states[:half, : self.visible] = np.repeat(rows, copies, axis=0)
        importance = np.zeros(len(states))
        for sweep in range(1, _SWEEPS + 1):
            importance -= self.energy(states) / _SWEEPS
            # Logistic noise on the field gives +1 with the probability 1 / (1 + exp(-2h/τ)).
            drives = self.bias + rng.logistic(0, _SWEEPS / sweep / 2, states.shape)
            for unit, weights in enumerate(self.weights):
                moving = slice(half if unit < self.visible else 0, None)
                fields = states[moving] @ weights + drives[moving, unit]
                states[moving, unit] = np.copysign(1, fields)
        clamped = softmax(importance[:half].reshape(len(rows), copies), axis=1) / len(rows)
        return _correlations(states, np.append(clamped, -softmax(importance[half:])))

    def energy(self, states: Reals) -> Reals:
        """E = -½ xᵀTx - Iᵀx, for rows of states."""
        return -np.sum(states * (states @ self.weights / 2 + self.bias), axis=-1)

    def exact_gradient(self, patterns: ArrayLike) -> Gradient:
        """What `sampled_gradient` estimates, by a sum over every state."""
        states, scores, shown = self._every_state(_checked(patterns))
        clamped = softmax(scores, axis=1) * shown[:, None]
        return _correlations(states, (clamped - softmax(scores)).ravel())

    def log_likelihood(self, patterns: ArrayLike) -> float:
        """The mean, over the patterns, of the logarithm of the chance that it shows each."""
        _, scores, shown = self._every_state(_checked(patterns))
        return float(shown @ logsumexp(scores, axis=1) - logsumexp(scores))

    def network(self, bits: int = 6) -> tuple[BinaryNetwork, float]:
        """In whole numbers, with the temperature at which they give the same distribution."""
        weights, bias = quantise(self.weights, self.bias, bits)
        scale = largest(bits) / (np.abs(self.weights).max() or np.abs(self.bias).max() or 1)
        return BinaryNetwork.of(weights, bias, bits=bits, rule="boltzmann"), float(scale)

    def _every_state(self, patterns: Reals) -> tuple[Reals, Reals, Reals]:
        """The states; -E, with a row for each visible state; and each row's share of patterns."""
        if (units := len(self.bias)) > MOST_EXACT_UNITS:
            raise InputError(f"Exact sums take up to {MOST_EXACT_UNITS} units, not {units}")
        if patterns.shape[1] != self.visible:
            raise InputError(f"A pattern has {self.visible} values, not {patterns.shape[1]}")
        states = corners(units).astype(np.float64)
        scores = -self.energy(states)
        rows = (patterns > 0) @ 2 ** np.arange(self.visible)[::-1]
        shown = np.bincount(rows, minlength=2**self.visible) / len(patterns)
        return states, scores.reshape(2**self.visible, -1), shown


def _correlations(states: Reals, shares: Reals) -> Gradient:
    products = (states.T * shares) @ states
    pairs = np.triu(products, 1)
    return pairs + pairs.T, shares @ states


def _checked(patterns: ArrayLike) -> NDArray[np.float64]:
    rows = np.asarray(patterns, np.float64)
    if rows.ndim != 2 or not rows.size:
        raise InputError("The patterns must be rows of values, and at least one")
    check_each(rows, np.abs(rows) == 1, "Patterns must be ±1")
    return rows
