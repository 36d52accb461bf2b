"""The slow and obvious versions, written from the equations, and networks to try them on."""

import math
from itertools import count

import numpy as np
from hypothesis import strategies as st

from hopfab.golden.continuous.model import ATAN, TANH
from hopfab.golden.graded.sizing import Block, size
from hopfab.golden.network import BinaryNetwork, DenseNetwork, StochasticNetwork
from hopfab.golden.patterns import Patterns, random_states
from hopfab.golden.stochastic.noise import origins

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


def random_problem(seed, units, bits=3, *, best=True, symmetric=True):
    """Stochastic units with any weights, and temperatures at which some flip and some do not."""
    rng, bound = np.random.default_rng(seed), 2 ** (bits - 1) - 1
    weights = rng.integers(-bound, bound + 1, (units, units))
    if symmetric:
        weights = np.triu(weights, 1) + np.triu(weights, 1).T
    schedule = rng.integers(1024 * bound * (1 + math.isqrt(units)), size=16)
    bias = rng.integers(-bound, bound + 1, units)
    return StochasticNetwork.of(weights, bias, bits=bits, schedule=schedule, best=best)


def xoroshiro(first, second):
    def rotated(word, bits):
        return (word << bits | word >> 64 - bits) % 2**64

    while True:
        yield (first + second) % 2**64
        second ^= first
        first, second = rotated(first, 24) ^ second ^ (second << 16) % 2**64, rotated(second, 37)


def logistic(sample, temperature):
    """⌊τL/2⌋ from 16 random bits, for τ in 1024ths."""
    fraction, length = ((sample >> 1) % 128 + 0.5) / 128, ((sample >> 8) % 128).bit_length()
    u = (1 + fraction) * 2.0 ** (length - 8) if length else fraction / 128
    magnitude = round(math.log((2 - u) / u) * 4096) * temperature // 2**23
    return -1 - magnitude if sample >> 15 else magnitude


def textbook_anneal(network, probe, limit, seed, held):
    """Gives the state and the flips. Every field and energy is summed anew."""
    units, fresh = network.units, math.ceil(network.units / 10)
    generators = [xoroshiro(a ^ seed ^ seed << 32, b) for a, b in origins(fresh).tolist()]
    states, ahead = np.tile(probe, (10, 1)), [0] * 10
    queue, met, flips, sweeps = [], [probe], [0] * 10, 0
    for turn in count():
        replica = turn % 10
        if not replica:
            temperature = int(network.schedule[16 * sweeps // max(limit, 16)])
        words = [next(generator) for generator in generators]
        samples = [(word >> low) % 2**16 for word in words for low in (0, 16, 32, 48)]
        queue = [logistic(sample, temperature) for sample in samples[:fresh]] + queue[:units]
        if turn < 10 * (units + 2):
            continue
        state = states[replica]
        for unit in range(ahead[replica], units):
            value = 1 if network.fields(state)[unit] + queue[unit] >= 0 else -1
            if value != state[unit] and not held[unit]:
                state[unit], ahead[replica] = value, unit + 1
                flips[replica] += 1
                met.append(state.copy())
                break
        else:
            ahead[replica], sweeps = 0, sweeps + (not replica)
        if sweeps == limit:
            break
    return (min(met, key=network.energy), sum(flips)) if network.best else (state, flips[0])
