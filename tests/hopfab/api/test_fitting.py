import json
import re

import numpy as np
import pytest
from click.testing import CliRunner

import hopfab
from hopfab.cli import main
from hopfab.golden.patterns import random_states
from hopfab.hdl.binary.plan import BinaryPlan
from hopfab.hdl.fpga import flow
from hopfab.hdl.fpga.devices import DEVICES
from hopfab.hdl.fpga.estimate import estimate
from tests.reference import random_network


@pytest.mark.parametrize(("device", "lanes"), [("ecp5-25f", []), ("up5k", ["--lanes", "8"])])
def test_a_small_core_routes_and_was_foreseen(tmp_path, device, lanes):
    network = hopfab.store(random_states(np.random.default_rng(0), 2, 24), "hebb")
    network.save(tmp_path / "net.npz")
    words = ["fit", str(tmp_path / "net.npz"), "--device", device, "--json", *lanes]
    fit = json.loads(CliRunner().invoke(main, words, catch_exceptions=False).stdout)

    assert 10 < fit["fmax_mhz"] < 400
    assert fit["recall_us"] == pytest.approx(fit["cycles"] / fit["fmax_mhz"])
    assert fit["ffs"] > 24 * 8
    foreseen = estimate(BinaryPlan.of(network, lanes=8 if lanes else None), DEVICES[device].family)
    assert 0 < fit["brams"] == foreseen.brams
    # On an iCE40 a flip-flop may or may not share its cell with a LUT.
    most = fit["luts"] + fit["ffs"] * DEVICES[device].family.shared_cells
    assert 0.75 * fit["luts"] < foreseen.cells < 1.25 * most


@pytest.mark.parametrize(
    ("units", "bits", "device", "advice"),
    [
        (104, 4, "up5k", r"with --lanes 8$"),
        (104, 16, "up5k", r"with --lanes \d+, once it is stored with --bits \d$"),
        (400, 4, "up5k", r"with --device ecp5-25f --lanes \d+$"),
        (1024, 4, "ecp5-85f", r"with --lanes \d+, once it is stored with --bits 3$"),
        (2048, 2, "ecp5-85f", "No setting fits 2,048 units"),
    ],
)
def test_what_cannot_fit_is_told_without_synthesis(monkeypatch, units, bits, device, advice):
    monkeypatch.delattr(flow, "synthesise")
    with pytest.raises(hopfab.InputError, match=re.compile(advice)):
        hopfab.fit(random_network(units, bits), device)


def test_an_unknown_device_is_refused():
    with pytest.raises(hopfab.InputError, match="one of up5k"):
        hopfab.fit(random_network(2), "artix")
