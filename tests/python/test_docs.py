import doctest
from pathlib import Path

import pytest

import ndops

REPOSITORY = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/graphs.md", "docs/python.md"])
def test_examples(page):
    with ndops.fallback.mode("allow"):
        results = doctest.testfile(str(REPOSITORY / page), module_relative=False, optionflags=doctest.ELLIPSIS)
    assert results.attempted and not results.failed
