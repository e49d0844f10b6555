//! Activations, and dropout outside training.

use super::{Operator, many, one, same};
use crate::array::DType;
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::Node;

pub const OPERATORS: &[Operator] = &[
    same("Relu", "relu"),
    same("Sigmoid", "sigmoid"),
    same("Softplus", "softplus"),
    same("Softsign", "softsign"),
    one("LeakyRelu", "alpha", |n| call!(n, "lrelu", [n.input(0)?], slope = n.float("alpha", 0.01))),
    one("Elu", "alpha", |n| call!(n, "elu", [n.input(0)?], alpha = n.float("alpha", 1.0))),
    one("Gelu", "approximate", gelu),
    one("GeGLU", "approximate", |n| call!(n, "multiply", [gelu(n)?, n.input(1)?])),
    one("Swish", "alpha", swish),
    one("SwiGLU", "alpha", |n| call!(n, "multiply", [swish(n)?, n.input(1)?])),
    one("Mish", "", |n| gated(n, &call!(n, "tanh", [call!(n, "softplus", [n.input(0)?])?])?)),
    one("HardSwish", "", |n| gated(n, &ramp(n, 1.0 / 6.0, 0.5)?)),
    one("HardSigmoid", "alpha beta", hard_sigmoid),
    one("ThresholdedRelu", "alpha", thresholded),
    one("Selu", "alpha gamma", selu),
    one("Celu", "alpha", celu),
    one("PRelu", "", prelu),
    one("Shrink", "bias lambd", shrink),
    many("Dropout", "seed ratio", dropout),
];

fn gated(n: &Node, gate: &Value) -> Result<Value> {
    call!(n, "multiply", [n.input(0)?, gate])
}

/// Whether the node was written for this op, which is the operator with its default attributes.
fn stands_for(n: &Node, op: &str) -> bool {
    n.has_hint(op) && n.stored.attributes.is_empty()
}

fn gelu(n: &Node) -> Result<Value> {
    call!(n, "gelu", [n.input(0)?], approximate = n.choice("approximate", &["none", "tanh"])?)
}

fn swish(n: &Node) -> Result<Value> {
    gated(n, &call!(n, "sigmoid", [n.with_number("multiply", n.input(0)?, n.float("alpha", 1.0))?])?)
}

/// A line, held between 0 and 1.
fn ramp(n: &Node, slope: f64, intercept: f64) -> Result<Value> {
    let line = n.with_number("add", &n.with_number("multiply", n.input(0)?, slope)?, intercept)?;
    n.with_number("minimum", &call!(n, "relu", [line])?, 1.0)
}

fn hard_sigmoid(n: &Node) -> Result<Value> {
    if stands_for(n, "hardsigmoid") {
        return call!(n, "hardsigmoid", [n.input(0)?]);
    }
    ramp(n, n.float("alpha", 0.2), n.float("beta", 0.5))
}

/// NaN gives 0, where the op of this name keeps it.
fn thresholded(n: &Node) -> Result<Value> {
    let x = n.input(0)?;
    n.select(&n.with_number("greater", x, n.float("alpha", 1.0))?, x, &n.number(0.0, x.dtype)?)
}

fn selu(n: &Node) -> Result<Value> {
    if stands_for(n, "selu") {
        return call!(n, "selu", [n.input(0)?]);
    }
    let elu = call!(n, "elu", [n.input(0)?], alpha = n.float("alpha", 1.673_263_2))?;
    n.with_number("multiply", &elu, n.float("gamma", 1.050_701))
}

fn celu(n: &Node) -> Result<Value> {
    let (x, alpha) = (n.input(0)?, n.float("alpha", 1.0));
    let curve = n.with_number("multiply", &call!(n, "expm1", [n.with_number("divide", x, alpha)?])?, alpha)?;
    call!(n, "add", [call!(n, "relu", [x])?, n.with_number("minimum", &curve, 0.0)?])
}

fn prelu(n: &Node) -> Result<Value> {
    let x = n.input(0)?;
    n.select(&n.with_number("less", x, 0.0)?, &gated(n, n.input(1)?)?, x)
}

fn shrink(n: &Node) -> Result<Value> {
    let (given, bias, edge) = (n.input(0)?, n.float("bias", 0.0), n.float("lambd", 0.5));
    let x = &n.cast(given, if given.dtype.is_float() { given.dtype } else { DType::F64 })?;
    let (is_above, is_below) = (n.with_number("greater", x, edge)?, n.with_number("less", x, -edge)?);
    let upper = n.select(&is_above, &n.with_number("subtract", x, bias)?, &n.number(0.0, x.dtype)?)?;
    n.cast(&n.select(&is_below, &n.with_number("add", x, bias)?, &upper)?, given.dtype)
}

fn dropout(n: &Node) -> Result<Vec<Value>> {
    let (x, trains) = (n.input(0)?, n.optional(2).is_some() && n.element::<u8>(2)? != 0);
    ensure!(!trains || n.optional(1).is_some() && n.element::<f64>(1)? == 0.0, "dropping at random is not supported");
    let kept = n.number(1.0, if n.stored.opset < 10 { x.dtype } else { DType::Bool })?;
    Ok(vec![x.clone(), n.broadcast(&kept, x.dims())?])
}
