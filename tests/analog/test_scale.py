import subprocess
import sys

import pytest

from hopfab.analog.scale import Scale
from hopfab.golden.errors import InputError


@pytest.mark.parametrize(
    ("name", "value", "texts"),
    [
        ("r_min", 1e4, ["10k", "10K", "10000", "1e4", "10 kΩ", "10kohm", ".01meg"]),
        ("r_min", 4.7e6, ["4.7meg", "4.7MEG", "4.7MegOhm", "4.7e3k"]),
        ("tau", 1e-7, ["100n", "100ns", "0.1u", "0.1\N{MICRO SIGN}s", "0.1μs", "1e-07"]),
        ("supply", 0.9, ["900m", "900mV", "0.9V"]),
    ],
)
def test_values_are_read_as_a_schematic_has_them(name, value, texts):
    assert {Scale.parse(**{name: text}) for text in texts} == {Scale(**{name: value})}


def test_a_capital_m_is_refused_as_ambiguous():
    with pytest.raises(InputError, match=r"--r-min 4\.7M: .* write 4\.7m or 4\.7meg"):
        Scale.parse(r_min="4.7M")


@pytest.mark.parametrize("text", ["", "k", "4k7", "1kV", "nan", "1e999", "-1k", "1p", "1,5k"])
def test_other_text_is_refused(text):
    with pytest.raises(InputError, match="--r-min is "):
        Scale.parse(r_min=text)


@pytest.mark.parametrize("value", [0, -1, float("nan"), float("inf"), "1"])
@pytest.mark.parametrize("name", ["supply", "r_min", "tau"])
def test_a_scale_that_cannot_be_built_is_refused(name, value):
    with pytest.raises(InputError, match=name.replace("_", "-")):
        Scale(**{name: value})


def test_the_scale_is_light_to_import():
    code = "import sys, hopfab.analog.scale; sys.exit(bool({'PySpice', 'scipy'} & {*sys.modules}))"
    subprocess.run([sys.executable, "-c", code], check=True)
