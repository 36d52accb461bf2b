import numpy as np
import pytest

import hopfab
from hopfab.golden.patterns import random_states

NETWORK = hopfab.store(random_states(np.random.default_rng(0), 2, 24), "hebb")
PATTERN = NETWORK.patterns[1].tolist()


@pytest.mark.parametrize("on", ["golden", "rtl", "spice"])
def test_every_back_end_mends_a_probe_in_zeros_and_ones(on):
    probe = (np.array(PATTERN) > 0).astype(np.uint8)
    probe[3] ^= 1
    result = hopfab.recall(NETWORK, probe, on=on)
    assert (result.states.tolist(), result.status, result.matches) == (
        [PATTERN],
        ["settled"],
        ["1"],
    )


@pytest.mark.parametrize("on", ["golden", "rtl"])
def test_a_partial_cue_keeps_what_it_knows_and_a_whole_probe_need_not(on):
    whole = [-PATTERN[0], *PATTERN[1:]]
    cue = whole[:14] + [None] * 10
    assert hopfab.recall(NETWORK, [cue, whole], on).states.tolist() == [whole, PATTERN]
    assert hopfab.recall(NETWORK, [cue], on, held=False).states.tolist() == [PATTERN]
    assert hopfab.recall(NETWORK, [whole] * 2, on, held=[1] + [0] * 23).flips.tolist() == [0, 0]


@pytest.mark.parametrize("simulator", ["amaranth", "icarus"])
def test_waveforms_are_saved_and_saved_again(tmp_path, simulator):
    for _ in range(2):
        hopfab.recall(NETWORK, PATTERN, "rtl", vcd=tmp_path / "waves.vcd", simulator=simulator)
    assert "unstable" in (tmp_path / "waves.vcd").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on": "fpga"}, "one of golden, rtl, spice"),
        ({"vcd": "waves.vcd"}, "--vcd is for --on rtl"),
        ({"on": "spice", "update": "sync"}, "continuous time"),
        ({"on": "spice", "held": PATTERN}, "cannot hold units"),
        ({"held": [PATTERN] * 2}, "2 rows of units to hold do not fit 1 probes"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused(options, message):
    with pytest.raises(hopfab.InputError, match=message):
        hopfab.recall(NETWORK, PATTERN, **options)
