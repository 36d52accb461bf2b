"""The radius of guaranteed recall in a dense memory."""

import numpy as np

from hopfab.golden.dense import LEADER_VOTE, VOTES
from hopfab.golden.network import DenseNetwork

_MOST_PAIRS = 2**29
_PAIRS_AT_ONCE = 2**22


def radii(network: DenseNetwork) -> list[int | None]:
    """For each pattern, the wrong units up to which recall is certain. None among very many.

    With r wrong units, a pattern that differs from this one in g units is at least g - 2r farther
    from the probe. While that is above zero for all, and their votes cannot sum to the leader's,
    one step mends the probe.
    """
    count, units = network.patterns.shape
    if count == 1:
        return [units]
    if count**2 > _MOST_PAIRS:
        return [None] * count
    patterns, proved = network.patterns.astype(np.float32), []
    for rows in np.array_split(np.arange(count), -(-(count**2) // _PAIRS_AT_ONCE)):
        gaps = (units - patterns[rows] @ patterns.T) / 2
        gaps[np.arange(len(rows)), rows] = np.inf
        radius = (gaps.min(axis=1) - 1) // 2
        leads = gaps - 2 * radius[:, None]
        against = sum(vote * (leads == lead).sum(axis=1) for lead, vote in enumerate(VOTES))
        # With one wrong unit fewer, no other pattern has a vote.
        proved += np.maximum(radius - (against >= LEADER_VOTE), 0).astype(int).tolist()
    return proved
