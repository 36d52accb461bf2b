import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from hopfab import build, import_weights
from hopfab.analog.scale import Scale
from hopfab.api.gating import gate
from hopfab.golden.layered.dynamics import recall
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.network.layers import Layer, Scaling
from hopfab.report.gathering.labelling import Confusion
from hopfab.report.page import render
from hopfab.verification.verdict import Check, Verdict

RTL = Check(on="rtl", what="the core", probes=40, mismatches=0)
SPICE = Check(on="spice", what="the circuit", probes=9, mismatches=0)
ODD = "<script>alert(1)</script>"


def largest_of(labels, **test):
    """The highest input wins."""
    size = len(labels)
    layer = Layer.of(np.eye(size, dtype=int), np.zeros(size, int), "linear")
    return LayeredNetwork.of([layer], Scaling.identity(size, 0, 3), labels, **test)


NETWORK = largest_of(
    [ODD, "b", ODD],
    test_rows=np.eye(3)[[0, 1, 2, 2, 2]],
    test_classes=[0, 1, 0, 1, 1],
    curve=[2, 1],
)
RECURRENT = LayeredNetwork.of(
    [Layer.of([[2, 1]], [-1], "threshold")],
    Scaling.identity(1, 0, 1),
    "ny",
    test_rows=[[[0], [1], [1]]],
    test_classes=[[0, 1, 1]],
)


def page(network, *checks, rtl=None):
    rtl = rtl or partial(recall, network)
    return render(network, Verdict(checks), name="net", scale=Scale(), rtl=rtl)


def test_units_with_one_label_share_a_row_and_a_column():
    confusion = Confusion.of(NETWORK)
    assert confusion.counts.tolist() == [[2, 0], [2, 1]]
    assert confusion.commonest == ("b", ODD, 2)


def test_every_part_is_shown_and_labels_stay_text():
    html = page(NETWORK, RTL, SPICE)
    for words in ("3 of 5", "Learning curve", "Confusion", "Build-up", "Capacitor", "&lt;script"):
        assert words in html
    assert "<script" not in html
    assert "differs" not in html
    ids = re.findall(r' id="([^"]*)"', html)
    assert len(ids) == len(set(ids))


def test_a_core_with_the_right_label_but_other_outputs_is_shown_up():
    def doubled(rows):
        return replace(result := recall(NETWORK, rows), states=2 * result.states)

    assert "The core differs" in page(NETWORK, RTL, rtl=doubled)


@pytest.mark.parametrize(
    ("network", "shown", "absent"),
    [
        (largest_of("ab"), "Random rows", "Confusion"),
        (gate("0110,0001"), "no labelled test rows", "Learning curve"),
        (
            largest_of(list(map(str, range(20))), test_rows=np.eye(20), test_classes=range(20)),
            'alt="the confusion matrix"',
            "mistake",
        ),
        (RECURRENT, "3 of 3", "The cascade"),
    ],
)
def test_what_a_network_lacks_is_left_out(network, shown, absent):
    html = page(network, RTL)
    assert shown in html
    assert absent not in html


def test_a_gate_is_built_and_its_weights_are_written_out(tmp_path):
    assert build(gate("0110"), tmp_path, probes=4).passed
    html = (tmp_path / "report.html").read_text()
    assert "4 of 4 test rows" in html
    assert "<td>−3</td>" in html
    assert "differs" not in html


def test_a_recurrent_network_gets_its_digital_half(tmp_path):
    assert [check.on for check in build(RECURRENT, tmp_path, probes=4).checks] == ["rtl"]
    assert "differs" not in (tmp_path / "report.html").read_text()


def test_a_wired_memory_is_set_beside_synchronous_recall(tmp_path):
    # One at a time, these two units always settle; together, they swap for ever when they differ.
    assert build(import_weights([[0, 1], [1, 0]]), tmp_path, probes=4, core="wired").passed
    html = (tmp_path / "report.html").read_text()
    assert "Fixed points and cycles" in html
    assert "--verilog verilog/hopfield.v --core wired" in html
    assert "differs" not in html
