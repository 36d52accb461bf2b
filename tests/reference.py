"""The slow and obvious versions, written from the equations, and networks to try them on."""

import numpy as np
from hypothesis import strategies as st

from hopfab.golden.continuous.model import ATAN, TANH
from hopfab.golden.graded.sizing import Block, size
from hopfab.golden.network import BinaryNetwork, DenseNetwork
from hopfab.golden.patterns import Patterns, random_states

VECTORS = np.array([[-0.6, 0.5, -0.4], [0.4, 0.8, -0.7]])


def textbook_recall(weights, bias, probe, update="async", limit=256, held=None):
    """Gives the state, status, flips and steps."""
    units = len(probe)
    history, flips = [[int(value) for value in probe]], 0
    for step in range(1, limit + 1):
        state = list(history[-1])
        for i in range(units):
            seen = state if update == "async" else history[-1]
            field = sum(int(weights[i][j]) * seen[j] for j in range(units)) + int(bias[i])
            if field * state[i] < 0 and not (held is not None and held[i]):
                state[i], flips = -state[i], flips + 1
        history.append(state)
        if state == history[-2]:
            return state, "settled", flips, step
        if step >= 2 and state == history[-3]:
            return state, "cycle", flips, step
    return state, "limit", flips, limit


def dense_fields(patterns, state):
    """The votes on each unit. Units of ``state`` that are 0 count towards no distance."""
    distances = [sum(x * s < 0 for x, s in zip(row, state, strict=True)) for row in patterns]
    votes = [{0: 16, 1: 4, 2: 1}.get(distance - min(distances), 0) for distance in distances]
    if votes:
        votes[votes.index(16)] = 32
    return [
        sum(vote * row[i] for vote, row in zip(votes, patterns, strict=True))
        for i in range(len(state))
    ]


def dense_recall(patterns, probe, limit=256, held=None):
    """Gives the state, status, flips and steps."""
    patterns, history, flips = np.asarray(patterns).tolist(), [np.asarray(probe).tolist()], 0
    for step in range(1, limit + 1):
        state = list(history[-1])
        if state not in patterns:
            for i, field in enumerate(dense_fields(patterns, state)):
                if field * state[i] < 0 and not (held is not None and held[i]):
                    state[i], flips = -state[i], flips + 1
        history.append(state)
        if state == history[-2]:
            return state, "settled", flips, step
    return state, "limit", flips, limit


def random_dense(units, count, *, seed=0):
    """Patterns so few units apart that many have a vote, and some are the same."""
    rng = np.random.default_rng(seed)
    centres = np.repeat(random_states(rng, 1, units), count, axis=0)
    varied = rng.permutation(units)[:10]
    centres[:, varied] = random_states(rng, count, len(varied))
    return DenseNetwork.of(Patterns(centres))


def random_network(units, bits=4, *, seed=0, symmetric=False, bias=None):
    """Any weights that the width allows, on the diagonal too."""
    rng, bound = np.random.default_rng(seed), 2 ** (bits - 1) - 1
    weights = rng.integers(-bound, bound + 1, size=(units, units))
    if symmetric:
        weights = np.triu(weights, 1) + np.triu(weights, 1).T + np.diag(abs(weights.diagonal()))
    bias = 2 * bound if bias is None else bias
    return BinaryNetwork.of(weights, rng.integers(-bias, bias + 1, size=units), bits=bits)


def random_array(seed):
    """A graded array of up to three blocks, with inputs or without, and with some weights zero."""
    rng = np.random.default_rng(seed)
    blocks = [
        Block(int(rng.integers(2, 5)), rng.choice([ATAN, TANH]), rng.choice([0.5, 1.4, 3]))
        for _ in range(rng.integers(1, 4))
    ]
    units = int(rng.integers(3)) + sum(block.units for block in blocks)
    weights = rng.normal(size=(units, units)) * (rng.random((units, units)) < rng.choice([0.2, 1]))
    return size(weights / 2, rng.normal(size=units), blocks, rng.choice([0.05, 0.005]))


def networks(most_units, **fixed):
    return st.builds(
        random_network,
        units=st.integers(2, most_units),
        bits=st.sampled_from([2, 2, 3, 4, 5, 8, 9, 16]),
        seed=st.integers(0, 2**16),
        **{"symmetric": st.booleans(), "bias": st.sampled_from([None, None, 0, 2**31 - 1])} | fixed,
    )


def outcome(recall):
    """What hardware must agree on, in a form that ``==`` compares."""
    return recall.states.tolist(), recall.status, recall.flips.tolist()
