"""What is timed: one entry a row, in groups that each have a target."""

from dataclasses import dataclass, replace
from typing import Literal

Shape = tuple[int, ...]
Order = Literal["C", "F"]

K = 1 << 10
M = 1 << 20

REDUCTIONS = frozenset({"sum", "max", "argmax", "var", "norm2"})
DRAWS = frozenset({"uniform", "normal"})
GENERATOR_STATE = (119, 5)
WINDOWS = frozenset({"conv", "depthwise", "maxpool"})
WINDOW_SIZE = 3
WINDOW_PADDING = 1


@dataclass(frozen=True)
class Group:
    name: str
    target: float
    core: bool = True
    """The core groups' rows have a mean of their own."""
    floor: float | None = None
    """The least for any row. With one, as in a core group, the target is for the mean and not for each row."""
    suite: str | None = None
    """The module that has its rows and their answers. `peers/<suite>_<library>.py` has a library's ways to do them."""


ARITHMETIC = Group("Arithmetic and transposes", 1.3)
TRANSCENDENTALS = Group("Transcendentals", 1.1)
REDUCING = Group("Reductions and softmax", 2.0)
GEMM = Group("GEMM", 1.0)
SORTING = Group("Sorting", 1.3, core=False)
CONVOLUTION = Group("Dense convolution", 0.95, core=False)
CHANNELWISE = Group("Depthwise convolution and pooling", 1.2, core=False)
RANDOM = Group("Random draws", 3.0, core=False)
CATALOGUE = Group("Array catalogue", 1.3, core=False, floor=0.8, suite="catalogue")
SEQUENCES = Group("Neural networks", 1.3, core=False, floor=0.85, suite="sequences")
LAYERS = replace(SEQUENCES, suite="layers")
VISION = replace(SEQUENCES, suite="vision")
INTEGER_PRODUCTS = Group("Products in int8", 0.95, core=False, suite="quantised")
BAGS = Group("Embedding bags", 1.3, core=False, suite="quantised")
CODING = Group("Quantising", 1.2, core=False, suite="quantised")
GROUPS = (
    *(ARITHMETIC, TRANSCENDENTALS, REDUCING, GEMM, SORTING, CONVOLUTION, CHANNELWISE, RANDOM, CATALOGUE),
    *(INTEGER_PRODUCTS, BAGS, CODING, LAYERS, VISION, SEQUENCES),
)

CORE_TARGET = 2.0
CORE_AVX2_TARGET = 1.5
OVERALL_TARGET = 1.7
WORST_ROW_TARGET = 0.9
ODD_ROW_TARGET = 0.5
TWIN_TARGET = 2.5


@dataclass(frozen=True)
class Operand:
    shape: Shape
    dtype: str = "float32"
    order: Order = "C"
    """In "F" order, the operand is the transposed view of a contiguous array."""
    span: tuple[float, float] | None = (-1, 1)
    """The range of its uniform values, or None for normal ones, whose largest values do not tie."""
    structure: Literal["sorted", "positive definite", "8-bit rows", "4-bit rows"] | None = None


@dataclass(frozen=True)
class Row:
    name: str
    group: Group
    op: str
    operands: tuple[Operand, ...]
    axes: tuple[int, ...] | None = None
    """The axes of a reduction or a softmax; None reduces the whole array."""
    in_place: bool = False
    cast_to: str | None = None
    output_order: Order = "C"
    stride: int = 1
    channels_last: bool = False
    """Of a window op's images. Its weights are [height, width, in, out]."""
    given_shape: Shape | None = None
    """The output's, where it does not follow from the op."""
    one_thread: bool = False
    scored: bool = True
    """Only scored rows enter the means. Give new rows False, so that easy rows cannot lift a mean."""
    twin: str | None = None
    """For a row in int8, the name of the same in float32, which it is also compared with."""

    @property
    def output_dtype(self) -> str:
        return "int64" if self.op in ("argmax", "argsort") else self.cast_to or self.operands[0].dtype

    @property
    def output_shape(self) -> Shape:
        shape = self.operands[0].shape
        if self.given_shape:
            return self.given_shape
        if self.op == "matmul":
            return (*shape[:-1], self.operands[1].shape[-1])
        if self.op in WINDOWS:
            batch, *rest = shape
            channels = rest.pop(-1 if self.channels_last else 0)
            channels = self.operands[1].shape[-1] if self.op == "conv" else channels
            plane = [(length + 2 * WINDOW_PADDING - WINDOW_SIZE) // self.stride + 1 for length in rest]
            return (batch, *plane, channels) if self.channels_last else (batch, channels, *plane)
        if self.op in REDUCTIONS or self.op == "dot":
            return tuple(size for axis, size in enumerate(shape) if self.axes is not None and axis not in self.axes)
        return shape


def add(name: str, x: Operand, y: Operand | None = None, *, in_place: bool = False, output_order: Order = "C") -> Row:
    return Row(name, ARITHMETIC, "add", (x, y or x), in_place=in_place, output_order=output_order)


def copy(name: str, x: Operand, cast_to: str | None = None) -> Row:
    return Row(name, ARITHMETIC, "copy", (x,), cast_to=cast_to)


def unary(name: str, op: str, dtype: str = "float32", span: tuple[float, float] = (-5, 5)) -> Row:
    return Row(name, TRANSCENDENTALS, op, (Operand((M,), dtype, span=span),))


def reduce(
    name: str, op: str, shape: Shape, axes: tuple[int, ...] | None = None, dtype: str = "float32", order: Order = "C"
) -> Row:
    # Positive terms cannot cancel, so a sum's relative error means something. Small ones keep a float16 sum finite.
    span = (0, 100) if dtype == "int32" else (0.01, 0.03)
    return Row(
        name, REDUCING, op, (Operand(shape, dtype, order, span if op == "sum" or dtype == "int32" else None),), axes
    )


def softmax(name: str, shape: Shape, axis: int) -> Row:
    return Row(name, REDUCING, "softmax", (Operand(shape, span=None),), (axis,))


def matmul(name: str, a: Shape, b: Shape, dtype: str = "float32", orders: tuple[Order, Order] = ("C", "C")) -> Row:
    return Row(name, GEMM, "matmul", (Operand(a, dtype, orders[0]), Operand(b, dtype, orders[1])))


def ordering(name: str, op: str, shape: Shape = (M,), dtype: str = "float32") -> Row:
    return Row(name, SORTING, op, (Operand(shape, dtype, span=(-1e9, 1e9) if dtype == "int32" else None),))


def in_both_layouts(op: str, batch: int, channels: int, side: int, outputs: int = 1, stride: int = 1) -> list[Row]:
    name = f"{op} 3x3{f'/{stride}' * (stride > 1)} ({batch},{channels},{side},{side}){f'→{outputs}' * (op == 'conv')}"
    group = CONVOLUTION if op == "conv" else CHANNELWISE
    weights = () if op == "maxpool" else (Operand((WINDOW_SIZE, WINDOW_SIZE, channels, outputs)),)
    layouts = {"NCHW": (batch, channels, side, side), "NHWC": (batch, side, side, channels)}
    return [
        Row(f"{name}, {layout}", group, op, (Operand(shape), *weights), stride=stride, channels_last=layout == "NHWC")
        for layout, shape in layouts.items()
    ]


def unscored(*rows: Row) -> tuple[Row, ...]:
    return tuple(replace(row, scored=False) for row in rows)


SQUARE = (2048, 2048)

ROWS = (
    add("add 64K", Operand((64 * K,))),
    add("add 16M", Operand((16 * M,))),
    add("in-place add 1M", Operand((M,)), in_place=True),
    add("row-broadcast add 2048²", Operand(SQUARE), Operand((2048,))),
    add("add 2048², one operand transposed", Operand(SQUARE), Operand(SQUARE, order="F")),
    copy("transpose 2048²", Operand(SQUARE, order="F")),
    add("f16 add 1M", Operand((M,), "float16")),
    add("bf16 add 1M", Operand((M,), "bfloat16")),
    unary("exp 1M", "exp"),
    unary("tanh 1M", "tanh"),
    unary("sigmoid 1M", "sigmoid"),
    unary("erf 1M", "erf"),
    unary("exp 1M f64", "exp", "float64"),
    reduce("f16 sum 1M", "sum", (M,), dtype="float16"),
    reduce("bf16 sum 1M", "sum", (M,), dtype="bfloat16"),
    *(
        reduce(f"{op} 2048², {label}", op, SQUARE, axes)
        for op in ("sum", "max", "argmax", "var")
        for label, axes in (("all", None), ("axis 0", (0,)), ("axis 1", (1,)))
    ),
    reduce("sum (1M,3), axis 1", "sum", (M, 3), (1,)),
    reduce("sum (32,64,56,56) over (0,2,3)", "sum", (32, 64, 56, 56), (0, 2, 3)),
    softmax("softmax (4096,1024)", (4096, 1024), 1),
    *(matmul(f"matmul {size}", (size, size), (size, size)) for size in (64, 256, 1024, 2048)),
    matmul("matmul 1024 f64", (1024, 1024), (1024, 1024), "float64"),
    matmul("matmul (1,4096)x(4096,4096)", (1, 4096), (4096, 4096)),
    matmul("matmul 96x(128x64x128)", (96, 128, 64), (96, 64, 128)),
    ordering("sort 1M", "sort"),
    ordering("argsort 1M", "argsort"),
    *in_both_layouts("conv", 8, 64, 56, outputs=64),
    *in_both_layouts("depthwise", 8, 64, 56),
    *in_both_layouts("maxpool", 8, 64, 56, stride=2),
    *(Row(f"{op} draws 16M", RANDOM, op, (Operand((16 * M,)),)) for op in ("uniform", "normal")),
)

# Shapes that nobody tuned for: they show whether the kernels are fast, or only the rows above.
ODD_ROWS = unscored(
    add("add 1000003", Operand((1_000_003,))),
    add("add (1009,1013), f-order", Operand((1009, 1013), order="F"), output_order="F"),
    add("add 1M f64", Operand((M,), "float64")),
    add("add 1M int32", Operand((M,), "int32", span=(-1000, 1000))),
    add("column-broadcast add (1009,1013)", Operand((1009, 1013)), Operand((1009, 1))),
    add("row-broadcast add (300007,5)", Operand((300_007, 5)), Operand((5,))),
    add("broadcast add, rank 6", Operand((7, 11, 5, 13, 17, 9)), Operand((7, 1, 5, 1, 17, 1))),
    copy("transpose (1009,1013)", Operand((1009, 1013), order="F")),
    copy("transpose (3,300007)", Operand((300_007, 3), order="F")),
    copy("cast 1M f32 to f16", Operand((M,)), "float16"),
    copy("cast 1M f64 to f32", Operand((M,), "float64"), "float32"),
    copy("cast 1M int32 to f32", Operand((M,), "int32", span=(-1000, 1000)), "float32"),
    add("column-broadcast add (300007,3)", Operand((300_007, 3)), Operand((300_007, 1))),
    add("broadcast add, rank 6, short", Operand((4099, 3, 3, 3, 3, 3)), Operand((4099, 1, 3, 1, 3, 1))),
    add("add 1M int8", Operand((M,), "int8", span=(-50, 50))),
    copy("transpose, rank 6", Operand((7, 11, 5, 13, 17, 9), order="F")),
    copy("transpose (300007,7)", Operand((300_007, 7), order="F")),
    copy("transpose (7,300007) f64", Operand((7, 300_007), "float64", "F")),
    copy("transpose (2003,2011) int8", Operand((2003, 2011), "int8", "F", (-50, 50))),
    unary("erf 1M f64", "erf", "float64"),
    unary("log 1M f64", "log", "float64", (0.001, 100)),
    unary("log 1M", "log", span=(0.001, 100)),
    unary("sin 1M", "sin"),
    unary("tanh 1M f64", "tanh", "float64"),
    reduce("sum (1009,1013), axis 0", "sum", (1009, 1013), (0,)),
    reduce("sum (1009,1013), f-order, axis 1", "sum", (1009, 1013), (1,), order="F"),
    reduce("sum (300007,5), axis 0", "sum", (300_007, 5), (0,)),
    reduce("sum (5,300007), axis 0", "sum", (5, 300_007), (0,)),
    reduce("sum, rank 6, over (1,3,5)", "sum", (7, 11, 5, 13, 17, 9), (1, 3, 5)),
    reduce("sum 1M f64", "sum", (M,), dtype="float64"),
    reduce("sum 1M int32", "sum", (M,), dtype="int32"),
    reduce("max 1M int32", "max", (M,), dtype="int32"),
    reduce("argmax (100003,10), axis 1", "argmax", (100_003, 10), (1,)),
    reduce("var (1009,1013) f64, axis 0", "var", (1009, 1013), (0,), "float64"),
    reduce("max (300007,5), axis 1", "max", (300_007, 5), (1,)),
    reduce("max (300007,5), axis 0", "max", (300_007, 5), (0,)),
    reduce("max (50021,19) f64, axis 1", "max", (50_021, 19), (1,), "float64"),
    reduce("argmax (300007,5), axis 0", "argmax", (300_007, 5), (0,)),
    reduce("argmax (5,300007), axis 0", "argmax", (5, 300_007), (0,)),
    reduce("argmax (1009,1013), f-order", "argmax", (1009, 1013), order="F"),
    reduce("var (300007,5), axis 1", "var", (300_007, 5), (1,)),
    reduce("sum (300007,2) f64, axis 0", "sum", (300_007, 2), (0,), "float64"),
    reduce("sum (101,3307,3) over 1", "sum", (101, 3307, 3), (1,)),
    reduce("sum (100003,3,3) over 1", "sum", (100_003, 3, 3), (1,)),
    reduce("sum, rank 6, over (0,2,4)", "sum", (7, 11, 5, 13, 17, 9), (0, 2, 4)),
    reduce("sum, rank 6, short, over (1,3,5)", "sum", (4099, 3, 3, 3, 3, 3), (1, 3, 5)),
    softmax("softmax (500009,2)", (500_009, 2), 1),
    softmax("softmax (1,1000003)", (1, 1_000_003), 1),
    softmax("softmax (300007,3), axis 0", (300_007, 3), 0),
    reduce("norm2 1M", "norm2", (M,)),
    Row("dot 1M", REDUCING, "dot", (Operand((M,), span=(0, 1)),) * 2),
    softmax("softmax (100003,10)", (100_003, 10), 1),
    softmax("softmax (1009,1013), axis 0", (1009, 1013), 0),
    matmul("matmul (509,521)x(521,523)", (509, 521), (521, 523)),
    matmul("matmul 512, A transposed", (512, 512), (512, 512), orders=("F", "C")),
    matmul("matmul 512, B transposed", (512, 512), (512, 512), orders=("C", "F")),
    matmul("matmul (8,1024)x(1024,1024)", (8, 1024), (1024, 1024)),
    matmul("matmul (20011,64)x(64,10)", (20_011, 64), (64, 10)),
    matmul("matmul (32,20011)x(20011,32)", (32, 20_011), (20_011, 32)),
    matmul("matmul (2048,2048)x(2048,1)", (2048, 2048), (2048, 1)),
    matmul("matmul 4099x(3x3x3)", (4099, 3, 3), (4099, 3, 3)),
    matmul("matmul 4099x(7x7x1)", (4099, 7, 7), (4099, 7, 1)),
    matmul("matmul (4,300007)x(300007,4)", (4, 300_007), (300_007, 4)),
    matmul("matmul (1009,1)x(1,1013)", (1009, 1), (1, 1013)),
    matmul("matmul (300007,3)x(3,3) f64", (300_007, 3), (3, 3), "float64"),
    ordering("sort (300007,3), axis 1", "sort", (300_007, 3)),
    ordering("argsort (10007,101), axis 1", "argsort", (10_007, 101)),
    ordering("sort 1M f64", "sort", dtype="float64"),
    ordering("sort 1M int32", "sort", dtype="int32"),
    ordering("sort (10007,101), axis 1", "sort", (10_007, 101)),
    ordering("argsort 1M f64", "argsort", dtype="float64"),
    *in_both_layouts("conv", 4, 3, 224, outputs=32, stride=2),
    *in_both_layouts("conv", 8, 256, 14, outputs=256),
    *in_both_layouts("conv", 1, 512, 7, outputs=512),
    *in_both_layouts("depthwise", 4, 144, 57, stride=2),
    *in_both_layouts("depthwise", 8, 576, 14),
    *in_both_layouts("maxpool", 2, 3, 511, stride=2),
)
