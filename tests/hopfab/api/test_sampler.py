import importlib
import sys
import unittest

import dimod
import dimod.testing
import numpy as np
import pytest

import hopfab
from hopfab.golden.ising import reads


@dimod.testing.load_sampler_bqm_tests(hopfab.Sampler)
class TestDimodsOwnChecks(unittest.TestCase):
    def test_api(self):
        dimod.testing.assert_sampler_api(hopfab.Sampler())


def model(labels, vartype="SPIN"):
    return dimod.generators.gnp_random_bqm(
        labels, 0.5, vartype, random_state=1, bias_generator=normal
    )


def normal(size):
    return np.random.default_rng(size).normal(size=size)


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
@pytest.mark.parametrize(
    "labels", [[3, 1, 4, 0, 5, 9, 2, 6, 8, 7], ["z", 2, ("a", 1), "b", 0, 1.5]]
)
@pytest.mark.parametrize("settings", [{}, {"num_reads": 1}, {"time_limit": 0.02}])
def test_it_agrees_with_the_exact_solver(labels, vartype, settings):
    bqm = model(labels, vartype)
    samples = hopfab.Sampler().sample(bqm, seed=0, **settings)
    dimod.testing.assert_sampleset_energies(samples, bqm)
    assert samples.first.sample == dimod.ExactSolver().sample(bqm).first.sample


@pytest.mark.parametrize("count", [1, 63, 65, 1000])
def test_a_seed_gives_the_same_reads_on_any_number_of_cores(count, monkeypatch):
    bqm, sample = model(120), hopfab.Sampler().sample
    first = sample(bqm, num_reads=count)
    assert len(first) == count
    dimod.testing.assert_sampleset_energies(first, bqm)
    monkeypatch.setattr(reads, "cores", lambda: 5)
    assert (sample(bqm, num_reads=count, seed=first.info["seed"]).record == first.record).all()


def test_one_beta_gives_thermal_samples():
    bqm = dimod.BQM({}, {(0, 1): -1}, 0, "SPIN")
    samples = hopfab.Sampler().sample(bqm, num_reads=10_000, beta_range=[0.5, 0.5], seed=0)
    assert samples.record.energy.mean() == pytest.approx(-np.tanh(0.5), abs=0.03)


def test_a_time_limit_cuts_reads_short():
    bqm = model(200)
    samples = hopfab.Sampler().sample(bqm, num_reads=6400, num_sweeps=10**6, time_limit=0.05)
    assert 64 <= len(samples) < 6400
    dimod.testing.assert_sampleset_energies(samples, bqm)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("num_reads", 0),
        ("num_reads", 10**12),
        ("num_sweeps", 1.5),
        ("seed", -1),
        ("beta_range", 3),
        ("beta_range", (0, 1)),
        ("beta_range", (2, 1)),
        ("time_limit", float("nan")),
    ],
)
def test_bad_settings_are_refused(name, value):
    with pytest.raises(hopfab.InputError, match=name):
        hopfab.Sampler().sample(model(3), **{name: value})


def test_unknown_settings_are_warned_of():
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning):
        hopfab.Sampler().sample(model(3), chain_strength=2)


def test_without_dimod_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "dimod", None)
    monkeypatch.delitem(sys.modules, "hopfab.api.sampler")
    with pytest.raises(ImportError, match=r"pip install 'hopfab\[dimod\]'"):
        importlib.import_module("hopfab.api.sampler")
