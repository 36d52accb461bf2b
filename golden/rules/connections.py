"""Which connections a network keeps, when each unit may have only so many inputs."""

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.network import BinaryNetwork
from hopfab.golden.rules.gradients import Floats

_CUTS = 16
_FIRST_CUT, _LAST_CUT = 0.1, 0.6  # as shares of training


def most_inputs(network: BinaryNetwork) -> int:
    """The most weights that are not zero in any unit's row, its own included."""
    return int(np.count_nonzero(network.weights, axis=1).max())


class Pruning:
    """Cuts connections a few at a time, so that training can make up for each cut.

    Those go whose weights have lately been smallest. Their present size would not tell them apart,
    since the fewer are left, the more of them stand at the limit of the width.

    Attributes:
        kept: For each weight, whether it may be other than zero. It is symmetric.
    """

    def __init__(self, units: int, inputs: int, steps: int) -> None:
        self.kept = np.ones((units, units), np.bool_)
        self._worth = np.zeros((units, units), np.float32)
        self._step = 0
        first, span = _FIRST_CUT * steps, (_LAST_CUT - _FIRST_CUT) * steps
        # By step, the inputs that remain. The cuts shrink as those left come to matter more.
        self._limits = {
            round(first + span * cut / _CUTS): inputs + (units - inputs) * left**3 // _CUTS**3
            for cut, left in enumerate(reversed(range(_CUTS)))
        }

    def follow(self, weights: Floats) -> None:
        """Notes the weights after a step, and makes any cut that is due."""
        self._worth += np.abs(weights)
        self._step += 1
        if self._step in self._limits:
            # A unit's weight on itself takes up one input, where any other takes up two.
            own = np.diag(self._worth.diagonal())
            self.kept = strongest(self._worth + own, self._limits[self._step])
            self._worth /= 4


def strongest(worth: Floats, inputs: int) -> NDArray[np.bool_]:
    """Connections taken in order of their symmetric ``worth``, while both ends have room.

    A pair of units that are each among the other's best is taken whatever happens elsewhere, so
    all such pairs are taken at once.
    """
    kept = np.zeros(worth.shape, np.bool_)
    while True:
        room = inputs - kept.sum(axis=1)
        among = np.ix_(room > 0, room > 0)
        order = np.argsort(np.where(kept[among], np.inf, -worth[among]), axis=1, kind="stable")
        wanted = np.empty(order.shape, np.bool_)
        np.put_along_axis(wanted, order, np.arange(len(order)) < room[room > 0, None], axis=1)
        agreed = wanted & wanted.T & ~kept[among]
        if not agreed.any():
            return kept
        kept[among] |= agreed
