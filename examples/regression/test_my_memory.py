"""A regression of your own: copy this file, point it at your patterns, and run pytest."""

from pathlib import Path

import numpy as np
import pytest

import hopfab

PATTERNS = Path(__file__).parents[1] / "patterns"


@pytest.fixture(scope="module")
def net():
    return hopfab.store(PATTERNS)  # or hopfab.load("network.npz")


@pytest.fixture(scope="module")
def smudged(net):
    """Each pattern, with its third row of pixels blanked."""
    pictures = net.patterns.reshape(-1, *net.shape).copy()
    pictures[:, 2] = -1
    return pictures


@pytest.mark.parametrize("on", ["golden", "rtl", "spice"])
def test_smudged_patterns_come_back(net, smudged, on):
    assert hopfab.recall(net, smudged, on=on).matches == list(net.names)


def test_the_core_flips_as_the_model_does_and_meets_my_deadline(net, smudged):
    rtl = hopfab.recall(net, smudged, on="rtl")
    assert np.array_equal(rtl.flips, hopfab.recall(net, smudged).flips)
    assert rtl.cycles.max() < 150


def test_the_verilog_that_i_ship_agrees_with_the_model(net, tmp_path):
    core, *_ = hopfab.verilog(net, tmp_path)  # or the netlist that your own flow makes of it
    assert hopfab.verify(net, verilog=core)
