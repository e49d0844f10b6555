//! ONNX's operators, each defined by the ops that it calls. In all of them `n` is the node.

mod activations;
mod attention;
mod einsum;
mod elementwise;
mod indexing;
mod layers;
mod losses;
mod quantised;
mod recurrent;
mod reduce;
mod resize;
mod shape;
mod slicing;
mod window;

use super::node::Node;
use crate::error::Result;
use crate::graph::Value;

const FAMILIES: &[&[Operator]] = &[
    activations::OPERATORS,
    attention::OPERATORS,
    einsum::OPERATORS,
    elementwise::OPERATORS,
    indexing::OPERATORS,
    layers::OPERATORS,
    losses::OPERATORS,
    quantised::OPERATORS,
    recurrent::OPERATORS,
    reduce::OPERATORS,
    resize::OPERATORS,
    shape::OPERATORS,
    slicing::OPERATORS,
    window::OPERATORS,
];

pub struct Operator {
    pub name: &'static str,
    /// Apart by spaces. A node with any other is refused, since that could change its meaning.
    attributes: &'static str,
    definition: Definition,
}

enum Definition {
    /// The op takes the same inputs.
    Same(&'static str),
    One(fn(&Node) -> Result<Value>),
    Many(fn(&Node) -> Result<Vec<Value>>),
}

const fn same(name: &'static str, op: &'static str) -> Operator {
    Operator { name, attributes: "", definition: Definition::Same(op) }
}

const fn one(name: &'static str, attributes: &'static str, define: fn(&Node) -> Result<Value>) -> Operator {
    Operator { name, attributes, definition: Definition::One(define) }
}

const fn many(name: &'static str, attributes: &'static str, define: fn(&Node) -> Result<Vec<Value>>) -> Operator {
    Operator { name, attributes, definition: Definition::Many(define) }
}

impl Operator {
    pub fn reads(&self, attribute: &str) -> bool {
        self.attributes.split_whitespace().any(|name| name == attribute)
    }

    pub fn expand(&self, node: &Node) -> Result<Vec<Value>> {
        match self.definition {
            Definition::Same(op) => node.results(op, &node.all_inputs()?, &[]),
            Definition::One(define) => Ok(vec![define(node)?]),
            Definition::Many(define) => define(node),
        }
    }
}

fn all() -> impl Iterator<Item = &'static Operator> {
    FAMILIES.iter().copied().flatten()
}

pub fn find(name: &str) -> Option<&'static Operator> {
    all().find(|operator| operator.name == name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    all().map(|operator| operator.name)
}
