"""Each op's recorded calls as graphs of one node: they give the eager bits, before and after a trip through ONNX."""

import itertools
import json

import numpy as np
import onnx
import pytest

from driver import LibraryError, arrays
from driver.graph import Graph
from driver.shape_info import STRING
from records import RECORDS
from records.dtypes import BFLOAT16, FLOAT16, FLOAT32, FLOATS, INTEGERS
from records.model import Case, Custom, describe
from records.values import draw
from running import assert_none, digest
from test_named_calls import by_name, declarations

from .models import DOMAIN, is_standard, load, model, node, run_elsewhere

OLDER_OPSETS = (11, 13, 18)
UNREPEATABLE = """get_seed print_affinity print_variable random_bernoulli random_crop random_exponential random_gamma
random_multinomial random_normal random_poisson random_shuffle randomuniform set_seed""".split()

# Each has a standard form for some of its recorded calls.
STANDARD = """abs acos acosh add argmax argmin asin asinh atan atanh avgpool2d avgpool3dnew batchnorm biasadd
bitwise_and bitwise_not bitwise_or bitwise_xor boolean_and boolean_not boolean_or boolean_xor broadcast_to
cast ceil clipbyvalue concat conv1d conv2d conv3dnew cos cosh cube cumsum deconv2d deconv3d depth_to_space
depthwise_conv2d divide elu equals erf exp expand_dims fill fill_as flatten_2d Floor floormod fmod gather
gather_nd gelu greater greater_equal hardsigmoid hardtanh identity isinf isnan layer_norm less less_equal log
log_softmax logical_and logical_or logical_xor lrelu matmul matrix_determinant maximum maxpool2d maxpool3dnew
minimum mirror_pad multiply negative not_equals ones_as pad parallel_stack permute pointwise_conv2d Pow
realdiv reciprocal reduce_all reduce_any reduce_logsumexp reduce_max reduce_mean reduce_min reduce_norm1
reduce_norm2 reduce_prod reduce_sqnorm reduce_sum relu relu6 relu_layer reshape reshapeas reverse
reversedivide reversesubtract rint rsqrt select selu shape_of sigmoid sign sin sinh size slice softmax
softplus softsign space_to_depth split split_v sqrt square squaredsubtract squeeze stack stop_gradient
strided_slice subtract swish tan tanh tile to_double to_float16 to_float32 to_int32 to_int64 to_uint32
to_uint64 top_k transpose triu xw_plus_b zeros_as""".split()


def fingerprint(results):
    return [(each.dtype, each.shape) for each in results], digest(results)


def disagreement(ours, theirs):
    """Floats may differ by a rounding for each of a few hundred terms, in float32 at best."""
    if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
        return f"ONNX Runtime gives {theirs.dtype}{list(theirs.shape)}"
    if ours.dtype not in FLOATS:
        return None if np.array_equal(ours, theirs) else f"ONNX Runtime gives {theirs}, not {ours}"
    bound, ours, theirs = 4e-3 if ours.dtype == FLOAT16 else 2e-5, ours.astype(float), theirs.astype(float)
    scale = np.abs(ours[np.isfinite(ours)]).max(initial=0)
    is_near = np.isclose(theirs, ours, 0, bound * scale, equal_nan=True)
    return None if is_near.all() else f"ONNX Runtime gives {theirs[~is_near][:3]}, not {ours[~is_near][:3]}"


def is_comparable(case, results):
    """NumPy cannot pass bfloat16 to ONNX Runtime, and ONNX leaves a cast beyond an integer's range open."""
    if any(x.dtype == BFLOAT16 for x in (*case.inputs, *results)):
        return False
    is_cast = case.call.name == "cast" or case.call.name.startswith("to_")
    if is_cast and case.data[0].dtype in FLOATS and results[0].dtype in INTEGERS:
        return np.array_equal(np.trunc(case.data[0]), results[0])
    return True


class Trip:
    """Takes graphs through ONNX, and notes the ops that had standard forms."""

    def __init__(self, library, folder):
        self.library, self.folder, self.standard = library, folder, set()

    def arguments(self, case):
        return by_name(declarations(self.library)[case.call.name], case)

    def eager(self, case):
        return arrays.run(self.library, case.call.name, [x.copy() for x in case.inputs], self.arguments(case))

    def build(self, case, result_count, input_count, is_fixed=True, opset=None):
        """The first operands are inputs, and the rest constants. Given an opset, the graph starts as a model of it."""
        start = opset and model([node("Identity", "unit")], constants={"unit": 1.0}, opset=opset)
        graph = load(self.library, start, self.folder) if opset else Graph(self.library)
        values = [
            graph.input(f"x{k}", x.dtype, x.shape if is_fixed else None) if k < input_count else graph.constant(x)
            for k, x in enumerate(array.copy() for array in case.inputs)
        ]
        first = graph.node(case.call.name, values, self.arguments(case), result_count)
        for k in range(result_count):
            graph.output(f"y{k}", first + k)
        return graph

    def exported(self, graph, examples):
        path = self.folder / "exported.onnx"
        path.unlink(missing_ok=True)
        graph.save(path, examples)
        return onnx.load(path), Graph(self.library, path)

    def faults(self, case, input_count, *, compares=True, **options):
        expected, inputs = self.eager(case), [x.copy() for x in case.inputs[:input_count]]
        if not expected:
            return []
        label, found = f"{case} with {input_count} inputs, {options}", []
        try:
            graph = self.build(case, len(expected), input_count, **options)
            source, imported = self.exported(graph, inputs)
            compiled = graph.compile()
            # An op that wrote to a constant would spoil the second run.
            for name, each in (
                ("the graph", compiled),
                ("its second run", compiled),
                ("the import", imported.compile()),
            ):
                if fingerprint(each.run(inputs)[-len(expected) :]) != fingerprint(expected):
                    found.append(f"{name} differs from the eager call")
            if fingerprint(inputs) != fingerprint(case.inputs[:input_count]):
                found.append("an input was written")
            onnx.checker.check_model(source, full_check=True)
            if is_standard(source):
                self.standard.add(declarations(self.library)[case.call.name]["name"])
                if compares and is_comparable(case, expected):
                    found += filter(None, map(disagreement, expected, run_elsewhere(source, inputs)[-len(expected) :]))
        except Exception as error:
            found.append(repr(error))
        return [f"{label}: {fault}" for fault in found]


@pytest.fixture
def trip(library, tmp_path):
    return Trip(library, tmp_path)


def usable(cases):
    """Those that a call by name can make, on numbers."""
    chosen = (c for c in cases if isinstance(c.call, Custom) and isinstance(c.call.name, str) and c.inferred)
    return [c for c in chosen if c.initial is None and all(x.dtype != STRING for x in c.inputs)]


def spread(cases, count):
    return cases[:: max(len(cases) // count, 1)][:count]


def is_swept(record):
    return record.custom and set(record.dtypes) - {STRING} and not set(record.custom) & set(UNREPEATABLE)


@pytest.mark.parametrize("name", [name for name, record in RECORDS.items() if is_swept(record)])
def test_a_node_gives_the_eager_bits_through_onnx(trip, name, rng):
    record = RECORDS[name]
    dtypes = sorted(set(record.dtypes) - {STRING}, key=lambda dtype: (dtype != FLOAT32, dtype.name))
    cases, promised = usable(record.samples(rng, dtypes[0])), set(record.custom) & set(STANDARD)

    def calls():
        for case in cases if promised else spread(cases, 3):
            yield trip.faults(case, len(case.data))
        for case in spread(cases, 4 if promised else 1):
            yield trip.faults(case, 0)
            yield trip.faults(case, len(case.inputs), is_fixed=False)
        if not promised:
            return
        for case, opset in zip(spread(cases, 3) * 3, sorted(OLDER_OPSETS * 3), strict=False):
            yield trip.faults(case, len(case.data), opset=opset)
        for dtype, opset in zip(dtypes[1:], itertools.cycle(OLDER_OPSETS), strict=False):
            for case in spread(usable(record.samples(rng, dtype)), 1):
                yield trip.faults(case, 1)
                yield trip.faults(case, len(case.data), opset=opset)
        for case in spread(usable(record.mixed_cases(rng)), 4):
            yield trip.faults(case, len(case.data))
        # ONNX leaves most of these open.
        for case in spread(usable(record.edge_cases(rng, dtypes[0])), 3):
            yield trip.faults(case, len(case.data), compares=False)

    assert_none(calls())
    # An integer's divisor must be a constant without 0, which has a test of its own.
    assert trip.standard | {"floormod"} == promised | {"floormod"}


def test_no_form_depends_on_the_examples_lengths(trip, rng):
    def longer(x, first):
        """Lengths that are equal stay so."""
        return draw(rng, [n + (n in (*first.shape[:1], *first.shape[2:])) for n in x.shape], x.dtype)

    def faults(case):
        graph = trip.build(case, len(trip.eager(case)), len(case.data), is_fixed=False)
        original, imported = graph.compile(), trip.exported(graph, case.data)[1].compile()
        for count in {1, len(case.data)}:
            others = [*(longer(x, case.data[0]) for x in case.data[:count]), *case.data[count:]]
            try:
                expected = original.run(others)
            except LibraryError:
                continue
            is_same = fingerprint(imported.run(others)) == fingerprint(expected)
            yield [] if is_same else [f"{case}: differs for {describe(others)}"]

    records = [record for record in RECORDS.values() if set(record.custom) & set(STANDARD) and FLOAT32 in record.dtypes]
    cases = [case for record in records for case in spread(usable(record.samples(rng, FLOAT32)), 6) if case.data]
    assert_none(itertools.chain.from_iterable(map(faults, cases)))


@pytest.mark.parametrize("op", ["divide", "floormod"])
@pytest.mark.parametrize(("divisors", "has_form"), [([3, -4], True), ([3, 0], False), ([-1, 3], False)])
def test_an_integer_division_is_standard_only_where_it_is_defined(trip, op, divisors, has_form):
    case = Case(Custom(op), [np.int32([[7, 7], [-(2**31), -9]]), np.int32(divisors)], lambda *_: [])
    assert trip.faults(case, 2) == []
    assert not trip.standard
    assert trip.faults(case, 1) == []
    assert bool(trip.standard) == has_form


def test_just_the_ops_that_draw_or_print_are_unrepeatable(library):
    assert sorted(op["name"] for op in json.loads(library.c.ndops_schema()) if not op["repeatable"]) == UNREPEATABLE


@pytest.mark.parametrize("name", [name for name in UNREPEATABLE if name.startswith("random")])
def test_a_draw_is_neither_folded_nor_merged(trip, name, rng):
    record = next(record for record in RECORDS.values() if name in record.custom)
    case = next(c for c in usable(record.samples(rng, FLOAT32)) if c.call.name == name)
    graph = Graph(trip.library)
    constants = [graph.constant(x) for x in case.inputs]
    for output in "ab":
        graph.output(output, graph.node(name, constants, trip.arguments(case)))
    for each in (graph, trip.exported(graph, [])[1]):
        assert each.compile().describe()["plan"]["steps"] == [[name], [name]]


def test_a_network_is_standard_throughout(trip, rng):
    """Layouts carry from node to node here, and decide the order of the sums."""
    graph = Graph(trip.library)

    def weights(*shape):
        return graph.constant(rng.uniform(0.1, 0.5, shape).astype("f4"))

    window = {"stride_height": 2, "stride_width": 2, "padding_mode": 1, "channels_last": True}
    z = graph.node("conv2d", [graph.input("x", "f4", [None, None, None, 3]), weights(3, 3, 3, 8), weights(8)], window)
    z = graph.node("batchnorm", [z, weights(8), weights(8)], {"epsilon": 1e-3})
    z = graph.node("maxpool2d", [graph.node("relu", [z])], window | {"kernel_height": 2, "kernel_width": 2})
    z = graph.node("identity", [graph.node("permute", [z], {"order": [0, 3, 1, 2]})])
    z = graph.node("depthwise_conv2d", [z, weights(3, 3, 8, 2)], {"padding_mode": 1})
    z = graph.node("xw_plus_b", [graph.node("reduce_mean", [z], {"axes": [2, 3]}), weights(16, 5), weights(5)])
    z = graph.node("layer_norm", [z, weights(5), weights(5)], {"axes": [1], "epsilon": 1e-5})
    graph.output("y", graph.node("softmax", [z]))

    images = [draw(rng, shape, FLOAT32) for shape in ((1, 8, 8, 3), (3, 21, 34, 3))]
    source, imported = trip.exported(graph, images[:1])
    assert is_standard(source)
    onnx.checker.check_model(source, full_check=True)
    for x in images:
        results = graph.compile().run([x])
        assert fingerprint(imported.compile().run([x])) == fingerprint(results)
        assert disagreement(results[0], run_elsewhere(source, [x])[0]) is None


@pytest.mark.parametrize(
    ("opset", "ir_version", "domain"), [(7, 4, DOMAIN), (11, 6, DOMAIN), (20, 9, ""), (23, 11, "")]
)
def test_an_imported_graph_keeps_its_opset(trip, opset, ir_version, domain):
    graph = load(trip.library, model([node("Abs", "x")], {"x": [2]}, opset=opset), trip.folder)
    graph.output("z", graph.node("gelu", [1]))
    source, _ = trip.exported(graph, [])
    onnx.checker.check_model(source, full_check=True)
    assert (source.opset_import[0].version, source.ir_version) == (opset, ir_version)
    assert [each.domain for each in source.graph.node] == ["", domain]


def test_inputs_and_constants_may_be_outputs_under_any_names(trip):
    graph, x = Graph(trip.library), np.arange(3.0)
    given, constant = graph.input("_2", x.dtype, [3]), graph.constant(x + 1)
    total = graph.node("add", [graph.node("add", [given, constant]), given])
    for name, value in (("_2", given), ("copy", given), ("_1", constant), ("a", total), ("b", total)):
        graph.output(name, value)
    source, imported = trip.exported(graph, [])
    onnx.checker.check_model(source, full_check=True)
    for results in (imported.compile().run([x]), run_elsewhere(source, [x])):
        np.testing.assert_array_equal(results, [x, x, x + 1, 3 * x + 1, 3 * x + 1])
    graph.output("a", given)
    with pytest.raises(LibraryError, match='named "a"'):
        trip.exported(graph, [])


@pytest.mark.parametrize("hints", ["copy channels_last", "epsilon=0.5", "xw_plus_b square biasadd realdiv"])
def test_a_stale_hint_changes_no_meaning(trip, rng, hints):
    nodes = [node("BatchNormalization", "x k k k k", "a"), node("Mul", "a x", "b"), node("Add", "b x")]
    for each in nodes:
        each.doc_string = f"{DOMAIN} {hints}"
    x = draw(rng, (2, 3, 4, 5), FLOAT32)
    source = model(nodes, {"x": x}, {"k": np.float32([1, 2, 3])})
    (result,) = load(trip.library, source, trip.folder).compile().run([x])
    assert disagreement(result, run_elsewhere(source, [x])[0]) is None
