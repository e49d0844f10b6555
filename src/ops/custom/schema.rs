//! The declarations as JSON, for generators of bindings and documentation.

use super::argument::Kind;
use super::declaration::{Count, Role};
use super::{Argument, Nature, Op, Operand, Source, hash, registry};
use crate::array::DType;
use serde_json::{Value, json};

pub fn all_ops() -> String {
    registry::all().map(op).collect::<Value>().to_string()
}

fn op(op: &Op) -> Value {
    json!({
        "name": op.name,
        "hash": hash(op.name.as_bytes()),
        "synonyms": op.synonyms,
        "doc": op.doc,
        "repeatable": op.nature != Nature::Unrepeatable,
        "inputs": op.inputs.iter().map(operand).collect::<Value>(),
        "outputs": op.outputs.iter().map(operand).collect::<Value>(),
        "arguments": op.arguments.iter().map(argument).collect::<Value>(),
    })
}

fn operand(operand: &Operand) -> Value {
    let mut entry = json!({
        "name": operand.name,
        "dtypes": operand.dtypes.iter().map(DType::name).collect::<Value>(),
        "like_first_input": operand.like_first,
        "count": match operand.count {
            Count::One => "one",
            Count::Optional => "optional",
            Count::Variadic => "variadic",
        },
    });
    match operand.role {
        Role::Plain => {}
        Role::DecidesShapes => entry["decides_shapes"] = true.into(),
        Role::Updates(input) | Role::Repeats(input) => entry["updates"] = input.into(),
        Role::Accumulates => entry["accumulates"] = true.into(),
        Role::Grows => entry["grows"] = true.into(),
        Role::ViewOf(input) => entry["view_of"] = input.into(),
    }
    entry
}

/// The default is null if the argument is required, or if the op works one out.
fn argument(argument: &Argument) -> Value {
    let default = argument.default;
    let (kind, default) = match argument.kind {
        Kind::Int => ("int", json!(default.map(|value| value.to::<i64>()))),
        Kind::Ints => ("ints", json!([])),
        Kind::Float => ("float", json!(default.map(|value| value.to::<f64>()))),
        Kind::Bool => ("bool", json!(default.map(|value| value.to::<i64>() != 0))),
        Kind::DType => ("dtype", json!(default.and_then(|code| DType::from_code(code.to()).ok()).map(DType::name))),
    };
    json!({
        "name": argument.name,
        "type": kind,
        "required": argument.default.is_none() && default.is_null(),
        "default": default,
        "sources": argument.sources.iter().map(Source::to_string).collect::<Value>(),
    })
}
