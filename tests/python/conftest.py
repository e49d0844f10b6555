import warnings

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import ndops

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=300, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_fallback():
    """A test that means NumPy to answer says so. Otherwise it would compare NumPy with itself."""
    with ndops.fallback.mode("error"), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        warnings.simplefilter("ignore", np.exceptions.ComplexWarning)
        yield
