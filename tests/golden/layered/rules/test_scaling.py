import numpy as np

from hopfab.golden.layered.rules.scaling import fitted


def test_small_whole_numbers_lose_nothing():
    rows = np.random.default_rng(0).integers([-3, 0, 7], [14, 2, 8], (200, 3)).astype(float)
    scaling = fitted(rows, 8)
    assert scaling.bits == 5
    np.testing.assert_array_equal(scaling.decode(scaling.encode(rows)), rows)


def test_skewed_columns_and_outliers_leave_most_codes_in_use():
    normal = np.random.default_rng(0).normal(size=1000)
    wild = np.where(np.arange(1000) % 200, normal, 1e9)
    rows = np.column_stack([np.exp(3 * normal), -1e-9 * np.exp(3 * normal), wild, 1e12 + normal])
    scaling = fitted(rows, 8)
    codes = scaling.encode(rows)
    assert (np.ptp(np.quantile(codes, [0.25, 0.75], axis=0), axis=0) > 35).all()
    assert (np.diff(codes[normal.argsort(), 0]) >= 0).all()
    np.testing.assert_array_equal(scaling.encode(scaling.decode(codes)), codes)
