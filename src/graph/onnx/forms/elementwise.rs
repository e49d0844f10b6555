//! Ops whose every result depends on one element of each input.

use super::{Draft, Form, Term, one, require, same};
use crate::array::{DType, Scalar};
use crate::graph::onnx::hints;

#[rustfmt::skip]
pub const FORMS: &[Form] = &[
    same("abs", "Abs"), same("negative", "Neg"), same("sign", "Sign"), same("reciprocal", "Reciprocal"),
    same("ceil", "Ceil"), same("Floor", "Floor"), same("rint", "Round"), same("sqrt", "Sqrt"), same("erf", "Erf"),
    same("exp", "Exp"), same("log", "Log"), same("Pow", "Pow"),
    same("sin", "Sin"), same("cos", "Cos"), same("tan", "Tan"), same("sinh", "Sinh"), same("cosh", "Cosh"),
    same("asin", "Asin"), same("acos", "Acos"), same("atan", "Atan"), same("tanh", "Tanh"),
    same("asinh", "Asinh"), same("acosh", "Acosh"), same("atanh", "Atanh"),
    same("add", "Add"), same("subtract", "Sub"), same("multiply", "Mul"),
    same("maximum", "Max"), same("minimum", "Min"),
    same("equals", "Equal"), same("less", "Less"), same("less_equal", "LessOrEqual"),
    same("greater", "Greater"), same("greater_equal", "GreaterOrEqual"), same("isnan", "IsNaN"), same("isinf", "IsInf"),
    same("boolean_not", "Not"), same("logical_and boolean_and", "And"), same("logical_or boolean_or", "Or"),
    same("logical_xor boolean_xor", "Xor"),
    same("bitwise_not", "BitwiseNot"), same("bitwise_and", "BitwiseAnd"), same("bitwise_or", "BitwiseOr"),
    same("bitwise_xor", "BitwiseXor"),
    same("sigmoid", "Sigmoid"), same("softplus", "Softplus"), same("softsign", "Softsign"),

    one("identity stop_gradient cast to_float16 to_float32 to_double to_int32 to_int64 to_uint32 to_uint64", convert),
    one("divide", |d| division(d, |x, y| node!(d, "Div", [x, y]))),
    one("fmod", |d| division(d, |x, y| x.dtype.is_float().then(|| node!(d, "Mod", [x, y], fmod = true))?)),
    one("floormod", |d| division(d, |x, y| (!x.dtype.is_float()).then(|| node!(d, "Mod", [x, y]))?)),
    one("realdiv", |d| twin(d, "Div", [0, 1])),
    one("reversedivide", |d| twin(d, "Div", [1, 0])),
    one("reversesubtract", |d| twin(d, "Sub", [1, 0])),
    one("biasadd", add_bias),
    one("not_equals", |d| node!(d, "Not", [apply(d, "Equal")?])),
    one("square", |d| {
        d.hint_op();
        square(d, d.input(0)?)
    }),
    one("squaredsubtract", |d| square(d, &unrounded(apply(d, "Sub")?)?)),
    one("cube", |d| node!(d, "Mul", [unrounded(square(d, d.input(0)?)?)?, d.input(0)?])),
    one("rsqrt", |d| node!(d, "Reciprocal", [unrounded(apply(d, "Sqrt")?)?])),
    one("swish", |d| node!(d, "Mul", [d.input(0)?, unrounded(apply(d, "Sigmoid")?)?])),
    one("select", select),

    one("relu", |d| rectify(d, d.input(0)?)),
    one("relu6", |d| clip(d, d.scalar("floor")?, 6.0.into())),
    one("hardtanh", |d| clip(d, (-1.0).into(), 1.0.into())),
    one("clipbyvalue", |d| clip(d, d.scalar("min")?, d.scalar("max")?)),
    one("lrelu", |d| node!(d, "LeakyRelu", [d.input(0)?], alpha = d.float("slope")?)),
    one("elu", |d| node!(d, "Elu", [d.input(0)?], alpha = d.float("alpha")?)),
    one("gelu", gelu),
    one("selu", |d| with_defaults(d, "Selu")),
    one("hardsigmoid", |d| with_defaults(d, "HardSigmoid")),
];

/// The op's operands, in one dtype. Mixed ones are converted if the op computes in a float, and rounds only once.
fn operands(d: &Draft) -> Option<Vec<Term>> {
    let given = d.call.inputs.get(..d.call.op.inputs.len())?;
    let common = given.iter().map(|input| input.dtype).reduce(DType::promote)?;
    if given.iter().all(|input| input.dtype == common) {
        return Some(given.to_vec());
    }
    require(matches!(common, DType::F32 | DType::F64) && [common, DType::Bool].contains(&d.dtype()))?;
    given.iter().map(|input| d.cast(input, common)).collect()
}

pub fn apply(d: &Draft, operator: &str) -> Option<Term> {
    d.node(operator, &Vec::from_iter(&operands(d)?), Vec::new())
}

/// A step within one op. In a half type that op would not round it.
fn unrounded(step: Term) -> Option<Term> {
    (step.dtype != DType::F16).then_some(step)
}

fn convert(d: &Draft) -> Option<Term> {
    let x = d.input(0)?;
    if x.dtype != d.dtype() {
        return d.cast(x, d.dtype());
    }
    d.hint(hints::COPY);
    node!(d, "Identity", [x])
}

/// ONNX has no integer quotient by 0, or of the lowest number by -1.
fn division(d: &Draft, write: impl Fn(&Term, &Term) -> Option<Term>) -> Option<Term> {
    let [x, y] = &operands(d)?[..] else { return None };
    require(y.dtype.is_float() || y.constant()?.scalars().all(|each| !matches!(each.to_integer(), Some(0 | -1))))?;
    write(x, y)
}

/// An op that is another under a new name, or with its operands in this order.
fn twin(d: &Draft, operator: &str, order: [usize; 2]) -> Option<Term> {
    let operands = operands(d).filter(|operands| operands[0].dtype.is_float())?;
    d.hint_op();
    node!(d, operator, [operands[order[0]], operands[order[1]]])
}

fn add_bias(d: &Draft) -> Option<Term> {
    let (x, bias) = (d.input(0)?, d.input(1)?);
    require(bias.rank() == 1 && bias.dtype == x.dtype)?;
    let later_axes = if d.flag("channels_first")? { x.rank() - 2 } else { 0 };
    let bias = d.with_unit_axes("Unsqueeze", bias, (1..=later_axes as i64).collect())?;
    d.hint_op();
    node!(d, "Add", [x, bias])
}

fn square(d: &Draft, x: &Term) -> Option<Term> {
    node!(d, "Mul", [x, x])
}

/// A condition that lacks x's shape picks whole rows, as broadcasting does only if it has x's rank.
fn select(d: &Draft) -> Option<Term> {
    let (condition, x, y) = (d.input(0)?, d.input(1)?, d.input(2)?);
    let picks_rows = condition.dims().iter().skip(1).all(|&len| len == 1);
    require(x.dtype == y.dtype && x.rank() == y.rank() && [0, x.rank()].contains(&condition.rank()))?;
    require(picks_rows || condition.has_dims(x.dims()))?;
    node!(d, "Where", [condition, x, y])
}

pub fn rectify(d: &Draft, x: &Term) -> Option<Term> {
    require(d.float("floor")?.to_bits() == 0)?;
    node!(d, "Relu", [x])
}

fn clip(d: &Draft, low: Scalar, high: Scalar) -> Option<Term> {
    let (x, bounds) = (d.input(0)?, [d.number(low, d.dtype())?, d.number(high, d.dtype())?]);
    let [least, most] = [low, high].map(Scalar::to::<f64>);
    let are_exact = bounds
        .iter()
        .zip([least, most])
        .all(|(bound, given)| bound.constant().is_some_and(|bound| bound.scalar(0).to::<f64>() == given));
    require(least <= most && (are_exact || x.dtype == DType::F32 && d.call.inputs.len() == 1))?;
    d.hint("clipbyvalue");
    node!(d, "Clip", [x, bounds[0], bounds[1]])
}

fn gelu(d: &Draft) -> Option<Term> {
    node!(d, "Gelu", [d.input(0)?], approximate = if d.flag("approximate")? { "tanh" } else { "none" })
}

/// The op is the operator with its default attributes.
fn with_defaults(d: &Draft, operator: &str) -> Option<Term> {
    d.hint_op();
    node!(d, operator, [d.input(0)?])
}
