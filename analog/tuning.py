"""From threshold units to amplifiers: the gain, and the potentials that present a probe."""

from dataclasses import replace

import numpy as np

from hopfab.golden.continuous.model import ContinuousModel
from hopfab.golden.fixed import Reals
from hopfab.golden.network import BinaryNetwork

_KEEPER = 0.5  # less than any whole field, so it decides ties and nothing else
_KEEPER_LOOP_GAIN = 2.5  # holds a tied output within 2% of its rail
_MOST_DROOP = 0.01  # of the rail, in an output that holds a pattern
_WIDEST_MARGIN = 1 / 2  # of the typical field; an amplifier softer than that blurs recall
_FINEST_MARGIN = 1 / 32  # of the typical field, where no pattern says what is needed
_LEAST_LEVEL = 1 / 16  # of the largest field, so that a probe is never lost in the swing
_STAGGER = 0.25


def continuous_model(network: BinaryNetwork) -> ContinuousModel:
    """Equations, with R = C = 1, that hold every pattern that ``network`` holds."""
    patterns = network.patterns[network.holds]
    weights = network.weights.astype(np.float64)
    # A bias that outweighs every row decides alone; more of it would only shrink other signals.
    decisive = 2 * max(np.abs(weights).sum(axis=1).max(), 1)
    bias = network.bias.clip(-decisive, decisive).astype(np.float64)
    # A field of zero leaves a threshold unit as it is, but lets a capacitor drain.
    tied = (network.fields(patterns) == 0).any(axis=0)
    weights += np.diag(_KEEPER * tied)

    typical = _typical_field(weights)
    if len(patterns):
        margin = (patterns * (patterns @ weights.T + bias)).min()
    else:
        margin = max(1, _FINEST_MARGIN * typical)
    gain = _holding_gain(weights, min(margin, _WIDEST_MARGIN * typical))
    return ContinuousModel(weights=weights, bias=bias, gain=gain)


def with_keepers(model: ContinuousModel) -> ContinuousModel:
    """An anneal may end anywhere, so every unit needs the weak feedback that decides a tie."""
    keepers = _KEEPER_LOOP_GAIN / model.gain * np.eye(len(model.weights))
    return replace(model, weights=model.weights + keepers)


def probe_levels(model: ContinuousModel) -> Reals:
    """The potential, of either sign, from which each unit starts.

    They rise from unit 0, so that of two units in the same plight the earlier flips first, as in
    a sweep. Equal levels would leave such a pair balanced between two memories.
    """
    reach = np.abs(model.weights).sum(axis=1) + np.abs(model.bias)
    level = max(_typical_field(model.weights), _LEAST_LEVEL * reach.max())
    return level * np.linspace(1 - _STAGGER, 1 + _STAGGER, len(reach))


def _typical_field(weights: Reals) -> float:
    """The root mean square of T x over random states, and at least 1."""
    return max(float(np.sqrt(np.square(weights).sum() / len(weights))), 1.0)


def _holding_gain(weights: Reals, margin: float) -> float:
    """A gain at which no state whose fields agree with it by ``margin`` can be left.

    While no output droops by more than d, no field loses more than d Σ|T|. Choose d to make that
    half the margin, and the gain at which the other half keeps an output within d of its rail.
    """
    droop = min(margin / 2 / max(np.abs(weights).sum(axis=1).max(), 1), _MOST_DROOP)
    return float(np.arctanh(1 - droop) / (margin / 2))
