"""Seeded, malformed calls of every custom op. Each must succeed or be refused; none may crash, hang or panic."""

import math
import os
from dataclasses import dataclass, replace

import numpy as np

from driver import Arguments, LibraryError, custom
from driver.shape_info import STRING
from isolation import Failure, each_isolated
from records.dtypes import ALL, FLOATS
from records.model import Custom, describe
from records.values import edges
from running import assert_none

CALLS_PER_NAME = int(os.environ.get("MALFORMED_CALLS", "120"))
INTEGERS = (0, 1, 2, 3, 5, 33, -1, -2, -5, 1000, 2**31 - 1, 2**31, -(2**31), 2**40, 2**62, 2**63 - 1, -(2**63))
REALS = (0, 1, -1, 0.5, 1e-300, 1e300, -1e300, math.inf, -math.inf, math.nan)
LARGEST_ARRAY = 100_000


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def odd_shape(rng, shape):
    shape = list(shape)
    match rng.integers(5):
        case 0:
            return rng.integers(0, 5, rng.integers(7)).tolist()
        case 1:
            return [1] * (32 - len(shape)) + shape
        case 2 if len(shape) > 1:
            # Nothing to store, and yet a great deal to loop over.
            empty, vast = rng.choice(len(shape), 2, replace=False)
            shape = [min(length, 5) for length in shape]
            shape[empty], shape[vast] = 0, pick(rng, (2**31 - 1, 2**40))
        case _ if shape:
            shape[rng.integers(len(shape))] = pick(rng, (0, 1, 2, 7))
    return shape if math.prod(shape) <= LARGEST_ARRAY else [0]


def odd_array(rng, like):
    dtype = pick(rng, (*ALL, STRING)) if rng.random() < 0.3 else like.dtype
    shape = odd_shape(rng, like.shape) if rng.random() < 0.6 else like.shape
    if dtype == STRING:
        return np.full([min(length, 9) for length in shape], "a b", STRING)
    values = edges(dtype) if rng.random() < 0.5 else np.arange(-2, 4).astype(dtype)
    if dtype in FLOATS and rng.random() < 0.3:
        values = np.array(INTEGERS, float).astype(dtype)
    return np.resize(rng.permutation(values), shape)


def spoil(rng, items, make):
    """Replaces, drops or adds one item."""
    items, roll = list(items), rng.random()
    if items and roll < 0.7:
        index = rng.integers(len(items))
        items[index] = make(items[index])
    elif items and roll < 0.8:
        del items[rng.integers(len(items)) :]
    else:
        items.append(make(items[0] if items else None))
    return items


@dataclass(frozen=True)
class Attempt:
    name: str
    inputs: list
    outputs: list
    arguments: Arguments

    def spoiled(self, rng):
        def array(like):
            return odd_array(rng, np.zeros(2, np.int32) if like is None else like)

        match pick(rng, ("inputs", "inputs", "inputs", "outputs", "i", "i", "i", "t", "b", "d")):
            case "inputs" | "outputs" as side:
                return replace(self, **{side: spoil(rng, getattr(self, side), array)})
            case kind:
                choices = {"i": INTEGERS, "t": REALS, "b": (False, True), "d": (*ALL, STRING)}[kind]
                values = spoil(rng, getattr(self.arguments, kind), lambda _: pick(rng, choices))
                return replace(self, arguments=replace(self.arguments, **{kind: values}))

    def __str__(self):
        return f"{Custom(self.name, self.arguments)} ({describe(self.inputs)}) -> {describe(self.outputs)}"


def faults(library, attempt):
    name, arguments, found = attempt.name, attempt.arguments, []

    def survive(route, outputs, run):
        inputs, outputs = ([array.copy() for array in side] for side in (attempt.inputs, outputs))
        before = [array.tobytes() for array in outputs]
        try:
            return run(inputs, outputs)
        except LibraryError as error:
            if "internal error" in str(error) or "without a message" in str(error):
                found.append(f"{route}: {error}")
            if before != [array.tobytes() for array in outputs]:
                found.append(f"{route}: wrote before refusing: {error}")

    def planned(inputs, outputs):
        context = custom.Context(library, inputs, outputs, arguments)
        custom.Plan(library, name, context, [True] * len(inputs)).prepare(context).run()

    inferred = survive("inference", [], lambda inputs, _: custom.infer(library, name, inputs, arguments)) or []
    fits = len(inferred) < 100 and all(math.prod(each.shape) <= LARGEST_ARRAY for each in inferred)
    for outputs in (attempt.outputs, *([[each.allocate() for each in inferred]] if inferred and fits else [])):
        survive("context", outputs, lambda *arrays: custom.prepare(library, name, *arrays, arguments).run())
        survive("raw", outputs, lambda *arrays: custom.prepare_raw(library, name, *arrays, arguments).run())
        survive("plan", outputs, planned)
    survive("in place", [], lambda *arrays: custom.prepare(library, name, *arrays, arguments, inplace=True).run())
    return found


def test_malformed_calls(library, custom_record, rng):
    """Every op has a record, and so is tried here."""
    samples = [case for case in custom_record.samples(rng, custom_record.dtypes[0]) if isinstance(case.call, Custom)]
    attempts = []
    for name in custom_record.custom:
        good = [case for case in samples if case.call.name == name]
        for _ in range(CALLS_PER_NAME):
            case = pick(rng, good)
            attempt = Attempt(name, case.inputs, [each.low for each in case.expected], case.call.arguments)
            for _ in range(rng.integers(1, 4)):
                attempt = attempt.spoiled(rng)
            attempts.append(attempt)
    outcomes = each_isolated(lambda attempt: faults(library, attempt), attempts)
    assert_none(
        [f"{attempt}: {fault}" for fault in ([outcome.reason] if isinstance(outcome, Failure) else outcome)]
        for attempt, outcome in zip(attempts, outcomes, strict=True)
    )
