import runpy
from pathlib import Path

import numpy as np
import pytest

import hopfab


def test_the_transfer_curve_is_the_golden_models_staircase(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = runpy.run_path(Path(__file__).with_name("adc.py"))
    inputs, codes, places = run["inputs"], run["codes"], run["places"]

    def golden(x):
        bias = places * (x - 7.5)
        network = hopfab.GradedNetwork.of(run["weights"], bias, unit="tanh", gain=run["GAIN"])
        return (network.model.trajectory(np.zeros(4), np.array([24.0]), 1e-6)[0] > 0) @ places

    assert codes.tolist() == list(map(golden, inputs))
    assert set(codes) == set(range(16))
    assert (np.diff(codes) >= 0).all()
    assert np.abs(codes - inputs).max() < 1
    # At code 7 the top bit's field is 8 (x - 7.5) - 28, which stays negative up to x = 11.
    assert run["ramp"][run["followed"] == 7].max() == pytest.approx(11, abs=0.1)
    assert Path("adc/transfer.png").exists()
