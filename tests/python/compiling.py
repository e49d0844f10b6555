"""Runs the same code eagerly and compiled, and compares what happens."""

import contextlib

import numpy as np

import ndops


def mapped(change, value):
    if isinstance(value, np.ndarray | ndops.ndarray):
        return change(value)
    if type(value) in (list, tuple):
        return type(value)(mapped(change, each) for each in value)
    return {key: mapped(change, each) for key, each in value.items()} if type(value) is dict else value


def _decoy(array):
    """Other elements in the same layout."""
    if not array.size:
        return array
    reach = [(length - 1) * stride for length, stride in zip(array.shape, array.strides, strict=True)]
    memory = np.zeros(sum(map(abs, reach)) + array.itemsize, "u1")
    decoy = np.ndarray(array.shape, array.dtype, memory, -sum(each for each in reach if each < 0), array.strides)
    decoy[...] = np.roll(np.asarray(array), 1)
    if array.dtype.kind == "f":
        decoy *= 1.5
    return ndops.asarray(decoy)


def assert_identical(compiled, eager):
    assert type(compiled) is type(eager)
    if isinstance(eager, dict):
        assert_identical([*compiled.items()], [*eager.items()])
    elif isinstance(eager, list | tuple):
        for pair in zip(compiled, eager, strict=True):
            assert_identical(*pair)
    else:
        np.testing.assert_array_equal(np.asarray(compiled), np.asarray(eager), strict=True)


def agree_compiled(function, *arguments, **options):
    """It is traced on other elements than it is checked on, so that a value which became a constant shows."""
    arguments, options = mapped(ndops.asarray, (arguments, options))
    compiled = ndops.compile(function)
    with contextlib.suppress(ValueError, IndexError):
        compiled(*mapped(_decoy, arguments), **mapped(_decoy, options))
    assert_identical(compiled(*arguments, **options), function(*arguments, **options))
