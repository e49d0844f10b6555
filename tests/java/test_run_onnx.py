"""The Java program that runs an ONNX model behaves as the C one does."""

import pytest

from driver.run_onnx import java_command
from test_run_onnx import model, test_names_an_input_that_does_not_fit, test_writes_each_output  # noqa: F401


@pytest.fixture
def command(library):
    return java_command(library)
