import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    if "HOPFAB_DATA" not in os.environ:
        pytest.skip("HOPFAB_DATA does not name the folder of public data")
    return Path(os.environ["HOPFAB_DATA"]).resolve()


@pytest.fixture(scope="session")
def icons():
    """The folder of the example's patterns."""
    return Path(__file__).parents[1] / "examples" / "patterns"
