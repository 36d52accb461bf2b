from dataclasses import replace

import numpy as np
import pytest

import hopfab
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.imperfections import kinds
from hopfab.analog.imperfections.holding import ending, holding
from hopfab.analog.imperfections.lot import Lot
from hopfab.analog.imperfections.mesh import Mesh
from hopfab.analog.imperfections.parts import Parts
from hopfab.analog.neurons import Neuron
from hopfab.analog.simulation import simulate
from hopfab.analog.subcircuit import Subcircuit
from hopfab.golden.patterns import corrupt, random_states


def lot(units, *imperfections, neuron="ideal"):
    network = hopfab.store(random_states(np.random.default_rng(3), 5, units), rule="projection")
    return Lot(Crossbar.of(network, neuron=Neuron(neuron)), network.patterns, imperfections)


def errors(lot, *models):
    """ngspice's run of sample 0 against that circuit's model, and against each of ``models``."""
    circuit = replace(lot.circuit(0), step_error=1e-5)
    probes = corrupt(np.random.default_rng(0), lot.patterns[:1], 2)
    with simulate(circuit, Subcircuit.of(circuit), probes) as (run,):
        start = circuit.precharge(probes[0])
    goldens = [model.golden(start, run.seconds) for model in (circuit, *models)]
    gaps = [
        np.abs(run.capacitor_volts - one.capacitor_volts) / circuit.swing(one) for one in goldens
    ]
    return [gap.max() for gap in gaps]


@pytest.mark.parametrize(
    "imperfection",
    [
        kinds.Tolerance(0.2),
        kinds.Levels(2),
        kinds.OnOff(4),
        kinds.Opens(0.1),
        kinds.Shorts(0.02),
        kinds.Offset(0.1),
        kinds.GainSpread(0.9),
        kinds.Wires(300),
    ],
    ids=lambda imperfection: type(imperfection).__name__,
)
def test_ngspice_follows_the_imperfect_model_and_not_the_design(imperfection):
    made = lot(12, imperfection)
    own, designed = errors(made, made.design)
    assert own < 0.003 < 0.01 < designed


@pytest.mark.parametrize(
    ("neuron", "imperfections"),
    [
        ("cmos", (kinds.Tolerance(0.2), kinds.OnOff(4), kinds.Wires(300))),
        ("opamp", (kinds.Offset(0.1), kinds.GainSpread(0.9))),
    ],
)
def test_and_so_it_does_with_real_amplifiers(neuron, imperfections):
    made = lot(12, *imperfections, neuron=neuron)
    own, designed = errors(made, made.design)
    assert own < 0.02 < designed


def test_wires_of_a_real_array():
    made = lot(32, kinds.Wires(2.5))
    own, designed = errors(made, made.design)
    assert own < min(0.01, designed / 2)


def test_wires_join_the_capacitors_too():
    made = lot(12, kinds.Wires(3000))
    circuit = made.circuit(0)
    own, without = errors(made, replace(circuit, model=replace(circuit.model, crosstalk=None)))
    assert own < 0.003 < 0.01 < without


def test_a_lone_cell_is_in_series_with_its_row_and_its_column():
    cells, none = np.zeros((3, 8)), np.zeros(3)
    cells[1, 4] = 1 / 1000
    parts = Parts(
        cell_siemens=cells, leak_siemens=none, gain_ratios=none, offset_volts=none, wire_ohms=10
    )
    reduced, between = Mesh(parts).reduced()
    assert reduced == pytest.approx(cells * 1000 / (1000 + 2 * 10 + 5 * 10))
    assert not between.any()


def test_the_jacobian_is_the_derivative_of_the_rates():
    model = lot(8, kinds.Wires(3000), kinds.Offset(0.05), kinds.GainSpread(0.5)).circuit(0).model
    point = model.potentials(outputs := np.linspace(-0.8, 0.7, 8))
    slopes = (model.rates(point + 1e-6 * np.eye(8)) - model.rates(point - 1e-6 * np.eye(8))) / 2e-6
    assert model.jacobian(point) == pytest.approx(slopes.T, abs=1e-6)
    assert model.outputs(point) == pytest.approx(outputs)


@pytest.mark.parametrize(
    ("neuron", "imperfections"),
    [
        ("ideal", (kinds.Tolerance(0.7),)),
        ("ideal", (kinds.Offset(0.15), kinds.GainSpread(0.8))),
        ("ideal", (kinds.Opens(0.1), kinds.Wires(1000))),
        ("cmos", (kinds.Tolerance(0.6), kinds.Offset(0.1))),
    ],
)
def test_the_bound_gives_the_verdicts_of_integrating_every_pattern(neuron, imperfections):
    made = lot(16, *imperfections, neuron=neuron)
    circuits = list(map(made.circuit, range(60 if neuron == "ideal" else 20)))
    slow = [all(ending(one, row, row).held for row in made.patterns) for one in circuits]
    assert [holding(made.design, one, made.patterns).held for one in circuits] == slow
    assert any(slow) and not all(slow)
