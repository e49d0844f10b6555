//! Operators that work along axes.

use super::{Operator, one};
use crate::array::{DType, resolve_axis};
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::Node;

const REDUCING: &str = "axes keepdims noop_with_empty_axes";
const SEEKING: &str = "axis keepdims select_last_index";

pub const OPERATORS: &[Operator] = &[
    one("ReduceSum", REDUCING, |n| reduce(n, "reduce_sum", n.input(0)?)),
    one("ReduceProd", REDUCING, |n| reduce(n, "reduce_prod", n.input(0)?)),
    one("ReduceMean", REDUCING, |n| reduce_as_floats(n, "reduce_mean")),
    one("ReduceMax", REDUCING, |n| extreme(n, "reduce_max", f64::NEG_INFINITY)),
    one("ReduceMin", REDUCING, |n| extreme(n, "reduce_min", f64::INFINITY)),
    one("ReduceL1", REDUCING, |n| sum_of(n, "abs", "reduce_norm1")),
    one("ReduceL2", REDUCING, |n| reduce_as_floats(n, "reduce_norm2")),
    one("ReduceSumSquare", REDUCING, |n| sum_of(n, "square", "reduce_sqnorm")),
    one("ReduceLogSum", REDUCING, log_sum),
    one("ReduceLogSumExp", REDUCING, |n| extreme(n, "reduce_logsumexp", f64::NEG_INFINITY)),
    one("ArgMax", SEEKING, |n| seek(n, "argmax")),
    one("ArgMin", SEEKING, |n| seek(n, "argmin")),
    one("CumSum", "exclusive reverse", |n| scan(n, "cumsum")),
    one("CumProd", "exclusive reverse", |n| scan(n, "cumprod")),
    one("Softmax", "axis", |n| along_lines(n, |x, axis| softmax(n, x, axis))),
    one("LogSoftmax", "axis", |n| along_lines(n, |x, axis| call!(n, "log_softmax", [x], axis = axis))),
    one("Hardmax", "axis", |n| along_lines(n, |x, axis| call!(n, "ismax", [x], axes = axis))),
];

fn reduce(n: &Node, op: &str, x: &Value) -> Result<Value> {
    let axes = n.list(1, "axes")?.unwrap_or_default();
    let reduced = if axes.is_empty() && n.flag("noop_with_empty_axes") {
        call!(n, op, [call!(n, "expand_dims", [x], axis = 0)?], axes = 0)
    } else {
        call!(n, op, [x], axes = axes, keep_dims = n.int("keepdims", 1) != 0)
    };
    n.cast(&reduced?, x.dtype)
}

/// The ops would take integers through float32.
fn reduce_as_floats(n: &Node, op: &str) -> Result<Value> {
    let x = n.input(0)?;
    let floats = if x.dtype.is_float() { x.clone() } else { n.cast(x, DType::F64)? };
    n.cast(&reduce(n, op, &floats)?, x.dtype)
}

/// Floats have an op that does both steps.
fn sum_of(n: &Node, term: &str, both: &str) -> Result<Value> {
    let x = n.input(0)?;
    if x.dtype.is_float() { reduce(n, both, x) } else { reduce(n, "reduce_sum", &call!(n, term, [x])?) }
}

fn log_sum(n: &Node) -> Result<Value> {
    let x = n.input(0)?;
    n.cast(&call!(n, "log", [reduce(n, "reduce_sum", x)?])?, x.dtype)
}

/// With no elements, ONNX gives an end of the dtype's range.
fn extreme(n: &Node, op: &str, of_nothing: f64) -> Result<Value> {
    let x = n.input(0)?;
    if !x.is_empty() {
        return reduce(n, op, x);
    }
    let of_nothing = if x.dtype == DType::Bool { of_nothing.max(0.0) } else { of_nothing };
    n.broadcast(&n.number(of_nothing, x.dtype)?, reduce(n, "reduce_sum", x)?.dims())
}

fn seek(n: &Node, op: &str) -> Result<Value> {
    let (x, axis, keeps) = (n.input(0)?, n.axis(0)?, n.int("keepdims", 1) != 0);
    if !n.flag("select_last_index") {
        return call!(n, op, [x], axes = axis, keep_dims = keeps);
    }
    let from_end = call!(n, op, [call!(n, "reverse", [x], axes = axis)?], axes = axis, keep_dims = keeps)?;
    n.with_number("reversesubtract", &from_end, x.dims()[axis] as f64 - 1.0)
}

fn scan(n: &Node, op: &str) -> Result<Value> {
    let (x, [exclusive, reverse]) = (n.input(0)?, ["exclusive", "reverse"].map(|name| n.flag(name)));
    call!(n, op, [x], exclusive = exclusive, reverse = reverse, axes = resolve_axis(n.element(1)?, x.rank())?)
}

/// Before opset 13, a line takes in all the axes from the given one on.
fn along_lines(n: &Node, apply: impl Fn(&Value, usize) -> Result<Value>) -> Result<Value> {
    let x = n.input(0)?;
    let axis = n.axis(if n.stored.opset >= 13 { -1 } else { 1 })?;
    if n.stored.opset >= 13 || axis == x.rank() - 1 {
        return apply(x, axis);
    }
    n.reshape(&apply(&call!(n, "flatten_2d", [x], axis = axis)?, 1)?, x.dims())
}

/// ONNX defines it by five steps. Each rounds to the dtype, which in float16 shows in the result.
fn softmax(n: &Node, x: &Value, axis: usize) -> Result<Value> {
    if x.dtype != DType::F16 || x.is_empty() || n.has_hint("softmax") {
        return call!(n, "softmax", [x], axis = axis);
    }
    let largest = call!(n, "reduce_max", [x], axes = axis, keep_dims = true)?;
    let powers = call!(n, "exp", [call!(n, "subtract", [x, largest])?])?;
    call!(n, "divide", [powers, call!(n, "reduce_sum", [powers], axes = axis, keep_dims = true)?])
}
