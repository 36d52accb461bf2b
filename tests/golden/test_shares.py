import pytest
from scipy.stats import binomtest

from hopfab.golden.shares import Share


@pytest.mark.parametrize(("count", "trials"), [(0, 1), (1, 1), (3, 40), (999, 1000), (1000, 1000)])
def test_the_interval_is_wilsons(count, trials):
    wanted = binomtest(count, trials).proportion_ci(method="wilson")
    assert Share(count, trials).interval == pytest.approx(tuple(wanted))
