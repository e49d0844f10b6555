//! Operators on integer codes.

use super::layers::product;
use super::window::{CONVOLUTION, convolve};
use super::{Operator, many, one};
use crate::array::DType;
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::Node;

pub const OPERATORS: &[Operator] = &[
    one("QuantizeLinear", "axis saturate", quantise),
    one("DequantizeLinear", "axis", dequantise),
    many("DynamicQuantizeLinear", "", quantise_to_range),
    one("MatMulInteger", "", multiply_codes),
    one("ConvInteger", CONVOLUTION, convolve_codes),
];

/// A scale or a zero point, which may have an entry for each position along an axis of `x`.
fn coding(n: &Node, index: usize, dtype: DType, x: &Value, axis: impl FnOnce() -> Result<usize>) -> Result<Value> {
    let Some(given) = n.optional(index) else { return n.number(0.0, dtype) };
    ensure!(given.rank() < 2, "input {index} has shape {:?}; only a scalar or a vector is supported", given.dims());
    let shaped = if given.len() == 1 { n.reshape(given, &[]) } else { n.along(given, axis()?, x.rank()) };
    n.cast(&shaped?, dtype)
}

/// ONNX rounds before it adds the zero point, which `quantize` does after. The last cast saturates.
fn encode(n: &Node, x: &Value, scale: &Value, zero: &Value, dtype: DType) -> Result<Value> {
    let steps = call!(n, "rint", [call!(n, "divide", [n.cast(x, scale.dtype)?, scale])?])?;
    n.cast(&call!(n, "add", [n.cast(&steps, DType::F32)?, zero])?, dtype)
}

fn quantise(n: &Node) -> Result<Value> {
    let (x, dtype) = (n.input(0)?, n.optional(2).map_or(DType::U8, |zero| zero.dtype));
    let scale = coding(n, 1, n.input(1)?.dtype, x, || n.axis(1))?;
    encode(n, x, &scale, &coding(n, 2, DType::F32, x, || n.axis(1))?, dtype)
}

fn dequantise(n: &Node) -> Result<Value> {
    let (x, dtype) = (n.input(0)?, n.input(1)?.dtype);
    let [scale, zero] = [1, 2].map(|index| coding(n, index, DType::F32, x, || n.axis(1)));
    let steps = call!(n, "subtract", [n.cast(x, DType::F32)?, zero?])?;
    n.cast(&call!(n, "multiply", [steps, scale?])?, dtype)
}

/// Codes that span the elements and zero, with their scale and zero point.
fn quantise_to_range(n: &Node) -> Result<Vec<Value>> {
    let x = n.input(0)?;
    let lowest = n.with_number("minimum", &call!(n, "reduce_min", [x])?, 0.0)?;
    let highest = n.with_number("maximum", &call!(n, "reduce_max", [x])?, 0.0)?;
    let step = n.with_number("divide", &call!(n, "subtract", [highest, lowest])?, 255.0)?;
    let scale = n.select(&n.with_number("equals", &step, 0.0)?, &n.number(1.0, x.dtype)?, &step)?;
    let zero = encode(n, &call!(n, "negative", [lowest])?, &scale, &n.number(0.0, x.dtype)?, DType::U8)?;
    Ok(vec![encode(n, x, &scale, &zero, DType::U8)?, scale, zero])
}

/// An input less its zero point, which is two inputs later.
fn centred(n: &Node, index: usize, dtype: DType, axis: usize) -> Result<Value> {
    let codes = n.input(index)?;
    call!(n, "subtract", [n.cast(codes, dtype)?, coding(n, index + 2, dtype, codes, || Ok(axis))?])
}

fn multiply_codes(n: &Node) -> Result<Value> {
    let (rows, cols) = (n.input(0)?.rank().saturating_sub(2), n.input(1)?.rank().saturating_sub(1));
    product(n, &centred(n, 0, DType::I32, rows)?, &centred(n, 1, DType::I32, cols)?)
}

/// float64 holds the sums exactly.
fn convolve_codes(n: &Node) -> Result<Value> {
    let sums = convolve(n, &centred(n, 0, DType::F64, 1)?, &centred(n, 1, DType::F64, 0)?, None, false)?;
    n.cast(&sums, DType::I32)
}
