import random
import runpy
from pathlib import Path


def test_it_adds_numbers_far_longer_than_those_it_learned_from():
    example = runpy.run_path(Path(__file__).with_name("adder.py"))
    network, draw = example["learn"](), random.Random(1).getrandbits
    for a, b in (draw(200), draw(190)), (2**100 - 1, 1), (0, 0):
        assert example["add"](network, a, b) == a + b
