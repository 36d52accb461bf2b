from itertools import product

import numpy as np
import pytest
from scipy import special, stats

import hopfab
from hopfab.golden.errors import InputError
from hopfab.golden.patterns import random_states
from hopfab.golden.schedule import Schedule
from hopfab.golden.stochastic.dynamics import recall
from hopfab.golden.stochastic.noise import PRODUCT_FRACTION, by_sample
from tests.reference import random_problem, textbook_anneal


@pytest.mark.parametrize(("units", "limit"), [(2, 40), (10, 3), (13, 37), (47, 16)])
@pytest.mark.parametrize("best", [True, False])
def test_a_run_is_the_textbook_one(units, limit, best):
    network, rng = random_problem(units, units, best=best), np.random.default_rng(0)
    probes, held = random_states(rng, 2, units), rng.random((2, units)) < [[0], [0.3]]
    schedule = Schedule(limit=limit, seed=5)
    result = recall(network, probes, schedule, held)
    for row, probe in enumerate(probes):
        state, flips = textbook_anneal(network, probe, limit, schedule.first_seed + row, held[row])
        assert (result.states[row].tolist(), result.flips[row]) == (state.tolist(), flips)


@pytest.mark.parametrize("temperature", [0.375, 3, 1000])
def test_over_all_samples_a_unit_is_logistic(temperature):
    magnitudes = by_sample() * round(1024 * temperature) >> PRODUCT_FRACTION
    noise = np.append(magnitudes, -1 - magnitudes)
    for field in np.unique(np.rint(np.linspace(-6, 6, 99) * temperature)):
        wanted = special.expit(2 * field / temperature)
        error = abs(np.mean(field + noise >= 0) - wanted)
        assert error <= 0.005 * min(wanted, 1 - wanted) + 2**-16


@pytest.mark.parametrize(("units", "temperature"), [(5, 4.0), (5, 9.5), (44, 14.0)])
def test_states_follow_boltzmann_at_that_temperature_and_no_other(units, temperature):
    """Six units move, so that their states can be counted; any others are held."""
    network = random_problem(1, units).plain
    free = np.unique([0, 1, 4, units // 2, units - 2, units - 1])
    states = np.ones((2 ** len(free), units), np.int8)
    states[:, free] = list(product([-1, 1], repeat=len(free)))
    held = ~np.isin(np.arange(units), free)
    probes = np.ones((40_000, units), np.int8)
    ends = hopfab.recall(network, probes, temperature=temperature, limit=40, held=held[None]).states
    numbers = (ends[:, free] > 0) @ 2 ** np.arange(len(free))[::-1]
    seen = np.bincount(numbers, minlength=len(states))

    def agreement(tau):
        expected = len(probes) * special.softmax(-network.energy(states) / tau)
        bins = np.where(expected < 10, np.argmin(expected), np.arange(len(states)))
        counts = np.array([np.bincount(bins, values) for values in (seen, expected)])
        return stats.chisquare(*counts[:, counts[1] > 0]).pvalue

    assert agreement(temperature) > 0.01
    assert max(agreement(temperature * 1.08), agreement(temperature / 1.08)) < 1e-6


def test_heat_melts_mixtures_before_memories():
    """For Hebb's weights over N, three-pattern mixtures melt at τ = 0.46, and memories at 1."""
    units = 600
    patterns = random_states(np.random.default_rng(0), 3, units)
    network, mixture = hopfab.store(patterns, "hebb"), np.sign(patterns.sum(axis=0))

    def overlaps(probe, tau):
        ends = hopfab.recall(network, [probe] * 4, temperature=tau * units, limit=60).states
        return np.sort(np.abs(ends @ patterns.T.astype(float))) / units

    assert overlaps(mixture, 0.2).min() > 0.35
    for probe in mixture, patterns[0]:
        ends = overlaps(probe, 0.6)
        assert ends[:, 2].min() > 0.8
        assert ends[:, 1].max() < 0.2
    assert overlaps(patterns[0], 1.6).max() < 0.25


def test_each_probe_and_seed_has_noise_of_its_own():
    network, probes = random_problem(0, 40).plain, np.ones((20, 40))

    def ends(seed):
        result = hopfab.recall(network, probes, temperature=50, limit=4, seed=seed)
        return [state.tobytes() for state in result.states]

    assert ends(0) == ends(0)
    assert len({*ends(0), *ends(1)}) == 40


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"temperature": -1}, "--temperature is from 0"),
        ({"temperature": np.nan}, "--temperature is from 0"),
        ({"temperature": 1, "update": "sync"}, "no --update"),
        ({"temperature": 1, "on": "spice"}, "for --on golden or --on rtl"),
        ({"temperature": 1, "on": "rtl", "lanes": 8}, "--lanes is not for stochastic"),
        ({"temperature": 1, "seed": -1}, "seed"),
    ],
)
def test_refusals(options, told):
    with pytest.raises(InputError, match=told):
        hopfab.recall(random_problem(0, 4).plain, np.ones((1, 4)), **options)
