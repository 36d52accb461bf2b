import subprocess
from dataclasses import replace

import numpy as np
import pytest

import hopfab
from hopfab.backends.rtl import Design
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.network.layers import Layer, Scaling
from hopfab.hdl.graded.layered import LayeredDriver
from tests.layered import random_layers, real_outputs

pytestmark = pytest.mark.usefixtures("short_testbench")


def on_rtl(network, rows, **options):
    return Design(LayeredDriver.of(network, **options), simulator="amaranth").recall(rows)


@pytest.mark.parametrize(
    ("seed", "units", "shape", "options"),
    [
        (0, ["logistic", "linear"], {}, {}),
        (1, ["tanh", "threshold", "logistic"], {"skips": True}, {"lanes": 2}),
        (2, ["logistic"], {"inputs": 1, "rows": 2}, {"cascade": True}),
        (3, ["tanh", "linear"], {"recurrent": True}, {"lanes": 3}),
    ],
)
def test_equals_its_twin_to_the_bit(seed, units, shape, options):
    network = random_layers(seed, units, **shape)
    driver = LayeredDriver.of(network, **options)
    rtl, golden = on_rtl(network, network.test_rows, **options), driver.golden(network.test_rows)
    assert np.array_equal(driver.result_beats(rtl), driver.result_beats(golden))


def test_threshold_layers_give_the_networks_own_scores():
    network = random_layers(1, ["threshold", "threshold", "linear"])
    rows = network.test_rows
    assert np.array_equal(on_rtl(network, rows).states, real_outputs(network, rows))


def test_a_serial_adder_keeps_its_carry_from_row_to_row_but_not_between_sums():
    # Three units count the two bits and the carry, which is what the middle one said a row ago.
    counts = Layer.of([[2, 2, 0, 1, 0]] * 3, [-1, -3, -4], "threshold")
    adder = LayeredNetwork.of(
        [counts, Layer.of([[1, -1, 1]], [0], "threshold", first=2)], Scaling.identity(2, 0, 1)
    )
    pairs = np.array([[0, 0], [255, 255], [200, 100], [90, 37]]) * 2  # the first row sets no carry
    bits = on_rtl(adder, pairs[:, None] >> np.arange(9)[:, None] & 1).states.reshape(4, 9) > 0
    assert np.array_equal(bits @ 2 ** np.arange(9), pairs.sum(axis=1) % 512)


@pytest.mark.parametrize(
    ("shape", "options"), [({"inputs": 1}, {}), ({"recurrent": True}, {"lanes": 2})]
)
def test_passes_every_scene(shape, options):
    network = random_layers(1, ["logistic", "linear"], **shape)
    (check,) = hopfab.verify(network, "rtl", probes=16, simulator="icarus", **options).checks
    assert check.passed, check
    assert 0 < check.max_error < 0.03


def test_a_job_is_split_only_between_sequences():
    network = random_layers(0, ["tanh"], recurrent=True)
    driver, rows = LayeredDriver.of(network), network.test_rows
    assert [len(part) for part in driver.split(driver.packets(rows), 2)] == [8, 4]
    assert [len(part) for part in driver.split(driver.packets(rows[0]), 2)] == [4]


def test_a_core_with_one_weight_off_by_one_fails(tmp_path):
    network = random_layers(0, ["logistic", "linear"])
    hidden, scores = network.layers
    weights = hidden.weights.copy()
    weights[1, 2] -= np.sign(weights[1, 2]) or 1
    other = replace(network, layers=(replace(hidden, weights=weights), scores))
    core, *_ = hopfab.verilog(other, tmp_path)
    verdict = hopfab.verify(network, verilog=core, evidence=tmp_path, simulator="icarus")
    assert not verdict
    assert "and in the golden model" in str(verdict)


@pytest.mark.parametrize("core", ["array", "wired"])
def test_the_header_has_the_scaling_and_any_labels_as_text(core, tmp_path):
    labels = ['"; */ ??/', "\\\n1", "été"]
    scaling = Scaling.of([0.1], [0.25], 0, 9, knee=[2.5])
    network = LayeredNetwork.of([Layer.of([[1], [2], [3]], [0] * 3, "linear")], scaling, labels)
    hopfab.verilog(network, tmp_path, core=core)
    (tmp_path / "main.c").write_text(
        """#include <stdio.h>
        #include "hopfield.h"
        const char *labels[] = HOPFIELD_LABELS;
        double offsets[] = HOPFIELD_OFFSETS, knees[] = HOPFIELD_KNEES, gains[] = HOPFIELD_GAINS;
        int main(void) {
          printf("%s|%s|%s|", labels[0], labels[1], labels[2]);
          printf("%g %g %g", *offsets, *knees, *gains);
        }
        """
    )
    subprocess.run(["cc", "-std=c99", "-Wall", "-Werror", "main.c"], cwd=tmp_path, check=True)
    printed = subprocess.check_output([tmp_path / "a.out"], encoding="utf-8")
    assert printed.split("|") == [*labels, "0.1 2.5 0.25"]
