import numpy as np
import pytest

from hopfab.golden.binary.robustness import recall_rate
from hopfab.golden.errors import InputError
from hopfab.golden.patterns import Patterns, random_states
from hopfab.golden.rules import store
from hopfab.golden.rules.widths import Goal, narrowest

STATES = random_states(np.random.default_rng(0), 18, 40)
PATTERNS = Patterns(STATES[:12])


@pytest.mark.parametrize(("rule", "count"), [("projection", 12), ("trained", 18)])
def test_the_width_meets_the_goal_and_one_bit_less_does_not(rule, count):
    patterns, wanted = Patterns(STATES[:count]), 0.9
    trials, rng = [], np.random.default_rng(1)
    network = narrowest(patterns, rule, Goal(wanted), on_trial=trials.append)
    assert [trial.bits for trial in trials] == list(range(2, network.bits + 1))
    assert network.to_bytes() == store(patterns, rule, network.bits).to_bytes()
    narrower = store(patterns, rule, network.bits - 1)
    enough, less = (recall_rate(each, 4, trials=20_000, rng=rng) for each in (network, narrower))
    assert enough >= wanted > less


def test_a_goal_out_of_reach_is_refused_with_the_best_that_was_found():
    with pytest.raises(InputError, match=r"2 to 16 bits .* at best, \d+ bits recall .* 12 wrong"):
        narrowest(PATTERNS, "projection", Goal(noise=0.3))


def test_a_width_that_loses_a_pattern_never_serves():
    with pytest.raises(InputError, match=r"every pattern\. --rule dense"):
        narrowest(PATTERNS, "hebb", Goal(recall=0.01))
