"""A run of stochastic units: the specification of the stochastic core.

`REPLICAS` copies of the probe take turns. In its turn a replica draws for every unit that is still
ahead in its sweep, and the first that draws against its value flips; if none does, the sweep is
over. The draws beyond that unit have decided nothing, so this is Gibbs sampling in unit order, at
one turn for a flip where a visit to each unit would take many.

All read their noise from one queue, with a place for each unit. It moves on a little in every turn,
so that no replica meets the same number twice, and no two meet it at the same unit.

Replica 0 leads: its sweeps are the run's steps, and set the temperature from the next round of
turns on. The result is its last state, or the lowest that any replica has met.
"""

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.batches import in_shares
from hopfab.golden.binary import fill_in
from hopfab.golden.compiling import compiled
from hopfab.golden.network import StochasticNetwork
from hopfab.golden.network.stochastic import STAGES
from hopfab.golden.outcome import Recall, Status
from hopfab.golden.patterns import States
from hopfab.golden.schedule import SEEDS, Schedule
from hopfab.golden.stochastic.noise import Array, by_sample, fill, origins

__all__ = ["REPLICAS", "fill_in", "idle_rounds", "recall", "samples"]

REPLICAS = 10

_THREAD_WORK = 2**18  # visits, below which a thread costs more than it saves
_TABLE = by_sample()


def samples(units: int) -> int:
    """The numbers that join the queue in a turn."""
    return -(-units // REPLICAS)


def idle_rounds(units: int) -> int:
    """Those in which the queue moves before the first sweep, as the core sums its first fields."""
    return units + 2


def recall(
    network: StochasticNetwork,
    probes: States,
    schedule: Schedule = Schedule(),
    held: NDArray[np.bool_] | None = None,
) -> Recall:
    """Runs each row of ``probes`` for ``schedule.limit`` sweeps, each with noise of its own."""
    network.check_probes(probes)
    count, units, limit = len(probes), network.units, int(schedule.limit)
    states, fields = np.array(probes, np.int8, order="C"), network.fields(probes)
    free = np.ones(states.shape, np.bool_) if held is None else np.ascontiguousarray(~held)
    seeds = (schedule.first_seed + np.arange(count, dtype=np.uint64)) % SEEDS * (SEEDS + 1)
    columns = np.ascontiguousarray(network.weights.T)
    flips = np.empty(count, np.int64)
    noise = origins(samples(units)), _TABLE, samples(units), idle_rounds(units)

    def some(rows: slice) -> None:
        each = seeds[rows], free[rows], fields[rows], states[rows], flips[rows]
        _run(columns, network.schedule, network.best, limit, *noise, *each)

    in_shares(some, count, states.size * limit // _THREAD_WORK)
    codes = np.full(count, Status.LIMIT, np.uint8)
    return Recall(network, states, codes, flips, np.full(count, limit))


@compiled()
def _run(
    columns: Array,
    temperatures: Array,
    best: bool,
    limit: int,
    starts: Array,
    table: Array,
    fresh: int,
    idle: int,
    seeds: Array,
    free: Array,
    first_fields: Array,
    results: Array,
    flips: Array,
) -> None:
    """Runs each row of ``results`` in place, and fills ``flips``."""
    units, span = len(columns), REPLICAS * fresh
    # This round's numbers, from the newest to the oldest, and then the last round's.
    queue = np.zeros(2 * span, np.int64)
    states, fields = np.empty((REPLICAS, units), np.int8), np.empty((REPLICAS, units), np.int64)

    for row in range(len(results)):
        generators = starts.copy()
        generators[:, 0] ^= seeds[row]
        states[:], fields[:] = results[row], first_fields[row]
        # A depth is half of the energy that a replica has lost.
        ahead, depths = np.zeros((2, REPLICAS), np.int64)
        deepest = sweeps = rounds = flips[row] = 0

        while sweeps < limit:
            temperature = temperatures[sweeps * STAGES // max(limit, STAGES)]
            for place in range(span):
                queue[span + place] = queue[place]
            for head in range(span - fresh, -1, -fresh):
                fill(queue[head : head + fresh], generators, table, temperature)
            rounds += 1
            if rounds <= idle:
                continue

            # The others cannot change what becomes of replica 0.
            for replica in range(REPLICAS if best else 1):
                state, field = states[replica], fields[replica]
                unit, head = ahead[replica], span - fresh * (replica + 1)
                while unit < units and not (
                    free[row, unit] & ((field[unit] + queue[head + unit] < 0) != (state[unit] < 0))
                ):
                    unit += 1
                if unit == units:
                    ahead[replica] = 0
                    sweeps += replica == 0
                    if sweeps == limit:
                        break
                    continue

                ahead[replica], state[unit] = unit + 1, -state[unit]
                depths[replica] += state[unit] * field[unit]
                change = 2 * np.int32(state[unit])
                for other in range(units):
                    field[other] += change * columns[unit, other]
                flips[row] += 1
                if best and depths[replica] > deepest:
                    deepest, results[row] = depths[replica], state
        if not best:
            results[row] = states[0]
