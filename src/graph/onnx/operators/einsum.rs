//! Einstein summation, as a matrix product for each operand after the first.

use super::{Operator, one};
use crate::array::{Dims, MAX_RANK, broadcast_dims};
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::Node;
use std::collections::BTreeSet;

pub const OPERATORS: &[Operator] = &[one("Einsum", "equation", einsum)];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    /// An axis of the ellipsis, counted back from -1.
    Elided(isize),
    Letter(char),
}

/// The labels of one term of the equation. `elided` tells how many axes an ellipsis stands for, beside so many letters.
fn labels(term: &str, elided: impl FnOnce(usize) -> usize) -> Result<Vec<Label>> {
    let (before, after) = term.split_once("...").unwrap_or((term, ""));
    let count = before.len() + after.len();
    ensure!(
        count <= MAX_RANK && before.chars().chain(after.chars()).all(|letter| letter.is_ascii_alphabetic()),
        "a term is {term:?}; it must be up to {MAX_RANK} letters, and perhaps an ellipsis"
    );
    let elided = if count < term.len() { elided(count) as isize } else { 0 };
    let middle = (-elided..0).map(Label::Elided);
    Ok(before.chars().map(Label::Letter).chain(middle).chain(after.chars().map(Label::Letter)).collect())
}

/// The labels of each operand, and of the result.
fn parse(equation: &str, operands: &[&Value]) -> Result<(Vec<Vec<Label>>, Vec<Label>)> {
    let (left, right) = equation.split_once("->").map_or((equation, None), |(left, right)| (left, Some(right)));
    let count = operands.len();
    ensure!(count <= MAX_RANK, "there are {count} inputs; the limit is {MAX_RANK}");
    ensure!(
        left.split(',').count() == count,
        "the equation is {equation:?}; it must have a term for each of {count} inputs"
    );
    let of_operand = |(term, operand): (&str, &&Value)| {
        let labels = labels(term, |letters| operand.rank().saturating_sub(letters))?;
        ensure!(
            labels.len() == operand.rank(),
            "the term {term:?} does not fit an input of shape {:?}",
            operand.dims()
        );
        ensure!(
            BTreeSet::from_iter(&labels).len() == labels.len(),
            "the term {term:?} takes a diagonal, which is not supported"
        );
        Ok(labels)
    };
    let terms = left.split(',').zip(operands).map(of_operand).collect::<Result<Vec<_>>>()?;

    let all = BTreeSet::from_iter(terms.concat());
    let is_elided = |label: &Label| matches!(label, Label::Elided(_));
    let is_lone = |label: &Label| terms.iter().filter(|term| term.contains(label)).count() == 1;
    let result = match right {
        Some(term) => labels(term, |_| all.iter().copied().filter(is_elided).count())?,
        None => all.iter().copied().filter(|label| is_elided(label) || is_lone(label)).collect(),
    };
    ensure!(
        BTreeSet::from_iter(result.clone()).intersection(&all).count() == result.len(),
        "the equation is {equation:?}; the result's letters must differ, and be among the inputs'"
    );
    Ok((terms, result))
}

fn einsum(n: &Node) -> Result<Value> {
    let equation =
        String::from_utf8_lossy(n.attribute("equation").map_or(&[], |attribute| attribute.text())).replace(' ', "");
    let operands = n.all_inputs()?;
    let (terms, result) = parse(&equation, &operands)?;

    // Every operand gets an axis for every label: first the result's, and then those to sum over.
    let summed = BTreeSet::from_iter(terms.concat()).into_iter().filter(|label| !result.contains(label));
    let all: Vec<_> = result.iter().copied().chain(summed).collect();
    let aligned = |index: usize| {
        let (x, places) = (operands[index], all.iter().map(|label| terms[index].iter().position(|own| own == label)));
        let dims: Dims = places.clone().map(|axis| axis.map_or(1, |axis| x.dims()[axis])).collect();
        n.reshape(&n.permute(x, &Dims::from_iter(places.flatten()))?, &dims)
    };

    let mut so_far = aligned(0)?;
    for index in 1..operands.len() {
        let is_done =
            |axis: usize| axis >= result.len() && terms[index + 1..].iter().all(|term| !term.contains(&all[axis]));
        so_far = contract(n, &so_far, &aligned(index)?, is_done)?;
    }
    if all.len() == result.len() {
        Ok(so_far)
    } else {
        call!(n, "reduce_sum", [so_far], axes = result.len()..all.len())
    }
}

/// Multiplies arrays of one rank, and sums some axes down to length 1.
fn contract(n: &Node, x: &Value, y: &Value, is_summed: impl Fn(usize) -> bool) -> Result<Value> {
    let dims = broadcast_dims(x.dims(), y.dims())?;
    let [mut batch, mut rows, mut depth, mut cols]: [Dims; 4] = Default::default();
    for axis in 0..dims.len() {
        match (x.dims()[axis], y.dims()[axis]) {
            _ if is_summed(axis) => depth.push(axis),
            (_, 1) => rows.push(axis),
            (1, _) => cols.push(axis),
            _ => batch.push(axis),
        }
    }
    // The operand has length 1 on the axes that it lacks.
    let as_matrices = |operand: &Value, groups: [&[usize]; 3], lacked: &[usize]| {
        let own: Dims = (0..dims.len()).map(|axis| if lacked.contains(&axis) { 1 } else { dims[axis] }).collect();
        let ordered = n.permute(&n.broadcast(operand, &own)?, &[&groups.concat(), lacked].concat())?;
        n.reshape(&ordered, &groups.map(|axes| axes.iter().map(|&axis| dims[axis]).product()))
    };
    let (x, y) = (as_matrices(x, [&batch, &rows, &depth], &cols)?, as_matrices(y, [&batch, &depth, &cols], &rows)?);

    let order = [&batch[..], &rows, &cols, &depth].concat();
    let lengths: Dims = order.iter().map(|&axis| if is_summed(axis) { 1 } else { dims[axis] }).collect();
    let mut inverse: Dims = (0..order.len()).collect();
    inverse.sort_by_key(|&place| order[place]);
    n.permute(&n.reshape(&call!(n, "matmul", [x, y])?, &lengths)?, &inverse)
}
