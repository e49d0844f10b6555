"""One call in the making, and the table of what makes each parameter."""

import functools
import math
from fnmatch import fnmatchcase

from records.dtypes import ALL, BOOL, FLOAT32, FLOATS, INT32, INT64

from .arrays import array_like
from .dice import Dice
from .memory import Memory

_MAKERS = {"pointer": {}, "number": {}}


def makes(patterns, kind="pointer"):
    """Registers `maker(draft, name)` for each glob of "function.parameter", or of "function.Type" for a handle."""

    def register(maker):
        _MAKERS[kind].update(dict.fromkeys(patterns.split(), maker))
        return maker

    return register


@functools.cache
def maker_of(function, parameter):
    """None if nothing matches. Patterns that name the function come first, and "*.*" last."""
    names = ["unused"] if parameter.name.startswith("_") else [parameter.name, parameter.type.base]
    makers = _MAKERS["pointer" if parameter.type.pointers else "number"]
    patterns = [each for each in makers if any(fnmatchcase(f"{function.name}.{name}", each) for name in names)]
    # Of the others, one that names a type (capitalised) comes before one that names a parameter.
    patterns.sort(key=lambda pattern: (pattern.startswith("*."), pattern == "*.*", not pattern[2].isupper()))
    return makers[patterns[0]] if patterns else None


class Draft:
    """`draft[name]` is an argument. It is made on first use, so that one argument can be sized by another."""

    def __init__(self, library, function, seed, folder):
        self.library, self.c, self.function, self.folder = library, library.c, function, folder
        self.parameters = {parameter.name: parameter for parameter in function.parameters}
        self.dice = dice = Dice(f"{function.name} {seed}")
        self.memory = Memory(dice)
        self._arguments, self._arrays, self._data = {}, {}, {}
        # The custom op, once chosen, and the NdopsShapes of a call from within `infer`.
        self.op = self.lent_shapes = None

        # What the operands are like, faults aside. A few are large enough for threads.
        self.dtype = dice.choice(dice.choice(([FLOAT32], FLOATS, ALL)))
        self.dims = [130, 257] if dice.random() < 0.03 else [dice.randint(1, 4) for _ in range(dice.randint(1, 3))]
        self.axes = sorted(dice.sample(range(len(self.dims)), dice.randint(1, max(len(self.dims) - 1, 1))))
        self.tad_dims = [self.dims[axis] for axis in self.axes]
        self.other_dims = [length for axis, length in enumerate(self.dims) if axis not in self.axes]

    def __getitem__(self, name):
        if name not in self._arguments:
            self._arguments[name] = maker_of(self.function, self.parameters[name])(self, name)
        return self._arguments[name]

    def __str__(self):
        return f"{self.function.name}({self._arguments}) on {self._arrays}"

    def is_of(self, patterns):
        return any(fnmatchcase(self.function.name, pattern) for pattern in patterns.split())

    def array(self, role):
        """The operand with this name. Sometimes it is x once more, in the same memory."""
        if role not in self._arrays:
            is_x = role in ("y", "z") and self.dice.faulty()
            self._arrays[role] = self.array("x") if is_x else array_like(self.dice, *self._fitting(role))
        return self._arrays[role]

    def data(self, role):
        array = self.array(role)
        if array not in self._data:
            values = self.dice.integers(self.axes, 32) if role == "axes" and array.dtype == INT32 else None
            self._data[array] = array.data(self.memory, values or array.values(self.dice))
        return self._data[array]

    def shape_info(self, role):
        return self.array(role).shape_info(self.dice, self.memory)

    def _fitting(self, role):
        """The dtype and dimensions that the function expects of an operand."""
        match role:
            case "axes":
                return INT32, [len(self.axes)]
            case "indices":
                return INT32, [3]
            case "scalar":
                return self.dtype, []
            case "scalars":
                return self.dtype, self.other_dims
            case "y" if self.is_of("execBroadcast*"):
                return self.dtype, self.tad_dims
            case "z":
                dtype = (
                    BOOL if self.is_of("*Bool*") else INT64 if self.is_of("*ReduceLong* *IndexReduce*") else self.dtype
                )
                return dtype, self._result_dims()
        return self.dtype, self.dims

    def _result_dims(self):
        if self.is_of("execReduce3All"):
            return [math.prod(self.other_dims)] * 2
        if self.is_of("exec*Reduce* execSummaryStats*"):
            return self.other_dims if "axes" in self.parameters else []
        return self.tad_dims if self.is_of("tear") else self.dims
