//! Operators whose every result depends on one element of each input.

use super::{Operator, many, one, same};
use crate::array::DType;
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::Node;
use crate::graph::onnx::tensor::dtype_of;

#[rustfmt::skip]
pub const OPERATORS: &[Operator] = &[
    same("Abs", "abs"), same("Neg", "negative"), same("Sign", "sign"), same("Reciprocal", "reciprocal"),
    same("Ceil", "ceil"), same("Floor", "Floor"), same("Round", "rint"), same("Sqrt", "sqrt"), same("Erf", "erf"),
    same("Exp", "exp"), same("Expm1", "expm1"), same("Log", "log"), same("Log1p", "Log1p"), same("Pow", "Pow"),
    same("Sin", "sin"), same("Cos", "cos"), same("Tan", "tan"), same("Sinh", "sinh"), same("Cosh", "cosh"),
    same("Asin", "asin"), same("Acos", "acos"), same("Atan", "atan"), same("Tanh", "tanh"),
    same("Asinh", "asinh"), same("Acosh", "acosh"), same("Atanh", "atanh"),
    same("Add", "add"), same("Sub", "subtract"), same("Mul", "multiply"), same("Div", "divide"),
    same("Equal", "equals"), same("Less", "less"), same("LessOrEqual", "less_equal"), same("IsNaN", "isnan"),
    same("Greater", "greater"), same("GreaterOrEqual", "greater_equal"),
    same("Not", "boolean_not"), same("And", "logical_and"), same("Or", "logical_or"), same("Xor", "logical_xor"),
    same("BitwiseNot", "bitwise_not"), same("BitwiseAnd", "bitwise_and"), same("BitwiseOr", "bitwise_or"),
    same("BitwiseXor", "bitwise_xor"),
    same("Relu", "relu"), same("Sigmoid", "sigmoid"), same("Softplus", "softplus"), same("Softsign", "softsign"),

    one("Identity", "", |n| n.input(0).cloned()),
    // The two other attributes concern only float8.
    one("Cast", "to saturate round_mode", |n| n.cast(n.input(0)?, dtype_of(n.int("to", 0))?)),
    one("CastLike", "saturate round_mode", |n| n.cast(n.input(0)?, n.input(1)?.dtype)),
    one("Where", "", |n| n.select(n.input(0)?, n.input(1)?, n.input(2)?)),
    one("Max", "", |n| fold(n, "maximum")),
    one("Min", "", |n| fold(n, "minimum")),
    one("Sum", "", |n| fold(n, "add")),
    one("Mean", "", |n| n.with_number("divide", &fold(n, "add")?, n.all_inputs()?.len() as f64)),
    one("Mod", "fmod", |n| fold(n, if n.flag("fmod") { "fmod" } else { "floormod" })),
    one("BitShift", "direction", |n| fold(n, ["shift_bits", "rshift_bits"][n.choice("direction", &["LEFT", "RIGHT"])?])),
    one("IsInf", "detect_negative detect_positive", is_infinite),
    one("Clip", "", clip),

    one("LeakyRelu", "alpha", |n| call!(n, "lrelu", [n.input(0)?], slope = n.float("alpha", 0.01))),
    one("ThresholdedRelu", "alpha", |n| call!(n, "thresholdedrelu", [n.input(0)?], threshold = n.float("alpha", 1.0))),
    one("Elu", "alpha", |n| call!(n, "elu", [n.input(0)?], alpha = n.float("alpha", 1.0))),
    one("Gelu", "approximate", |n| call!(n, "gelu", [n.input(0)?], approximate = n.choice("approximate", &["none", "tanh"])?)),
    one("HardSigmoid", "alpha beta", |n| hard_sigmoid(n, n.float("alpha", 0.2), n.float("beta", 0.5))),
    one("HardSwish", "", |n| gated(n, hard_sigmoid(n, 1.0 / 6.0, 0.5)?)),
    one("Mish", "", |n| gated(n, call!(n, "tanh", [call!(n, "softplus", [n.input(0)?])?])?)),
    one("Swish", "alpha", |n| gated(n, call!(n, "sigmoid", [n.with_number("multiply", n.input(0)?, n.float("alpha", 1.0))?])?)),
    one("Selu", "alpha gamma", selu),
    one("Celu", "alpha", celu),
    one("PRelu", "", prelu),
    one("Shrink", "bias lambd", shrink),
    many("Dropout", "seed ratio", dropout),

    one("QuantizeLinear", "axis saturate", quantise),
    one("DequantizeLinear", "axis", dequantise),
];

fn fold(n: &Node, op: &str) -> Result<Value> {
    let inputs = n.all_inputs()?;
    inputs[1..].iter().try_fold(inputs[0].clone(), |so_far, next| call!(n, op, [so_far, next]))
}

fn is_infinite(n: &Node) -> Result<Value> {
    let x = n.input(0)?;
    match ["detect_negative", "detect_positive"].map(|name| n.int(name, 1) != 0) {
        [true, true] => call!(n, "isinf", [x]),
        [true, false] => n.with_number("equals", x, f64::NEG_INFINITY),
        [false, true] => n.with_number("equals", x, f64::INFINITY),
        [false, false] => n.broadcast(&n.number(0.0, DType::Bool)?, x.dims()),
    }
}

fn clip(n: &Node) -> Result<Value> {
    let mut bounds = [(1, "maximum"), (2, "minimum")].into_iter().filter_map(|(at, op)| Some((n.optional(at)?, op)));
    bounds.try_fold(n.input(0)?.clone(), |x, (bound, op)| call!(n, op, [x, bound]))
}

fn gated(n: &Node, gate: Value) -> Result<Value> {
    call!(n, "multiply", [n.input(0)?, gate])
}

fn hard_sigmoid(n: &Node, slope: f64, intercept: f64) -> Result<Value> {
    let line = n.with_number("add", &n.with_number("multiply", n.input(0)?, slope)?, intercept)?;
    n.with_number("minimum", &call!(n, "relu", [line])?, 1.0)
}

fn selu(n: &Node) -> Result<Value> {
    let elu = call!(n, "elu", [n.input(0)?], alpha = n.float("alpha", 1.673_263_2))?;
    n.with_number("multiply", &elu, n.float("gamma", 1.050_701))
}

fn celu(n: &Node) -> Result<Value> {
    let alpha = n.float("alpha", 1.0);
    n.with_number("multiply", &call!(n, "elu", [n.with_number("divide", n.input(0)?, alpha)?])?, alpha)
}

fn prelu(n: &Node) -> Result<Value> {
    let x = n.input(0)?;
    n.select(&n.with_number("less", x, 0.0)?, &gated(n, n.input(1)?.clone())?, x)
}

fn shrink(n: &Node) -> Result<Value> {
    let (x, bias, edge) = (n.input(0)?, n.float("bias", 0.0), n.float("lambd", 0.5));
    let upper =
        n.select(&n.with_number("greater", x, edge)?, &n.with_number("subtract", x, bias)?, &n.number(0.0, x.dtype)?)?;
    n.select(&n.with_number("less", x, -edge)?, &n.with_number("add", x, bias)?, &upper)
}

fn dropout(n: &Node) -> Result<Vec<Value>> {
    let (x, trains) = (n.input(0)?, n.optional(2).is_some() && n.element::<u8>(2)? != 0);
    ensure!(!trains || n.optional(1).is_some() && n.element::<f64>(1)? == 0.0, "dropping at random is not supported");
    Ok(vec![x.clone(), n.broadcast(&n.number(1.0, DType::Bool)?, x.dims())?])
}

/// A scale or a zero point, which may have an entry for each position along the axis.
fn coding(n: &Node, index: usize, dtype: DType) -> Result<Value> {
    let Some(given) = n.optional(index) else { return n.number(0.0, dtype) };
    ensure!(given.rank() < 2, "input {index} has shape {:?}; scales for blocks are not supported", given.dims());
    let shaped = if given.len() == 1 { n.reshape(given, &[]) } else { n.along(given, n.axis(1)?, n.input(0)?.rank()) };
    n.cast(&shaped?, dtype)
}

/// ONNX rounds before it adds the zero point, which `quantize` does after.
fn quantise(n: &Node) -> Result<Value> {
    let (dtype, codes) = (n.input(1)?.dtype, n.optional(2).map_or(DType::U8, |zero| zero.dtype));
    let steps = call!(n, "rint", [call!(n, "divide", [n.cast(n.input(0)?, dtype)?, coding(n, 1, dtype)?])?])?;
    n.cast(&call!(n, "add", [n.cast(&steps, DType::F32)?, coding(n, 2, DType::F32)?])?, codes)
}

fn dequantise(n: &Node) -> Result<Value> {
    let steps = call!(n, "subtract", [n.cast(n.input(0)?, DType::F32)?, coding(n, 2, DType::F32)?])?;
    n.cast(&call!(n, "multiply", [steps, coding(n, 1, DType::F32)?])?, n.input(1)?.dtype)
}
