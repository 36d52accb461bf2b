import itertools
import subprocess

import numpy as np
import pytest

import hopfab
from hopfab.analog import deck, simulation
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.kinds import kind_of
from hopfab.analog.ngspice.pool import SimulationError
from hopfab.backends import spice_annealing
from hopfab.backends.spice_annealing import anneal
from hopfab.golden.errors import InputError
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.search import Budget
from hopfab.golden.network import StochasticNetwork, of_energy
from hopfab.toolchain import program

RNG = np.random.default_rng(1)
ISING = Ising.of(RNG.normal(size=12), *np.triu_indices(12, 1), RNG.normal(size=66), 5)
LOWEST = ISING.energy(list(itertools.product((-1, 1), repeat=12))).min()
NETWORK = of_energy(ISING)
PROBES = np.ones((1, 12))


def failing(monkeypatch, fails):
    """Makes ngspice fail on the runs, counted from 1, that ``fails`` picks."""
    results = simulation.Pool.map

    def some(*args):
        for number, result in enumerate(results(*args), 1):
            yield SimulationError("ngspice crashed") if fails(number) else result

    monkeypatch.setattr(simulation.Pool, "map", some)


def test_it_finds_the_lowest_of_all_states_and_stops_at_the_target():
    found = anneal(ISING, Budget(target=LOWEST + 1e-9))
    assert found.energy == ISING.energy(found.state) == pytest.approx(LOWEST)
    assert found.repeat.runs == len(found.history) < 40
    assert found.seconds == pytest.approx(128e-6 * found.repeat.runs)


def test_a_search_that_the_clock_ends_can_be_repeated():
    found = anneal(ISING, Budget(seconds=1e-3, seed=3))
    assert found.repeat == Budget(runs=1, seed=3)
    assert np.array_equal(anneal(ISING, found.repeat).state, found.state)


def test_a_failed_run_is_reported_and_ctrl_c_keeps_the_best_so_far(monkeypatch, caplog):
    def three(items, *_):
        yield from itertools.islice(items, 3)
        raise KeyboardInterrupt

    failing(monkeypatch, lambda number: number == 1)
    monkeypatch.setattr(spice_annealing, "progress", three)
    found = anneal(ISING, Budget())
    assert (found.interrupted, found.repeat.runs, len(found.history)) == (True, 3, 2)
    assert "Run 1 gave no answer: ngspice crashed" in caplog.text


def test_no_answer_is_given_if_every_run_fails(monkeypatch):
    failing(monkeypatch, lambda number: True)
    with pytest.raises(SimulationError, match="No anneal has run to its end"):
        anneal(ISING, Budget(seconds=100))


def test_the_deck_prints_the_state_that_recall_gives(tmp_path):
    hopfab.spice(NETWORK, tmp_path)
    command = [program("ngspice"), "-b", "hopfield.cir"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    result = hopfab.recall(NETWORK, deck.example(NETWORK)[0][None], on="spice")
    assert result.status == ["settled"]
    bits = "".join(str(int(value > 0)) for value in result.states[0])
    assert f"outputs still moving: 0\nstate:\n{bits}\n" in printed.stdout
    assert "Bnoise11,11,noise source," in (tmp_path / "hopfield_parts.csv").read_text()


def test_each_probe_has_its_own_noise():
    crossbar, probes = Crossbar.of(NETWORK), 1 - 2 * np.eye(12)
    assert len({kind_of(crossbar).probe_sources(probe)["seed"] for probe in probes}) == 12


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (lambda: anneal(ISING, Budget(sweeps=5)), "no --sweeps"),
        (lambda: anneal(Ising.of(np.ones(513), [], [], []), Budget()), "up to 512 units"),
        (lambda: hopfab.verify(of_energy(Ising.of(np.ones(5000), [], [], [])), "spice"), "sparse"),
        (lambda: Crossbar.of(StochasticNetwork.heated(NETWORK.plain, 1)), "keep a temperature"),
        (lambda: hopfab.recall(NETWORK, PROBES, "spice", neuron="cmos"), "use --neuron ideal"),
        (lambda: hopfab.recall(NETWORK, PROBES, "spice", limit=50), "takes 86 time constants"),
        (lambda: hopfab.recall(NETWORK, PROBES, "mixed"), "cannot anneal"),
        (lambda: hopfab.estimate_yield(NETWORK), "one that anneals"),
    ],
)
def test_what_does_not_apply_is_refused(action, words):
    with pytest.raises(InputError, match=words):
        action()
