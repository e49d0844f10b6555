//! The standard forms of ops: ONNX operators that mean the same, and that import as the same arithmetic.
//!
//! A form gives `None` for a call that it does not fit. It may rely on dtypes, ranks and constants, and on the lengths
//! only of terms that are fixed. Each node is imported as it is drafted, and the draft is kept only if its results lie
//! in memory as the op's do, since the order of a later sum depends on that.

#[macro_use]
mod draft;
mod elementwise;
mod layers;
mod reduce;
mod shape;
mod support;

pub use draft::Term;

use super::proto;
use crate::array::ArrayType;
use crate::graph::specialise::Specialiser;
use crate::ops::custom::{Arguments, Input, Op, Request};
use draft::Draft;

const FAMILIES: &[&[Form]] = &[elementwise::FORMS, layers::FORMS, reduce::FORMS, shape::FORMS];

/// A node of the graph that calls an op.
pub struct Call<'a> {
    pub op: &'static Op,
    pub arguments: &'a Arguments<'a>,
    pub inputs: Vec<Term>,
    pub results: Vec<Term>,
    /// Starts the name of each new value.
    pub prefix: String,
}

struct Form {
    /// Apart by spaces.
    ops: &'static str,
    definition: Definition,
}

enum Definition {
    /// An elementwise operator that takes the same inputs.
    Same(&'static str),
    One(fn(&Draft) -> Option<Term>),
    Many(fn(&Draft) -> Option<Vec<Term>>),
}

const fn same(ops: &'static str, operator: &'static str) -> Form {
    Form { ops, definition: Definition::Same(operator) }
}

const fn one(ops: &'static str, define: fn(&Draft) -> Option<Term>) -> Form {
    Form { ops, definition: Definition::One(define) }
}

const fn many(ops: &'static str, define: fn(&Draft) -> Option<Vec<Term>>) -> Form {
    Form { ops, definition: Definition::Many(define) }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// The nodes and constants that stand for a call, if it has a standard form in this opset.
pub fn write(call: &Call, opset: i64, specialiser: &Specialiser) -> Option<proto::Graph> {
    let form = FAMILIES.iter().copied().flatten().find(|form| form.ops.split(' ').any(|op| op == call.op.name))?;
    let inputs: Vec<_> =
        call.inputs.iter().map(|term| Input { ty: ArrayType::clone(term), values: term.constant() }).collect();
    let draft = Draft::new(call, Request::of(&inputs, call.arguments), opset, specialiser);
    let results = match form.definition {
        Definition::Same(operator) => vec![elementwise::apply(&draft, operator)?],
        Definition::One(define) => vec![define(&draft)?],
        Definition::Many(define) => define(&draft)?,
    };
    draft.finish(&results)
}
