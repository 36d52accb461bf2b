import numpy as np
import pytest

import hopfab
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.imperfections import kinds
from hopfab.analog.imperfections.lot import Lot
from hopfab.analog.imperfections.parts import Parts, net_siemens
from hopfab.golden.errors import InputError
from hopfab.golden.patterns import random_states

NETWORK = hopfab.store(random_states(np.random.default_rng(0), 5, 48), rule="hebb")
DESIGN = Crossbar.of(NETWORK)
PERFECT = Parts.of(DESIGN)
FITTED = PERFECT.cell_siemens > 0


def built(*imperfections, sample=0, seed=0):
    return Lot(DESIGN, NETWORK.patterns, imperfections, seed).circuit(sample)


def errors(parts):
    return PERFECT.cell_siemens[FITTED] / parts.cell_siemens[FITTED] - 1


def test_perfect_parts_reduce_to_the_design():
    model = built().model
    assert model.weights == pytest.approx(DESIGN.model.weights)
    assert model.resistance == pytest.approx(1)


def test_resistances_are_uniform_and_independent():
    parts = built(kinds.Tolerance(0.1)).parts
    assert 0.099 < np.abs(errors(parts)).max() <= 0.1
    assert errors(parts).std() == pytest.approx(0.1 / np.sqrt(3), rel=0.03)
    assert (parts.leak_siemens != PERFECT.leak_siemens).all()
    assert not built(kinds.Tolerance(0.1)).model.symmetric


def test_a_sample_keeps_its_draws_when_the_other_imperfections_change():
    five = errors(built(kinds.Tolerance(0.05)).parts)
    assert errors(built(kinds.Offset(0.01), kinds.Tolerance(0.1)).parts) == pytest.approx(2 * five)
    for other in {"sample": 1}, {"seed": 1}:
        assert errors(built(kinds.Tolerance(0.05), **other).parts) != pytest.approx(five)


@pytest.mark.parametrize(
    ("name", "wanted"), [("E24", [2700, 4.7e6, 1e4, 82]), ("E96", [2610, 4.64e6, 9760, 82.5])]
)
def test_resistors_take_the_nearest_standard_value(name, wanted):
    ohms = np.array([2600, 4.6e6, 9700, 83])
    parts = kinds.Series(name)(Parts(**vars(PERFECT) | {"leak_siemens": 1 / ohms}), None)
    assert 1 / parts.leak_siemens == pytest.approx(wanted)
    assert np.array_equal(parts.cell_siemens > 0, FITTED)


def test_memristors_have_their_levels_and_their_ratio():
    parts = built(kinds.OnOff(20), kinds.Levels(3)).parts
    states = np.unique(parts.cell_siemens[:, :-2])
    assert states / states[0] == pytest.approx([1, 10.5, 20])
    assert net_siemens(parts.cell_siemens).max() == pytest.approx(DESIGN.weight_siemens.max())


def test_the_leak_gives_way_to_memristors_that_are_off_while_it_can():
    assert built(kinds.OnOff(1000)).model.resistance == pytest.approx(1)
    assert (built(kinds.OnOff(3)).model.resistance < 0.9).all()


def test_opens_and_shorts_strike_their_share_of_what_is_fitted():
    opened, shorted = (built(kind(0.2)).parts.cell_siemens for kind in (kinds.Opens, kinds.Shorts))
    assert np.mean(opened[FITTED] == 0) == pytest.approx(0.2, abs=0.03)
    assert np.isclose(shorted[FITTED], 1 / 100).mean() == pytest.approx(0.2, abs=0.03)
    assert not shorted[~FITTED].any()


def test_amplifiers_stay_within_their_bounds():
    parts = built(kinds.Offset(0.002), kinds.GainSpread(0.1)).parts
    assert 0.0018 < np.abs(parts.offset_volts).max() <= 0.002
    assert 0.09 < np.abs(parts.gain_ratios - 1).max() <= 0.1


@pytest.mark.parametrize("size", [-1, float("nan"), float("inf"), "E12"])
@pytest.mark.parametrize("kind", kinds.ORDER)
def test_a_bad_size_names_its_flag(kind, size):
    with pytest.raises(InputError, match=rf"^--\S+ is .*, not {size!r}"):
        kind(size)


def test_a_kind_comes_once():
    with pytest.raises(InputError, match="at most one each"):
        built(kinds.Offset(0.1), kinds.Offset(0.2))
