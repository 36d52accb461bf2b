"""Every cell of the table in docs/support.md, through the command line.

A "yes" runs to its end, except under `verify`, `fit`, `build` and `solve --on rtl`. Those take
seconds for each network and have tests of their own, so here they are stopped once the design has
been accepted: as the first simulator or the synthesis is about to start.
"""

import re
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from click.testing import CliRunner

from hopfab.cli import main
from hopfab.golden import support
from tests.networks import NETWORKS

PAGE = (Path(__file__).parents[1] / "docs" / "support.md").read_text()
HEADINGS, _, *ROWS = (
    [cell.strip(" `*") for cell in line.strip("|").split("|")]
    for line in re.search(r"(?m)(^\|.*\n)+", PAGE)[0].splitlines()
)
CELLS = [
    (row[0], sort, cell) for row in ROWS for sort, cell in zip(HEADINGS[1:], row[1:], strict=True)
]

COSTLY = "verify", "fit", "build", "solve --on rtl"
STARTS = (
    "hopfab.backends.rtl.Design.simulator",
    "hopfab.analog.ngspice.pool.Pool.__enter__",
    "hopfab.hdl.fpga.flow.synthesise",
)
ARGUMENTS = {
    "recall --on rtl": "{probes} --limit 4",
    "recall": "{probes}",
    "verilog": "-o out",
    "spice": "-o out",
    "build": "-o out",
    "yield": "--samples 2 --spice 1",
    "analyze": "--no-rtl",
    "solve --on golden": "--sweeps 4",
    "solve": "--runs 1",
}


class Accepted(Exception):
    pass


def stop(*args, **kwargs):
    raise Accepted


def cells(word):
    return [(command, sort) for command, sort, cell in CELLS if cell == word]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """The folder with each network, and a probe for it."""
    folder = tmp_path_factory.mktemp("networks")
    for sort, make in NETWORKS.items():
        network = make()
        network.save(folder / f"{sort}.npz")
        probe = np.ones((1, getattr(network, "inputs", network.units)))
        np.save(folder / f"{sort}.npy", probe / 2 if sort == "graded" else probe)
    return folder


@pytest.fixture
def run(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, sort):
        verb, *flags = command.split()
        more = next((more for start, more in ARGUMENTS.items() if command.startswith(start)), "")
        rest = [word.format(probes=saved / f"{sort}.npy") for word in more.split()]
        words = [verb, str(saved / f"{sort}.npz"), *flags, *rest]
        return CliRunner().invoke(main, words, catch_exceptions=False)

    return run


def test_the_table_has_every_sort_of_network_and_no_cell_is_left_out():
    assert HEADINGS[1:] == list(NETWORKS)
    assert len({support.sort_of(make()) for make in NETWORKS.values()}) == len(NETWORKS)
    assert {cell for *_, cell in CELLS} == {"yes", "no"}


@pytest.mark.parametrize(("command", "sort"), cells("yes"))
def test_a_yes_works(run, monkeypatch, command, sort):
    if command.startswith(COSTLY):
        for start in STARTS:
            monkeypatch.setattr(start, stop)
        with pytest.raises(Accepted):
            pytest.fail(run(command, sort).output)
    else:
        result = run(command, sort)
        assert result.exit_code == 0, result.output
        assert result.stdout.strip()


@pytest.mark.parametrize(("command", "sort"), cells("no"))
def test_a_no_says_why_and_what_would_work(run, tmp_path, command, sort):
    result, network = run(command, sort), NETWORKS[sort]()
    assert (result.exit_code, result.stdout) == (2, "")
    assert not list(tmp_path.iterdir())
    (message,) = re.fullmatch(r"Error: (.+; .+)\n", result.stderr).groups()
    reasons = {support.obstacle(network, use) for use in get_args(support.Use)}
    assert message in reasons or f"not {network.units:,};" in message  # or it is too large
