//! Operators whose every result depends on one element of each input.

use super::{Operator, one, same};
use crate::array::DType;
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::Node;
use crate::graph::onnx::tensor::dtype_of;

#[rustfmt::skip]
pub const OPERATORS: &[Operator] = &[
    same("Abs", "abs"), same("Neg", "negative"), same("Sign", "sign"), same("Reciprocal", "reciprocal"),
    same("Ceil", "ceil"), same("Floor", "Floor"), same("Round", "rint"), same("Sqrt", "sqrt"), 
    same("Exp", "exp"), same("Expm1", "expm1"), same("Log", "log"), same("Log1p", "Log1p"),
    same("Sin", "sin"), same("Cos", "cos"), same("Tan", "tan"), same("Sinh", "sinh"), same("Cosh", "cosh"),
    same("Asin", "asin"), same("Acos", "acos"), same("Atan", "atan"), same("Tanh", "tanh"),
    same("Asinh", "asinh"), same("Acosh", "acosh"), same("Atanh", "atanh"),
    same("Pow", "Pow"),
    same("Equal", "equals"), same("Less", "less"), same("LessOrEqual", "less_equal"), same("IsNaN", "isnan"),
    same("Greater", "greater"), same("GreaterOrEqual", "greater_equal"),
    same("Not", "boolean_not"), same("And", "logical_and"), same("Or", "logical_or"), same("Xor", "logical_xor"),
    same("BitwiseNot", "bitwise_not"), same("BitwiseAnd", "bitwise_and"), same("BitwiseOr", "bitwise_or"),
    same("BitwiseXor", "bitwise_xor"),

    one("Add", "", add),
    one("Sub", "", |n| subtract_or_divide(n, "subtract", "reversesubtract")),
    one("Mul", "", multiply),
    one("Div", "", divide),
    one("Erf", "", |n| n.cast(&call!(n, "erf", [n.input(0)?])?, n.input(0)?.dtype)),
    one("Identity", "", |n| n.input(0).cloned()),
    // The two other attributes concern only float8.
    one("Cast", "to saturate round_mode", |n| n.cast(n.input(0)?, dtype_of(n.int("to", 0))?)),
    one("CastLike", "saturate round_mode", |n| n.cast(n.input(0)?, n.input(1)?.dtype)),
    one("BitCast", "to", reinterpret),
    one("Where", "", |n| n.select(n.input(0)?, n.input(1)?, n.input(2)?)),
    one("Max", "", |n| fold(n, "maximum")),
    one("Min", "", |n| fold(n, "minimum")),
    one("Sum", "", |n| fold(n, "add")),
    one("Mean", "", |n| n.with_number("divide", &fold(n, "add")?, n.all_inputs()?.len() as f64)),
    one("Mod", "fmod", |n| fold(n, if n.flag("fmod") { "fmod" } else { "floormod" })),
    one("BitShift", "direction", shift),
    one("IsInf", "detect_negative detect_positive", is_infinite),
    one("Clip", "", clip),
];

fn fold(n: &Node, op: &str) -> Result<Value> {
    let inputs = n.all_inputs()?;
    inputs[1..].iter().try_fold(inputs[0].clone(), |so_far, next| call!(n, op, [so_far, next]))
}

/// Whether both operands are of one float dtype, in which the twins of an op mean what it does.
fn are_like_floats(x: &Value, y: &Value) -> bool {
    x.dtype.is_float() && x.dtype == y.dtype
}

fn add(n: &Node) -> Result<Value> {
    let (x, y) = (n.input(0)?, n.input(1)?);
    if n.has_hint("biasadd") && are_like_floats(x, y) && (1..=x.rank()).contains(&y.rank()) {
        let axis = x.rank() - y.rank();
        if (axis == 1 || y.rank() == 1) && y.dims()[0] == x.dims()[axis] && y.len() == y.dims()[0] {
            return call!(n, "biasadd", [x, n.reshape(y, &[y.len()])?], channels_first = axis == 1);
        }
    }
    call!(n, "add", [x, y])
}

fn multiply(n: &Node) -> Result<Value> {
    let (x, y) = (n.input(0)?, n.input(1)?);
    if n.has_hint("square") && x.is_same_as(y) { call!(n, "square", [x]) } else { call!(n, "multiply", [x, y]) }
}

fn subtract_or_divide(n: &Node, op: &str, reversed: &str) -> Result<Value> {
    let (x, y) = (n.input(0)?, n.input(1)?);
    if n.has_hint(reversed) && are_like_floats(x, y) { call!(n, reversed, [y, x]) } else { call!(n, op, [x, y]) }
}

fn divide(n: &Node) -> Result<Value> {
    let is_real = n.has_hint("realdiv") && are_like_floats(n.input(0)?, n.input(1)?);
    subtract_or_divide(n, if is_real { "realdiv" } else { "divide" }, "reversedivide")
}

fn shift(n: &Node) -> Result<Value> {
    fold(n, ["shift_bits", "rshift_bits"][n.choice("direction", &["LEFT", "RIGHT"])?])
}

fn reinterpret(n: &Node) -> Result<Value> {
    let (x, dtype) = (n.input(0)?, dtype_of(n.int("to", 0))?);
    ensure!(dtype.size() == x.dtype.size(), "it casts {} to {dtype}; they must have one width", x.dtype);
    call!(n, "bitcast", [x], dtype = dtype)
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
    let x = n.input(0)?;
    // That op differs from the two below only in the sign of a zero at a bound.
    if let (true, Some(low @ Value::Known(_)), Some(high @ Value::Known(_))) =
        (n.has_hint("clipbyvalue"), n.optional(1), n.optional(2))
        && n.element::<f64>(1)? <= n.element(2)?
    {
        let [min, max] = [n.element::<f64>(1)?, n.element(2)?];
        return if x.dtype.is_float() {
            call!(n, "clipbyvalue", [x], min = min, max = max)
        } else {
            call!(n, "clipbyvalue", [x, low, high])
        };
    }
    let mut bounds = [(1, "maximum"), (2, "minimum")].into_iter().filter_map(|(at, op)| Some((n.optional(at)?, op)));
    bounds.try_fold(x.clone(), |x, (bound, op)| call!(n, op, [x, bound]))
}
