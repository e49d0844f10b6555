"""Seeded, malformed calls of every function in the header. None may crash, hang or reach the panic guard."""

import ctypes
import functools
import os
import resource
from pathlib import Path

import numpy as np
import pytest

from driver import Call, LibraryError
from generator import header
from isolation import Failure, each_isolated
from malformed import Draft, maker_of
from malformed.memory import LARGEST_BYTES
from malformed.ops import SUCCEED, Infer, schema
from running import assert_none

CALLS_PER_FUNCTION = int(os.environ.get("MALFORMED_CALLS", "100"))
FUNCTIONS = header.parse((Path(__file__).resolve().parents[1] / "include" / "ndops.h").read_text())
SUCCEEDED, REFUSED = "succeeded", "refused"


def reads_an_argument(function):
    return any(not parameter.name.startswith("_") for parameter in function.parameters)


@functools.cache
def limit_this_process():
    """A vast allocation must fail at once, on any machine. Handles are left open, and some hold a file."""
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + 3 * 2**29,) * 2)
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)


def outcome(library):
    try:
        library.check()
    except LibraryError as error:
        return str(error) if "internal error" in str(error) else REFUSED
    return SUCCEEDED


def read_every_element(library, array):
    """An array that should have been refused does its harm only when it is used."""
    if library.c.ndops_array_length(array) <= LARGEST_BYTES:
        image = np.empty(max(library.c.ndops_npy_encode(array, None, 0), 1), np.uint8)
        library.c.ndops_npy_encode(array, image.ctypes.data, image.size)
    library.c.ndops_array_delete(array)


def call(draft):
    library, function = draft.library, draft.function
    arguments = [draft[name] for name in draft.parameters]
    if (making := outcome(library)) not in (SUCCEEDED, REFUSED):
        return making
    result = Call(library, function.name, arguments).unchecked()
    found = outcome(library)
    if result and function.returns == header.CType("NdopsArray", pointers=1):
        read_every_element(library, result)
    return found if (using := outcome(library)) in (SUCCEEDED, REFUSED) else using


def call_within_infer(draft):
    """The library lends an NdopsShapes only to a user's `infer` callback."""
    c, found = draft.c, []

    @Infer
    def infer(_, shapes):
        draft.lent_shapes = shapes
        found.append(call(draft))

    name = f"user_{draft.dice.getrandbits(64)}"
    c.ndops_register_op(
        f'{{"name": "{name}", "inputs": [], "outputs": [{{"name": "z"}}]}}'.encode(), infer, SUCCEED, None
    )
    draft.library.check()
    c.ndops_run(name.encode(), None, 0, None, 0, (ctypes.c_void_p * 1)(), 1)
    return found[0] if (running := outcome(draft.library)) in (SUCCEEDED, REFUSED) else running


def outcomes_of(library, function, folder):
    """Each call's outcome, with a description of the call if it is a fault."""

    def attempt(seed):
        limit_this_process()
        draft = Draft(library, function, seed, folder)
        is_lent = any(parameter.type.base == "NdopsShapes" for parameter in function.parameters)
        return call_within_infer(draft) if is_lent else call(draft)

    def describe(seed):
        limit_this_process()
        draft = Draft(library, function, seed, folder)
        for name in draft.parameters:
            draft[name]
        return str(draft)

    seeds = range(CALLS_PER_FUNCTION if reads_an_argument(function) else 3)
    for seed, found in zip(seeds, each_isolated(attempt, seeds), strict=True):
        if found in (SUCCEEDED, REFUSED):
            yield found
        else:
            (description,) = each_isolated(describe, [seed])
            fault = found.reason if isinstance(found, Failure) else found
            yield f"{function.name}, seed {seed}: {fault}: {description}"


@pytest.fixture(scope="module")
def outcomes(library, tmp_path_factory):
    schema(library)
    folder = tmp_path_factory.mktemp("malformed")
    with np.errstate(all="ignore"):
        return {function: list(outcomes_of(library, function, folder)) for function in FUNCTIONS}


def test_every_parameter_can_be_made():
    unknown = [
        f"{function.name}.{parameter.name}"
        for function in FUNCTIONS
        for parameter in function.parameters
        if not maker_of(function, parameter)
    ]
    assert not unknown, f"add makers to tests/malformed for {unknown}"


def test_no_call_crashes_hangs_or_panics(outcomes):
    assert_none([each for each in found if each not in (SUCCEEDED, REFUSED)] for found in outcomes.values())


def test_calls_get_past_the_checks_and_are_caught_by_them(outcomes):
    varied = {function.name: found for function, found in outcomes.items() if reads_an_argument(function)}
    assert [name for name, found in varied.items() if SUCCEEDED not in found] == []
    # Deleters and plain setters refuse nothing.
    never_refused = [name for name, found in varied.items() if REFUSED not in found]
    assert len(never_refused) < len(varied) / 5, never_refused
