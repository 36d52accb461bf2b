import runpy
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent


def test_the_most_active_unit_wins(capsys):
    states = runpy.run_path(HERE / "winner_take_all.py")["states"]
    alone = (1 + np.sqrt(0.6)) / 2  # the larger root of (1 - x) x = 0.1
    np.testing.assert_allclose(states[-1], [0, alone, 0, 0, 0], atol=1e-6)
    assert "Unit 1 wins" in capsys.readouterr().out


def test_one_orthant_holds_two_stable_states(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(HERE / "one_orthant.py")
    first, second, summary = capsys.readouterr().out.splitlines()
    assert "ends at [0.9 0.1]" in first
    assert "ends at [0.1 0.9]" in second
    assert "[ 0.3083 29.6121]" in first
    assert summary == "Stable: 2 of 3. Proved complete: True."
    assert Path("one_orthant.png").exists()


def test_the_encoder_finds_a_code_for_each_pattern():
    found = runpy.run_path(HERE / "encoder.py")
    assert len(np.unique(found["codes"], axis=0)) == 4
    assert found["machine"].log_likelihood(found["patterns"]) > np.log(0.9 / 4)
