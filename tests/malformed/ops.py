"""The arguments of custom ops' entry points. What each op makes of its operands is for test_malformed_ops.py."""

import ctypes
import functools
import json
import struct

import numpy as np

from .dice import ODD_INTEGERS
from .draft import makes
from .handles import array_of, buffer_of, makes_handle

Infer = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
# The library keeps callbacks, so this one lasts. It also serves as a `compute`, whose third argument it ignores.
SUCCEED = Infer(lambda *_: None)

_ODD_JSON = (None, 1, -1, 1e300, 2**63, True, "", "\0", "no such thing", [], [[]], {}, [{}], [1, "a"])


@functools.cache
def schema(library):
    """As it was before any call registered an op."""
    return {op["name"]: op for op in json.loads(library.c.ndops_schema())}


def chosen_op(draft):
    if draft.op is None:
        ops = schema(draft.library)
        draft.op = ops["add" if draft.dice.random() < 0.5 else draft.dice.choice(list(ops))]
    return draft.op


def _role(name, index):
    return "z" if name.startswith("output") and index == 0 else f"{name.split('_')[0].removesuffix('s')} {index}"


def _count(draft, name):
    return draft["output_count" if name.startswith("output") else "input_count"]


@makes("*.hash", "number")
def op_hash(draft, _):
    return draft.dice.either(draft.c.ndops_op_hash(chosen_op(draft)["name"].encode()), *ODD_INTEGERS)


@makes("ndops_run*.op ndops_graph_node.op ndops_op_hash.name")
def op_name(draft, _):
    return draft.memory.text(draft.dice.either(chosen_op(draft)["name"].encode(), b"", b"\xff", b"x" * 5000))


@makes("execCustomOp.inputs execCustomOp.outputs calculateOutputShapes2.inputs")
def data_list(draft, name):
    return draft.memory.pointers(_count(draft, name), lambda index: draft.data(_role(name, index)))


@makes("*.input_shapes *.output_shapes")
def shape_list(draft, name):
    return draft.memory.pointers(_count(draft, name), lambda index: draft.shape_info(_role(name, index)))


@makes("ndops_run*.inputs ndops_graph_run*.inputs ndops*_run_into.outputs")
def array_list(draft, name):
    return draft.memory.pointers(_count(draft, name), lambda index: array_of(draft, _role(name, index)))


@makes("ndops_run.results ndops_graph_run.results")
def results(draft, _):
    return draft.memory.items(draft["capacity"], np.uintp)


@makes("ndops_run*.argument_count ndops_graph_node.argument_count", "number")
def argument_count(draft, _):
    return draft.dice.integer(draft.dice.randint(0, len(chosen_op(draft)["arguments"])), 32)


@makes("ndops_run*.arguments ndops_graph_node.arguments")
def named_arguments(draft, _):
    dice, memory, count = draft.dice, draft.memory, draft["argument_count"]
    declared = chosen_op(draft)["arguments"] or [{"name": "none", "type": "int"}]

    def packed(argument):
        kind, length = dice.either(argument["type"], "int", "ints", "float"), dice.integer(1, 32)
        name = memory.text(dice.either(argument["name"].encode(), b"", b"\xff"))
        listed = (memory.items(length, np.int64, dice.integers([0, 1])), length) if kind == "ints" else (0, 0)
        numbers = (0, dice.real()) if kind == "float" else (0 if kind == "ints" else dice.integer(1), 0)
        return struct.pack("PqdPi4x", name, *numbers, *listed)

    return memory.holding(b"".join(packed(declared[k % len(declared)]) for k in range(count))) if count < 100 else 0


@makes_handle("*.OpaqueContext execCustomOp2.context")
def context(draft):
    c, dice = draft.c, draft.dice
    handle = c.createGraphContext(0)
    for side, index, role in (("Input", 0, "x"), ("Input", 1, "y"), ("Output", 0, "z")):
        slot, shape = dice.either(index, 0, 2, -1), draft.shape_info(role)
        if dice.random() < 0.5:
            getattr(c, f"setGraphContext{side}Buffer")(handle, slot, buffer_of(draft, role), shape, None)
        else:
            getattr(c, f"setGraphContext{side}Array")(handle, slot, draft.data(role), shape, None, None)
    c.setGraphContextIArguments(handle, draft.memory.items(2, np.int64, dice.integers([0, 1])), dice.randrange(3))
    c.markGraphContextInplace(handle, dice.faulty())
    c.ctxShapeFunctionOverride(handle, dice.faulty())
    return handle


@makes("ndops_plan_create.constant")
def constant_flags(draft, _):
    return draft.memory.items(3, np.uint8, [draft.dice.choice((0, 1, 255)), 1])


@makes_handle("*.NdopsPlan")
def plan(draft):
    return draft.c.ndops_plan_create(op_hash(draft, "hash"), context(draft), constant_flags(draft, "constant"))


@makes_handle("*.OpaqueShapeList deleteShapeList.shapes")
def inferred_shapes(draft):
    shapes = draft.memory.pointers(2, lambda _: draft.shape_info("x"))
    return draft.c.calculateOutputShapes(None, op_hash(draft, "hash"), shapes, 2, None, 0, None, 0)


@makes("*.declaration")
def declaration(draft, _):
    dice = draft.dice

    def spoiled(fields):
        if dice.faulty(2):
            fields[dice.choice([*fields, "dtypes", "count", "like_first_input", "other"])] = dice.choice(_ODD_JSON)
        return fields

    argument = spoiled({"name": "scale", "type": dice.choice(("float", "int", "ints", "bool", "dtype")), "default": 1})
    operands = {side: [spoiled({"name": side})] * dice.either(1, 0, 2) for side in ("inputs", "outputs")}
    name = dice.either(f"user_{dice.getrandbits(64)}", "add")
    text = json.dumps(spoiled({"name": name, **operands, "arguments": [argument]})).encode()
    return draft.memory.text(dice.either(text, text[: len(text) // 2], b"\xff", b"[" * 100_000))


@makes_handle("ndops_register_op.infer ndops_register_op.compute")
def callback(_):
    return ctypes.cast(SUCCEED, ctypes.c_void_p).value


@makes_handle("*.NdopsShapes")
def lent_shapes(draft):
    return draft.lent_shapes
