"""Recall in a dense associative memory: the specification of the dense core.

Pattern μ differs from the state in d(μ) units, and the nearest in d. Its vote w(μ) is
``VOTES[d(μ) - d]``, or nothing if it is farther off. The first of the nearest has ``LEADER_VOTE``
instead, which breaks ties. In a step all units at once take the signs of their fields
h = Σ w(μ) ξ(μ), and a field of zero leaves a unit as it is. A state that equals a pattern stays.
A recall has settled when a step changes nothing. Cycles are not looked for.
"""

from hopfab.golden.dense.dynamics import fill_in, recall
from hopfab.golden.dense.voting import LEADER_VOTE, VOTES

__all__ = ["LEADER_VOTE", "VOTES", "fill_in", "recall"]
