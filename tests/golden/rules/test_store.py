import os
import subprocess
import sys

import numpy as np
import pytest

from hopfab.golden.errors import InputError
from hopfab.golden.patterns import Patterns, random_states
from hopfab.golden.rules import RULES, store

PATTERNS = Patterns(random_states(np.random.default_rng(0), 2, 24), ("a", "b"), (4, 6))

STORE_BY_EVERY_RULE = """
import hashlib, sys
import numpy as np
from hopfab.golden.patterns import Patterns, random_states
from hopfab.golden.rules import RULES, store

for rule in RULES:
    values = random_states(np.random.default_rng(0), 6 if rule == "trained" else 90, 203)
    for bits in 4, 16:
        print(hashlib.sha256(store(Patterns(values), rule, bits).to_bytes()).hexdigest())
assert not {"numba", "scipy"} & set(sys.modules)
"""


@pytest.mark.parametrize("bits", range(2, 17))
@pytest.mark.parametrize("rule", RULES)
def test_every_rule_at_every_width(rule, bits):
    network = store(PATTERNS, rule, bits)
    assert (network.rule, network.bits) == (rule, bits)
    assert (network.names, network.shape) == (PATTERNS.names, PATTERNS.shape)
    assert (network.margins > 0).all()
    assert np.array_equal(network.weights, network.weights.T)
    assert np.abs(network.bias).max() <= 24 * (2 ** (bits - 1) - 1) + 1
    diagonal = network.weights.diagonal()
    assert (diagonal >= 0).all() if rule == "trained" else not diagonal.any()


def test_bytes_do_not_depend_on_blas_and_no_rule_imports_numba_or_scipy():
    def digests(**settings):
        command = [sys.executable, "-c", STORE_BY_EVERY_RULE]
        return subprocess.check_output(command, env=os.environ | settings).split()

    # Another kernel adds in another order, even on a machine with one core.
    first = digests(OPENBLAS_NUM_THREADS="1", OPENBLAS_CORETYPE="Nehalem")
    assert len(first) == 2 * len(RULES)
    assert digests(OPENBLAS_NUM_THREADS="2") == first


def test_the_seed_chooses_the_network():
    patterns = Patterns(random_states(np.random.default_rng(0), 4, 24))
    first, again, other = (store(patterns, seed=seed).to_bytes() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([[1, -1]], {"rule": "oja"}, "one of trained, hebb, storkey, projection, not 'oja'"),
        ([[1, -1]], {"bits": 1}, "from 2 to 16 bits, not 1"),
        ([[1, -1]], {"seed": -1}, "from 0 up, not -1"),
        ([], {}, "no patterns"),
        ([[1, 0]], {}, r"\+1 or -1"),
        ([[1]], {}, "from 2 to"),
    ],
)
def test_bad_input(values, options, message):
    with pytest.raises(InputError, match=message):
        store(Patterns(np.array(values, np.int8)), **options)
