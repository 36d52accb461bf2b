import pytest


@pytest.fixture
def short_testbench(monkeypatch):
    """For a test of a core, whose scenes try all that the testbench does.

    tests/hdl/export and the tests of `build` run testbenches at the length that ships.
    """
    monkeypatch.setattr("hopfab.backends.rtl._TESTBENCH_UNIT_CLOCKS", 30_000)
