import functools

import pytest

from driver.java import LATEST, PREVIOUS, Programs


@pytest.fixture(scope="session", autouse=True)
def _threads():
    """The stock backend's threads spin, and crawl when they have to share cores."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "SD_MAX_THREADS", "SD_MASTER_THREADS"):
            patch.setenv(name, "1")
        patch.setenv("NDOPS_NUM_THREADS", "2")
        yield


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """Gives the programs for a backend and a version of ND4J, each built once outside the checkout."""

    @functools.cache
    def built(backend, version):
        return Programs.build_in(tmp_path_factory.mktemp(backend), backend, version)

    return built


@pytest.fixture(scope="session", params=[LATEST, PREVIOUS])
def version(request):
    return request.param
