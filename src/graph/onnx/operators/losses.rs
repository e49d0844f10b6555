//! Losses of classifiers.

use super::indexing::element_tuples;
use super::{Operator, many, one};
use crate::array::DType;
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::Node;

pub const OPERATORS: &[Operator] = &[
    one("NegativeLogLikelihoodLoss", "ignore_index reduction", |n| surprise(n, n.input(0)?)),
    many("SoftmaxCrossEntropyLoss", "ignore_index reduction", |n| {
        let log_chances = call!(n, "log_softmax", [n.input(0)?], axis = 1)?;
        Ok(vec![surprise(n, &log_chances)?, log_chances])
    }),
];

/// Minus the weighted logarithm of each target's chance, reduced.
fn surprise(n: &Node, log_chances: &Value) -> Result<Value> {
    let (targets, dtype) = (n.cast(n.input(1)?, DType::I64)?, log_chances.dtype);
    let counts = match n.attribute("ignore_index") {
        Some(ignored) => call!(n, "not_equals", [targets, n.reshape(&n.vector(&[ignored.int()])?, &[])?])?,
        None => n.broadcast(&n.number(1.0, DType::Bool)?, targets.dims())?,
    };
    let or_zero = |x: &Value| n.select(&counts, x, &n.number(0.0, x.dtype)?);

    let classes = or_zero(&targets)?;
    let tuples = element_tuples(n, &call!(n, "expand_dims", [classes], axis = 1)?, 1)?;
    let picked = n.reshape(&call!(n, "gather_nd", [log_chances, tuples])?, targets.dims())?;
    let weights =
        n.optional(2).map_or_else(|| n.number(1.0, dtype), |weights| call!(n, "gather", [weights, classes]))?;
    let losses = or_zero(&call!(n, "multiply", [call!(n, "negative", [picked])?, weights])?)?;
    match n.choice("reduction", &["mean", "sum", "none"])? {
        0 => call!(n, "divide", [call!(n, "reduce_sum", [losses])?, call!(n, "reduce_sum", [or_zero(&weights)?])?]),
        1 => call!(n, "reduce_sum", [losses]),
        _ => Ok(losses),
    }
}
