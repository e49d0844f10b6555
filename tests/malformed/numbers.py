"""Parameters that are not pointers, and those that are never read."""

from .arrays import BAD_DTYPE_CODES
from .draft import makes


def _odd_or(draft, name, good):
    return draft.dice.integer(good, {"int": 32, "int64_t": 64}[draft.parameters[name].type.base])


@makes("*.unused")
def unused_pointer(draft, _):
    return draft.dice.choice((0, 1, 2**63))


@makes("*.*", "number")
def any_number(draft, name):
    match draft.parameters[name].type.base:
        case "bool":
            return draft.dice.random() < 0.3
        case "float" | "double":
            return draft.dice.real()
    return _odd_or(draft, name, draft.dice.randint(0, 3))


@makes("*.op", "number")
def op_number(draft, name):
    return _odd_or(draft, name, draft.dice.randrange(draft.dice.choice((1, 2, 8, 20, 70))))


@makes("execRandom*.op", "number")
def random_op_number(draft, name):
    return _odd_or(draft, name, draft.dice.randrange(17))


@makes("*.x_type *.z_type scatterUpdate.op", "number")
def small_code(draft, name):
    return _odd_or(draft, name, draft.dice.choice((*range(9), 6, 8)))


@makes("*.dtype", "number")
def dtype_code(draft, _):
    return draft.array("x").dtype_code(draft.dice)


@makes("ndops_dtype_promote.*", "number")
def any_dtype_code(draft, name):
    return draft.array(name).dtype_code(draft.dice) if draft.dice.random() < 0.9 else draft.dice.choice(BAD_DTYPE_CODES)


@makes("*.rank", "number")
def rank(draft, _):
    return draft.array("x").rank


@makes("*.order", "number")
def order(draft, _):
    return draft.dice.either(draft.dice.choice(b"cf"), *b"\0Ca\xff")


@makes("*.axis_count", "number")
def axis_count(draft, name):
    return _odd_or(draft, name, len(draft.axes))


@makes("*.element_size", "number")
def element_size(draft, name):
    return _odd_or(draft, name, draft.array("x").dtype.itemsize)


@makes("*.input_count *.example_count", "number")
def input_count(draft, name):
    return _odd_or(draft, name, 2)


@makes("*.output_count *.result_count specialConcat.count", "number")
def one(draft, name):
    return _odd_or(draft, name, 1)


@makes("ndops_npy_encode.capacity", "number")
def byte_capacity(draft, name):
    return _odd_or(draft, name, draft.dice.choice((0, 130, 1000)))
